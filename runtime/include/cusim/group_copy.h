/* A copy that the threads of a group share, for every form of memcpy_async. */
#ifndef CUSIM_GROUP_COPY_H
#define CUSIM_GROUP_COPY_H
#pragma GCC system_header

#include "../cuda_pipeline_primitives.h"
#include "../host_defines.h"

#include <stddef.h>

namespace cuda {

/* A size, with a promise that it and both addresses are multiples of Alignment. */
template <size_t Alignment> struct aligned_size_t {
    static constexpr size_t align = Alignment;
    size_t value;

    __host__ __device__ explicit constexpr aligned_size_t(size_t bytes) : value(bytes) {}

    __host__ __device__ constexpr operator size_t() const { return value; }
};

} // namespace cuda

#ifdef __CUDA__
namespace __cusim {

/* The group of a copy that names none. */
struct lone_thread {
    CUSIM_DEVICE unsigned thread_rank() { return 0; }

    CUSIM_DEVICE unsigned size() { return 1; }
};

template <int Bytes, class Group>
CUSIM_DEVICE void copy_pieces(const Group &group, char *to, const char *from, size_t bytes) {
    for (size_t at = group.thread_rank() * Bytes; at < bytes; at += group.size() * Bytes)
        copy_async<Bytes>(to + at, from + at, Bytes);
}

/* Only aligned words from global to shared memory can travel asynchronously. */
template <class Group>
CUSIM_DEVICE void group_copy(const Group &group, void *to, const void *from, size_t bytes) {
    size_t low_bits = (size_t)to | (size_t)from | bytes;
    if (low_bits % 4 || !__isShared(to) || !__isGlobal(from))
        for (size_t at = group.thread_rank(); at < bytes; at += group.size())
            ((char *)to)[at] = ((const char *)from)[at];
    else if (low_bits % 16)
        copy_pieces<4>(group, (char *)to, (const char *)from, bytes);
    else
        copy_pieces<16>(group, (char *)to, (const char *)from, bytes);
}

} // namespace __cusim
#endif

#endif
