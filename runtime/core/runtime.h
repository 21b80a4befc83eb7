/*
 * What every function of the API starts from: the one device of the process, the lock over it, and
 * the ways to fail.
 *
 *   cudaError_t cudaGetDevice(int *device) {
 *       API_CALL;
 *       NEED(device);
 *       ...
 */
#ifndef RUNTIME_CORE_RUNTIME_H
#define RUNTIME_CORE_RUNTIME_H

#include "runtime/include/cuda_runtime_api.h"
#include "sim/gpu/gpu.h"

#include <pthread.h>

typedef struct Runtime {
    /* Over all of runtime/. It is released only to wait, and while a kernel or callback runs. */
    pthread_mutex_t lock;
    Options options;
    const Device *device;
    Recorder *record;
    Machine *machine; /* call queue_pause() before anything that changes it */
    Memory *memory;
    Gpu *gpu;
    cudaError_t sticky; /* from a kernel that failed; nothing clears it */
    size_t limits[cudaLimitPersistingL2CacheSize + 1];
} Runtime;

extern Runtime runtime;

/* The call that this thread is in. */
typedef struct Call {
    const char *name;
    const void *caller; /* its return address */
    const void *site;   /* see call_site() */
    unsigned depth;     /* one function of the API may call another */
    bool in_callback;
} Call;

extern _Thread_local Call current_call;

/* Sets up the device, once. Entering the API does it too. */
void runtime_start(void);

void runtime_default_limits(void);

/* Starts a thread of the library's own, which leaves the program's signals alone. */
void runtime_spawn(void *(*body)(void *));

int api_enter(const char *name, const void *caller);
void api_leave(const int *entered);

/* Holds the lock until the function returns. For what works even after a kernel has failed. */
#define API_QUERY API_ENTER(__func__, __builtin_return_address(0))

#define API_ENTER(name, caller)                                                                    \
    const int entered __attribute__((cleanup(api_leave))) = api_enter(name, caller)

/* Likewise, and returns the sticky error if there is one. */
#define API_CALL                                                                                   \
    API_QUERY;                                                                                     \
    TRY(api_status())

/* Where the program made the current call, for a finding. */
const void *call_site(void);

/* Every failure passes through one of these three, which set the thread's last error. The
 * reason is a clause for the finding that the program gets if it ignores the failure. */
cudaError_t api_status(void);
#define refuse(...) refuse_about(NULL, __VA_ARGS__)
cudaError_t refuse_about(const Allocation *allocation, cudaError_t code, const char *reason, ...)
    PRINTF_LIKE(3);

#define TRY(...)                                                                                   \
    do {                                                                                           \
        cudaError_t tried = (__VA_ARGS__);                                                         \
        if (tried != cudaSuccess)                                                                  \
            return tried;                                                                          \
    } while (0)

#define REQUIRE(condition, code, ...)                                                              \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            refuse(code, __VA_ARGS__);                                                             \
            return code;                                                                           \
        }                                                                                          \
    } while (0)

#define VALID(condition, ...) REQUIRE(condition, cudaErrorInvalidValue, __VA_ARGS__)
#define NEED(pointer) VALID(pointer, "the argument `%s` is null", #pointer)
#define KNOWN_FLAGS(flags, known)                                                                  \
    VALID(!((flags) & ~(unsigned)(known)), "%#x is no flag of it", flags)
#define KNOWN_DEVICE(device)                                                                       \
    REQUIRE((device) == 0, cudaErrorInvalidDevice, "there is only device 0, and no device %d",     \
            device)

/* The program does not look at the result of the call that has just failed. That is a finding
 * unless cudaGetLastError brings it to light. */
void errors_discard_latest(void);

/* Ends the run with status 2, the reason, and the line of the current call. */
_Noreturn void cannot_run(const char *reason, ...) PRINTF_LIKE(1);

/* Ends the run at once, after a finding that says why. */
_Noreturn void stop_run(void);

typedef struct Description {
    char text[200];
} Description;

/* For a message: "device memory" or "`table`", and the same after "256 bytes of". */
Description name_allocation(const Allocation *allocation);
Description describe_allocation(const Allocation *allocation);

/* Adds the lines that allocated and freed it to the finding's places, where there is room. */
void add_allocation_places(Finding *finding, const Allocation *allocation);

#endif
