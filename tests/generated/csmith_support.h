/* What Csmith's programs call, made fit for the device too. It follows host_gpu.h. */
#include <cfloat>
#include <climits>
#include <cstdint>

#pragma clang diagnostic ignored "-Wc++11-narrowing"
#define STATIC static __host__ __device__
#define FUNC_NAME(name) (safe_##name)
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#include <csmith/safe_math.h>

#define transparent_crc(value, name, print)                                                        \
    (checksum = (checksum + u64(value)) * 0x9e3779b97f4a7c15 + (name)[sizeof(name) - 2])

/* Only the program that looks for endless loops spends fuel. */
struct Endless {};

static int fuel;

inline bool spend_fuel() {
    return fuel-- ? true : throw Endless();
}
