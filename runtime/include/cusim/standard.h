/*
 * cuda::std is the host's standard library, of which a kernel may call whatever is constexpr. What
 * is declared in cuda::std itself hides the standard name.
 */
#ifndef CUSIM_STANDARD_H
#define CUSIM_STANDARD_H
#pragma GCC system_header

#include "../host_defines.h"
#include "c_headers.h"

#include <utility>

namespace cuda {
namespace std {

using namespace ::std;

/* The standard one is not constexpr before C++20. */
template <class Value> __host__ __device__ CUSIM_INLINE void swap(Value &x, Value &y) {
    Value held = ::std::move(x);
    x = ::std::move(y);
    y = ::std::move(held);
}

} // namespace std
} // namespace cuda

#endif
