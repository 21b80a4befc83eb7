/* The part of the C library that a kernel may call, apart from the maths. */
#ifndef CUSIM_C_LIBRARY_H
#define CUSIM_C_LIBRARY_H
#pragma clang system_header

#include "barriers.h"
#include "traits.h"

/* The simulator serves these. clang turns printf into vprintf, with its arguments in a buffer. */
extern "C" {
__device__ int printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
__device__ int vprintf(const char *format, const char *arguments);
__device__ void *malloc(size_t bytes) __attribute__((nothrow, malloc));
__device__ void free(void *memory) __attribute__((nothrow));
__device__ void __assertfail(const char *condition, const char *file, unsigned line,
                             const char *function, size_t character_bytes)
    __attribute__((noreturn));
}

/* What the C library's assert calls. */
CUSIM_DEVICE __attribute__((noreturn)) void __assert_fail(const char *condition, const char *file,
                                                          unsigned line, const char *function) {
    __assertfail(condition, file, line, function, 1);
}

/* What a table of virtual functions holds in place of one that is pure, or deleted. */
extern "C" __device__ CUSIM_INLINE void __cxa_pure_virtual() {
    __trap();
}

extern "C" __device__ CUSIM_INLINE void __cxa_deleted_virtual() {
    __trap();
}

CUSIM_DEVICE void *memcpy(void *to, const void *from, size_t bytes) {
    return __builtin_memcpy(to, from, bytes);
}

CUSIM_DEVICE void *memset(void *to, int byte, size_t bytes) {
    return __builtin_memset(to, byte, bytes);
}

#endif
