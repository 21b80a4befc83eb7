/*
 * What the compilers call from a constructor and a destructor in each translation unit. They pass
 * further arguments, which the PTX makes redundant.
 */
#include "runtime/api/api.h"
#include "runtime/modules/registry.h"
#include "runtime/process/ending.h"

/* What both compilers pass to __cudaRegisterFatBinary. */
typedef struct FatbinWrapper {
    int magic, version;
    const char *image;
    const char *const *parts; /* in version 2, from nvcc -rdc: the images that were linked */
} FatbinWrapper;

CUSIM_API Registration *__cudaRegisterFatBinary(const FatbinWrapper *wrapper) {
    API_QUERY;
    VECTOR(const char *) images = {0};
    PUSH(images, wrapper->image);
    for (size_t i = 0; wrapper->version == 2 && wrapper->parts && wrapper->parts[i]; i++)
        PUSH(images, wrapper->parts[i]);
    Registration *unit = registry_add(images.items, images.count);
    free((void *)images.items);
    return unit;
}

CUSIM_API void __cudaRegisterFatBinaryEnd(Registration *unit) {
    (void)unit; /* each registration is complete in itself */
}

/* It takes no lock: a fork may get here while a thread that it lacks holds it. */
CUSIM_API void __cudaUnregisterFatBinary(Registration *unit) {
    registry_retire(unit);
}

CUSIM_API void __cudaRegisterFunction(Registration *unit, const void *stub, const char *name) {
    API_QUERY;
    registry_name(unit, stub, HOST_KERNEL, name);
}

CUSIM_API void __cudaRegisterVar(Registration *unit, const void *shadow, const char *unused,
                                 const char *name) {
    (void)unused;
    API_QUERY;
    registry_name(unit, shadow, HOST_VARIABLE, name);
}

CUSIM_API void __cudaRegisterManagedVar(Registration *unit, const void *home, const char *unused,
                                        const char *name) {
    (void)unused;
    API_QUERY;
    registry_name(unit, home, HOST_MANAGED, name);
}

CUSIM_API void __cudaRegisterTexture(Registration *unit, const void *variable, const char *unused,
                                     const char *name, int shape, int read_mode) {
    (void)unused;
    (void)shape;
    API_QUERY;
    registry_name(unit, variable, HOST_TEXTURE, name)->unit_values = read_mode;
}

CUSIM_API void __cudaRegisterSurface(Registration *unit, const void *variable, const char *unused,
                                     const char *name) {
    (void)unused;
    API_QUERY;
    registry_name(unit, variable, HOST_SURFACE, name);
}

/* nvcc's code calls this before it first uses a managed variable. */
CUSIM_API char __cudaInitModule(Registration *unit) {
    API_QUERY;
    registry_home_managed(context, unit);
    return 1;
}

/* cusim-cc's code calls this for every use of a managed variable. */
CUSIM_API void *__cusim_managed(const void *shadow) {
    static _Thread_local struct {
        const void *shadow;
        void *home;
        uint64_t generation;
    } last;

    if (shadow != last.shadow || last.generation != registry_generation()) {
        API_QUERY;
        Allocation *variable = NULL;
        if (symbol_find(context, shadow, &variable) != cudaSuccess)
            cannot_run("this __managed__ variable is not defined in any device code");
        last.shadow = shadow;
        last.home = variable->bytes;
        last.generation = registry_generation();
    }
    return last.home;
}
