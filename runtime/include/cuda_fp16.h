/* Half precision: 5 bits of exponent and 10 of fraction. */
#ifndef CUSIM_CUDA_FP16_H
#define CUSIM_CUDA_FP16_H
#pragma GCC system_header

#define CUSIM_NARROW_NAME(before, after) before##half##after
#define CUSIM_NARROW __half
#define CUSIM_NARROW_PAIR __half2
#define CUSIM_NARROW_RAW __half_raw
#define CUSIM_NARROW_PAIR_RAW __half2_raw
#define CUSIM_NARROW_DUPLICATE __half2half2
#define CUSIM_NARROW_PTX "f16"
#define CUSIM_NARROW_FRACTION_BITS 10
#ifndef __CUDA_NO_HALF_OPERATORS__
#define CUSIM_NARROW_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define CUSIM_NARROW_PAIR_OPERATORS
#endif
#include "cusim/narrow.h"

#ifdef __cplusplus
typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
#endif
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#endif
