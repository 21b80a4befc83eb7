/* The compiler calls the __cuda functions here from a constructor in each translation unit. */
#include "runtime/kernels/modules.h"

#include "runtime/image.h"
#include "runtime/libraries/fatbin.h"
#include "runtime/queue/queue.h"
#include "runtime/races/watch.h"

/* What both compilers pass to __cudaRegisterFatBinary. */
typedef struct Wrapper {
    int magic, version;
    const char *image;
    const char *const *parts; /* in version 2, from nvcc -rdc: the images that were linked */
} Wrapper;

struct Module {
    Unit *unit;    /* null if it holds no PTX */
    char *problem; /* why not */
};

typedef struct Variable {
    const void *shadow; /* its stand-in in host memory, by which the program names it */
    Module *module;
    char *name;
    void **home; /* where nvcc's code expects the address of a managed variable */
    Allocation *allocation;
    UT_hash_handle hh;
} Variable;

static Kernel *kernels;
static Variable *variables;
static bool built_by_nvcc;
static Usage usage;

static const char *next_string(const char *text) {
    return text + strlen(text) + 1;
}

/* The machine keeps the text, and a shared library that holds the image may be unloaded. */
static char *copy_ptx(const char *text) {
    return *text ? copy_text(text) : NULL;
}

static Unit *add_own_image(const char *image) {
    const char *version = next_string(image), *checked = next_string(version);
    const char *optimised = next_string(checked);
    record_set(runtime.record, "clang", json_text(version));
    Unit *unit = machine_add_unit(runtime.machine, copy_ptx(checked), copy_ptx(optimised));
    char *managed = copy_text(next_string(optimised)), *rest = NULL;
    for (char *name = strtok_r(managed, " ", &rest); name; name = strtok_r(NULL, " ", &rest))
        machine_manage_variable(unit, name);
    free(managed);
    return unit;
}

static void add_fat_binary(Module *module, const char *image) {
    Error error;
    char *ptx = fatbin_ptx(image, SIZE_MAX, device_architecture(runtime.device), &error);
    if (ptx)
        module->unit = machine_add_unit(runtime.machine, NULL, ptx);
    else
        module->problem = copy_text(error.text);
    built_by_nvcc = true;
}

CUSIM_API Module *__cudaRegisterFatBinary(const Wrapper *wrapper) {
    API_QUERY;
    queue_pause();
    Module *module = allocate(1, sizeof *module);
    if (strcmp(wrapper->image, IMAGE_MAGIC) == 0)
        module->unit = add_own_image(wrapper->image);
    else
        add_fat_binary(module, wrapper->image);
    for (size_t i = 0; wrapper->version == 2 && wrapper->parts && wrapper->parts[i]; i++)
        add_fat_binary(module, wrapper->parts[i]);
    return module;
}

CUSIM_API void __cudaRegisterFatBinaryEnd(Module *module) {
    (void)module; /* each registration is complete in itself */
}

CUSIM_API void __cudaUnregisterFatBinary(Module *module) {
    (void)module; /* its kernels may be queued still, and run at exit */
}

/* The compilers pass further arguments, which the PTX makes redundant. */
CUSIM_API void __cudaRegisterFunction(Module *module, const void *function, const char *name) {
    API_QUERY;
    Kernel *kernel = allocate(1, sizeof *kernel), *replaced = NULL;
    *kernel = (Kernel){.function = function,
                       .module = module,
                       .name = copy_text(name),
                       .max_dynamic_shared = -1,
                       .carveout = cudaSharedmemCarveoutDefault};
    HASH_REPLACE_PTR(kernels, function, kernel, replaced);
}

static Variable *add_variable(Module *module, const void *shadow, const char *name) {
    Variable *variable = allocate(1, sizeof *variable), *replaced = NULL;
    *variable = (Variable){.shadow = shadow, .module = module, .name = copy_text(name)};
    HASH_REPLACE_PTR(variables, shadow, variable, replaced);
    return variable;
}

CUSIM_API void __cudaRegisterVar(Module *module, const void *shadow, const char *unused,
                                 const char *name) {
    (void)unused;
    API_QUERY;
    add_variable(module, shadow, name);
}

CUSIM_API void __cudaRegisterManagedVar(Module *module, void **home, const char *unused,
                                        const char *name) {
    (void)unused;
    API_QUERY;
    add_variable(module, (const void *)home, name)->home = home;
}

static Unit *unit_of(const Module *module) {
    if (!module->unit)
        cannot_run("%s", module->problem);
    return module->unit;
}

static Allocation *load_variable(Variable *variable) {
    if (variable->allocation)
        return variable->allocation;
    Error error;
    queue_pause();
    variable->allocation =
        machine_variable(runtime.machine, unit_of(variable->module), variable->name, &error);
    if (!variable->allocation)
        cannot_run("%s", error.text);
    if (host_can_reach(variable->allocation))
        watch_add(variable->allocation);
    return variable->allocation;
}

/* nvcc's code calls this before it first uses a managed variable. */
CUSIM_API char __cudaInitModule(Module *module) {
    API_QUERY;
    for (Variable *variable = variables; variable; variable = variable->hh.next)
        if (variable->module == module && variable->home)
            *variable->home = load_variable(variable)->bytes;
    return 1;
}

bool symbol_is_known(const void *symbol) {
    Variable *known = NULL;
    HASH_FIND_PTR(variables, &symbol, known);
    return known;
}

cudaError_t symbol_find(const void *symbol, Allocation **variable) {
    Variable *known = NULL;
    HASH_FIND_PTR(variables, &symbol, known);
    /* The host knows a managed variable by its real address. */
    *variable = known ? load_variable(known) : memory_find(runtime.memory, (uintptr_t)symbol);
    REQUIRE(known || (*variable && (*variable)->name && (*variable)->bytes == symbol),
            cudaErrorInvalidSymbol,
            "the symbol is no __device__ or __constant__ variable; pass the variable itself, not "
            "its address or its name in quotes");
    return cudaSuccess;
}

/* cusim-cc's code calls this for every use of a managed variable. */
CUSIM_API void *__cusim_managed(const void *shadow) {
    static _Thread_local const void *last_shadow;
    static _Thread_local void *last_home;
    if (shadow != last_shadow) {
        API_QUERY;
        Allocation *variable = NULL;
        if (symbol_find(shadow, &variable) != cudaSuccess)
            cannot_run("this __managed__ variable is not defined in any device code");
        last_shadow = shadow;
        last_home = variable->bytes;
    }
    return last_home;
}

static const Program *decode(const Kernel *kernel, Flavour flavour) {
    Error error;
    queue_pause();
    const Program *program =
        machine_kernel(runtime.machine, kernel->unit, kernel->name, flavour, &error);
    if (!program)
        cannot_run("%s", error.text);
    return program;
}

cudaError_t kernel_find(const void *function, Kernel **kernel) {
    REQUIRE(function, cudaErrorInvalidDeviceFunction, "the function is null");
    Kernel *found = NULL;
    HASH_FIND_PTR(kernels, &function, found);
    REQUIRE(found, cudaErrorInvalidResourceHandle, "the function is no __global__ function");
    if (!found->program) {
        found->unit = unit_of(found->module);
        found->program = decode(found, gpu_flavour(runtime.gpu));
        EACH(block, found->program->blocks)
            found->polls |= block->polls;
    }
    *kernel = found;
    return cudaSuccess;
}

const Program *kernel_optimised(const Kernel *kernel) {
    bool same = gpu_flavour(runtime.gpu) == FLAVOUR_OPTIMISED;
    return same ? kernel->program : decode(kernel, FLAVOUR_OPTIMISED);
}

bool modules_watch_host(void) {
    return !built_by_nvcc;
}

void modules_reset(void) {
    machine_reset_variables(runtime.machine);
    usage = (Usage){0};
}

Usage *modules_usage(void) {
    return &usage;
}
