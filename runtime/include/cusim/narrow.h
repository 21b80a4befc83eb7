/*
 * One 16-bit floating-point type, its pair, and all their functions. cuda_fp16.h and cuda_bf16.h
 * each include this once, having described their type in the macros that are undefined below.
 * CUSIM_NARROW_NAME(__float2, _rn) is then __float2half_rn or __float2bfloat16_rn.
 */
#pragma GCC system_header

#include "../vector_functions.h"

typedef struct __attribute__((aligned(2))) {
    unsigned short x;
} CUSIM_NARROW_RAW;

typedef struct __attribute__((aligned(4))) {
    unsigned short x, y;
} CUSIM_NARROW_PAIR_RAW;

#ifdef __cplusplus
#include "narrow_host.h"

#include "narrow_types.h"

#include "narrow_conversions.h"

#include "narrow_arithmetic.h"
#ifdef __CUDA__
#include "narrow_device.h"
#endif
#endif

#undef CUSIM_NARROW_NAME
#undef CUSIM_NARROW
#undef CUSIM_NARROW_PAIR
#undef CUSIM_NARROW_RAW
#undef CUSIM_NARROW_PAIR_RAW
#undef CUSIM_NARROW_DUPLICATE
#undef CUSIM_NARROW_PTX
#undef CUSIM_NARROW_FRACTION_BITS
#undef CUSIM_NARROW_OPERATORS
#undef CUSIM_NARROW_PAIR_OPERATORS
