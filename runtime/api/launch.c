/* Launches, by <<<>>> and by name. */
#include "runtime/kernels/launch.h"
#include "runtime/api/api.h"
#include "runtime/modules/registry.h"
#include "runtime/process/ending.h"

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

static cudaError_t launch(Context *context, const void *function, LaunchShape shape,
                          void **arguments, cudaStream_t handle) {
    LoadedKernel *kernel = NULL;
    Stream *stream = NULL;
    TRY(context_status(context));
    TRY(kernel_find(context, function, &kernel));
    TRY(stream_find(context, handle, &stream));
    return kernel_launch(kernel, shape, arguments, stream);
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
    cudaError_t status = launch(context, kernel, shape, arguments, stream);
    if (status && site && !context->sticky)
        errors_discard(status); /* <<<>>> has no result */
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
    return launch(context, kernel,
                  (LaunchShape){to_dim3(grid), to_dim3(block), (unsigned)sharedBytes, true},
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
    return launch(context, kernel, shape, arguments, config->stream);
}
