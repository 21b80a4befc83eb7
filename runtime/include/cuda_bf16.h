/* bfloat16: the upper half of a float, with 8 bits of exponent and 7 of fraction. */
#ifndef CUSIM_CUDA_BF16_H
#define CUSIM_CUDA_BF16_H
#pragma GCC system_header

#include "cuda_fp16.h"

#define CUSIM_NARROW_NAME(before, after) before##bfloat16##after
#define CUSIM_NARROW __nv_bfloat16
#define CUSIM_NARROW_PAIR __nv_bfloat162
#define CUSIM_NARROW_RAW __nv_bfloat16_raw
#define CUSIM_NARROW_PAIR_RAW __nv_bfloat162_raw
#define CUSIM_NARROW_DUPLICATE __bfloat162bfloat162
#define CUSIM_NARROW_PTX "bf16"
#define CUSIM_NARROW_FRACTION_BITS 7
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define CUSIM_NARROW_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define CUSIM_NARROW_PAIR_OPERATORS
#endif
#include "cusim/narrow.h"

#ifdef __cplusplus
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#endif
