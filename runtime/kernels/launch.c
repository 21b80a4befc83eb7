/* From <<<>>> to the queue, and from the queue to the simulated GPU. */
#include "runtime/core/monitor.h"
#include "runtime/kernels/modules.h"
#include "runtime/kernels/output.h"
#include "runtime/libraries/graphs/capture.h"
#include "runtime/libraries/textures/arrays.h"
#include "runtime/memory/allocations.h"
#include "runtime/memory/residency.h"
#include "runtime/queue/events.h"
#include "runtime/queue/streams.h"
#include "runtime/queue/timeline.h"
#include "runtime/races/hazards.h"

#include <inttypes.h>

/* The arguments of one launch may launch a kernel themselves, so configurations nest. */
enum { MAX_NESTED_LAUNCHES = 16 };

typedef struct Configuration {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    const void *site;
} Configuration;

static _Thread_local struct {
    Configuration pushed[MAX_NESTED_LAUNCHES];
    size_t depth;
    const void *site; /* of the <<<>>> whose stub is about to call cudaLaunchKernel */
} chevrons;

/* Running. */

static cudaError_t sticky_error_for(ProblemKind failure) {
    switch (failure) {
    case PROBLEM_MISALIGNED:
        return cudaErrorMisalignedAddress;
    case PROBLEM_BAD_CALL:
        return cudaErrorInvalidPc;
    case PROBLEM_ASSERT:
        return cudaErrorAssert;
    case PROBLEM_TRAP:
    case PROBLEM_BAD_FREE:
        return cudaErrorLaunchFailure;
    case PROBLEM_DEADLOCK:
    case PROBLEM_INSTRUCTION_LIMIT:
    case PROBLEM_INTERRUPTED:
        stop_run(); /* on a GPU the program would never get any further */
    default:
        return cudaErrorIllegalAddress;
    }
}

/* A word that nvcc's grid barrier counts in, after one that it does not use. Streams share none. */
static uint64_t stream_workspace(Stream *stream) {
    if (!stream->workspace)
        stream->workspace = memory_allocate(runtime.memory, MEMORY_VARIABLE, 2 * sizeof(uint32_t));
    if (!stream->workspace)
        return 0;
    if (!stream->workspace->name) /* so that, like a variable, it is no leak */
        stream->workspace->name = copy_text("grid_barrier");
    memset(stream->workspace->bytes, 0, stream->workspace->size);
    return stream->workspace->address;
}

static GpuLaunch request_for(const Task *task) {
    const Work *work = &task->work;
    const Kernel *kernel = work->launch.kernel;
    LaunchShape shape = work->launch.shape;
    uint64_t blocks = dim3_volume(shape.grid);
    double start = timeline_kernel_start(task, blocks);
    return (GpuLaunch){
        .unit = kernel->unit,
        .kernel = kernel->name,
        .launch = {.grid = shape.grid,
                   .block = shape.block,
                   .dynamic_shared_bytes = shape.shared_bytes,
                   .arguments = work->data,
                   .cooperative = shape.cooperative,
                   .workspace = shape.cooperative ? stream_workspace(task->stream) : 0,
                   .stack_limit = (uint32_t)runtime.limits[cudaLimitStackSize],
                   .start_cycle = (uint64_t)(start * 1e-6 * runtime.device->clock_khz),
                   .control = monitor_begin_launch(kernel->name, blocks),
                   .host_may_write = queue_host_may_write},
        .record_index = task->record_index,
        .launched_at = work->site,
        .wants_footprints = task->contended || residency_wants_footprints(),
        .wants_duration = events_are_timing() || kernel->program->uses_clock,
    };
}

static void run_kernel(Task *task) {
    GpuLaunch request = request_for(task);
    GpuOutcome outcome;
    Error error;
    pthread_mutex_unlock(&runtime.lock);
    bool decoded = gpu_launch(runtime.gpu, &request, &outcome, &error);
    pthread_mutex_lock(&runtime.lock);
    monitor_end_launch();
    if (!decoded)
        cannot_run("%s", error.text);

    output_keep(task, &outcome);
    if (task->contended)
        hazards_kernel(task, &outcome);
    residency_kernel(task, &outcome);
    timeline_kernel(task, dim3_volume(request.launch.grid), outcome.nanoseconds);
    if (task->work.launch.kernel->program->uses_clock)
        timeline_was_read();
    if (outcome.failed)
        runtime.sticky = sticky_error_for(outcome.failure);
    if (task->work.launch.kernel->program->uses_heap)
        allocations_enforce_ceiling(task->work.site);
    gpu_outcome_free(&outcome);
}

/* Checking. */

static cudaError_t check_size(const char *what, const char *unit, Dim3 size, Dim3 most) {
    const uint32_t sizes[] = {size.x, size.y, size.z}, limits[] = {most.x, most.y, most.z};
    for (size_t axis = 0; axis < COUNT_OF(sizes); axis++) {
        VALID(sizes[axis], "the %s has no %s: its %c is 0", what, unit, "xyz"[axis]);
        VALID(sizes[axis] <= limits[axis], "the %s has %u %s along %c, and the %s allows %u", what,
              sizes[axis], unit, "xyz"[axis], runtime.device->name, limits[axis]);
    }
    return cudaSuccess;
}

static cudaError_t check_shape(const Kernel *kernel, LaunchShape shape) {
    const Device *device = runtime.device;
    TRY(check_size("grid", "blocks", shape.grid, device->max_grid));
    TRY(check_size("block", "threads", shape.block, device->max_block));
    uint64_t threads = dim3_volume(shape.block), bound = kernel->program->max_threads;
    VALID(threads <= device->threads_per_block,
          "a block has %" PRIu64 " threads, and the %s allows %u", threads, device->name,
          device->threads_per_block);
    VALID(!bound || threads <= bound,
          "a block has %" PRIu64 " threads, and __launch_bounds__ allows %" PRIu64, threads, bound);
    return cudaSuccess;
}

static cudaError_t check_resources(const Kernel *kernel, LaunchShape shape) {
    const Device *device = runtime.device;
    const Program *program = kernel->program;
    VALID(program->static_shared_bytes <= device->shared_bytes_per_block,
          "the kernel declares %u bytes of shared memory, and the %s allows %u",
          program->static_shared_bytes, device->name, device->shared_bytes_per_block);
    size_t limit = kernel_dynamic_shared_limit(kernel);
    bool could_opt_in =
        shape.shared_bytes <= device->shared_bytes_per_block_optin - program->static_shared_bytes;
    VALID(shape.shared_bytes <= limit,
          "it asks for %u bytes of dynamic shared memory, and the limit is %zu%s",
          shape.shared_bytes, limit, could_opt_in ? " until cudaFuncSetAttribute raises it" : "");
    VALID(program->parameter_bytes <= device->parameter_bytes,
          "its arguments take %u bytes, and the %s allows %u", program->parameter_bytes,
          device->name, device->parameter_bytes);
    VALID(program->stack_bytes <= device->local_bytes_per_thread ||
              kernel_optimised(kernel)->stack_bytes <= device->local_bytes_per_thread,
          "a thread needs %u bytes of local memory, and the %s allows %u", program->stack_bytes,
          device->name, device->local_bytes_per_thread);
    return cudaSuccess;
}

static cudaError_t check_cooperation(const Kernel *kernel, LaunchShape shape) {
    REQUIRE(runtime.device->major >= 6, cudaErrorNotSupported, "the %s has no cooperative launch",
            runtime.device->name);
    uint64_t resident =
        (uint64_t)runtime.device->multiprocessors *
        kernel_resident_blocks(kernel, (unsigned)dim3_volume(shape.block), shape.shared_bytes);
    REQUIRE(dim3_volume(shape.grid) <= resident, cudaErrorCooperativeLaunchTooLarge,
            "the grid has %" PRIu64 " blocks, and only %" PRIu64 " are resident at once",
            dim3_volume(shape.grid), resident);
    return cudaSuccess;
}

cudaError_t work_kernel(Work *work, Kernel *kernel, LaunchShape shape, void **arguments) {
    TRY(check_shape(kernel, shape));
    VALID(shape.shared_bytes <= INT_MAX, "the size of dynamic shared memory is negative");
    if (shape.cooperative)
        TRY(check_cooperation(kernel, shape));
    TRY(check_resources(kernel, shape));
    const Program *program = kernel->program;
    for (size_t i = 0; i < program->parameters.count; i++)
        VALID(arguments && arguments[i], "there is no pointer to the kernel's argument %zu", i + 1);

    modules_usage()->printf |= program->uses_printf;
    modules_usage()->heap |= program->uses_heap;
    uint8_t *bytes = allocate(program->parameter_bytes + 1, 1);
    for (size_t i = 0; i < program->parameters.count; i++)
        memcpy(bytes + program->parameters.items[i].offset, arguments[i],
               program->parameters.items[i].size);
    *work = (Work){.kind = WORK_KERNEL,
                   .name = kernel->name,
                   .site = call_site(),
                   .run = run_kernel,
                   .data = bytes,
                   .data_bytes = program->parameter_bytes + 1,
                   .launch = {kernel, shape}};
    return cudaSuccess;
}

/* The API. */

static cudaError_t launch(const void *function, LaunchShape shape, void **arguments,
                          cudaStream_t handle) {
    Kernel *kernel = NULL;
    Stream *stream = NULL;
    TRY(api_status());
    TRY(references_refresh());
    TRY(kernel_find(function, &kernel));
    TRY(stream_find(handle, &stream));
    TRY(capture_admit(stream));
    Work work;
    cudaError_t status = work_kernel(&work, kernel, shape, arguments);
    if (status == cudaSuccess)
        return queue_submit(stream, &work);
    capture_spoil(stream);
    return status;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                     cudaStream_t stream) {
    API_QUERY;
    if (chevrons.depth == MAX_NESTED_LAUNCHES)
        cannot_run("launches are nested more than %d deep", MAX_NESTED_LAUNCHES);
    chevrons.pushed[chevrons.depth++] =
        (Configuration){grid, block, sharedBytes, stream, call_site()};
    return 0;
}

CUSIM_API cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *sharedBytes,
                                                 cudaStream_t *stream) {
    if (chevrons.depth == 0) {
        API_ENTER("the launch", __builtin_return_address(0));
        *grid = *block = (dim3){0};
        return refuse(cudaErrorMissingConfiguration, "the kernel is called without <<<>>>");
    }
    const Configuration *top = &chevrons.pushed[--chevrons.depth];
    *grid = top->grid;
    *block = top->block;
    *sharedBytes = top->shared_bytes;
    *stream = top->stream;
    chevrons.site = top->site;
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t sharedBytes, cudaStream_t stream) {
    const void *site = chevrons.site;
    chevrons.site = NULL;
    API_QUERY;
    if (site) {
        current_call.name = "the launch";
        current_call.site = site;
    }
    LaunchShape shape = {to_dim3(grid), to_dim3(block), (unsigned)sharedBytes, false};
    cudaError_t status = launch(kernel, shape, arguments, stream);
    if (status && site && !runtime.sticky)
        errors_discard_latest(); /* <<<>>> has no result */
    return status;
}

/* nvcc's stubs launch through a handle. Ours is the stub's own address. */
CUSIM_API cudaError_t __cudaGetKernel(const void **handle, const void *kernel) {
    *handle = kernel;
    return cudaSuccess;
}

CUSIM_API cudaError_t __cudaLaunchKernel(const void *handle, dim3 grid, dim3 block,
                                         void **arguments, size_t sharedBytes, cudaStream_t stream)
    __attribute__((alias("cudaLaunchKernel")));

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
    API_QUERY;
    return launch(kernel, (LaunchShape){to_dim3(grid), to_dim3(block), (unsigned)sharedBytes, true},
                  arguments, stream);
}

static cudaError_t check_cluster(uint3 size) {
    uint64_t blocks = dim3_volume((Dim3){size.x, size.y, size.z});
    REQUIRE(blocks || !(size.x | size.y | size.z), cudaErrorInvalidClusterSize,
            "the cluster has no blocks");
    if (blocks > 1)
        cannot_run("thread block clusters are not supported");
    return cudaSuccess;
}

static cudaError_t apply_attribute(const cudaLaunchAttribute *attribute, LaunchShape *shape) {
    enum { LAST_ATTRIBUTE = 17 };

    switch (attribute->id) {
    case cudaLaunchAttributeCooperative:
        shape->cooperative = attribute->val.cooperative;
        return cudaSuccess;
    case cudaLaunchAttributeClusterDimension:
        return check_cluster(attribute->val.clusterDim);
    case cudaLaunchAttributeAccessPolicyWindow:
        return check_access_window(&attribute->val.accessPolicyWindow);
    default: /* the others only bear on when a kernel may start and on how the cache treats it */
        VALID((unsigned)attribute->id <= LAST_ATTRIBUTE &&
                  attribute->id != cudaLaunchAttributeSynchronizationPolicy,
              "a launch has no attribute %d", attribute->id);
        return cudaSuccess;
    }
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments) {
    API_QUERY;
    NEED(config);
    VALID(config->attrs || !config->numAttrs, "the list of attributes is null");
    LaunchShape shape = {to_dim3(config->gridDim), to_dim3(config->blockDim),
                         (unsigned)config->dynamicSmemBytes, false};
    for (unsigned i = 0; i < config->numAttrs; i++)
        TRY(apply_attribute(&config->attrs[i], &shape));
    return launch(kernel, shape, arguments, config->stream);
}
