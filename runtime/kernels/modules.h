/* The kernels and variables that the program's translation units have registered. */
#ifndef RUNTIME_KERNELS_MODULES_H
#define RUNTIME_KERNELS_MODULES_H

#include "runtime/queue/work.h"

#include <uthash.h>

typedef struct Module Module;

struct Kernel {
    const void *function; /* its stub in host code, by which the program names it */
    Module *module;
    char *name;

    /* Set by kernel_find(). */
    Unit *unit;
    const Program *program; /* the build that runs */
    bool polls;             /* it has a loop that may wait for someone else */

    int max_dynamic_shared; /* as cudaFuncSetAttribute set them, or -1 */
    int carveout;
    enum cudaFuncCache cache;
    UT_hash_handle hh;
};

CUSIM_API void __cudaRegisterVar(Module *module, const void *shadow, const char *unused,
                                 const char *name);

/* These decode the code at first use, and end the run if it holds something unsupported. */
cudaError_t kernel_find(const void *function, Kernel **kernel);
cudaError_t symbol_find(const void *symbol, Allocation **variable);

/* Whether this is the address that host code has for a device variable. */
bool symbol_is_known(const void *symbol);

/* The build that a GPU's compiler would make, whose registers and stack count. */
const Program *kernel_optimised(const Kernel *kernel);

/* The most dynamic shared memory that a launch may ask for. */
size_t kernel_dynamic_shared_limit(const Kernel *kernel);

unsigned kernel_resident_blocks(const Kernel *kernel, unsigned threads, size_t dynamic_shared);

/* What all kernels share, until the device is reset. */
typedef struct Usage {
    bool printf, heap; /* a launch has fixed the size of these */
    enum cudaFuncCache cache;
} Usage;

Usage *modules_usage(void);

/* Whether the host's loads and stores report to the runtime: cusim-cc built the program. */
bool modules_watch_host(void);

void modules_reset(void);

#endif
