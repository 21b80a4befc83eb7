// Half and bfloat16 on edge values.
#include "sweep.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define MODES(name, x) ROW(name##_rn(x)) ROW(name##_rz(x)) ROW(name##_ru(x)) ROW(name##_rd(x))
#define BOTH(name, suffix) ROW(name##suffix(x, y)) ROW(name##2##suffix(p, q))
#define COMPARE(name) ROW(__h##name(x, y) + 2 * __h##name##u(x, y) + 4 * __hb##name##2(p, q))

#define FORMAT(name, Value, Pair, field)                                                           \
    {                                                                                              \
        const Value x = __ushort_as_##name(in.field[0]), y = __ushort_as_##name(in.field[1]);      \
        const Value z = __ushort_as_##name(in.field[2]);                                           \
        const Pair p = {x, y}, q = {y, z}, r = {z, x};                                             \
        ROW(x) ROW(y) ROW(z)                                                                       \
        MODES(__float2##name, f) ROW((double)__double2##name(F)) ROW((double)x)                    \
        MODES(__int2##name, i) MODES(__ull2##name, I) ROW(__uint2##name##_rn(i))                   \
        ROW(__short2##name##_rd(i)) ROW(__ushort2##name##_ru(i)) ROW(__ll2##name##_rd(I))          \
        MODES(__##name##2int, x) ROW(__##name##2uint_rn(x)) ROW(__##name##2short_rz(x))            \
        ROW(__##name##2ushort_ru(x)) ROW(__##name##2ll_rd(x)) ROW(__##name##2ull_rn(x))            \
        ROW(__##name##2char_rz(x)) ROW(__##name##2uchar_rz(x)) ROW((int)x) ROW((bool)x)            \
        ROW(__floats2##name##2_rn(f, -f)) ROW(__lowhigh2highlow(p)) ROW((double)__high2float(p))   \
        BOTH(__hadd, ) BOTH(__hsub, ) BOTH(__hmul, ) BOTH(__hadd, _sat) BOTH(__hmul, _sat)         \
        BOTH(__hmin, ) BOTH(__hmax, ) BOTH(__hmin, _nan) BOTH(__hmax, _nan)                        \
        ROW(__hdiv(x, y)) ROW(__h2div(p, q)) ROW(__hneg(x)) ROW(__habs2(p))                        \
        ROW(__hfma(x, y, z)) ROW(__hfma2(p, q, r)) ROW(__hfma_sat(x, y, z))                        \
        ROW(__hfma_relu(x, y, z)) ROW(__hcmadd(p, q, r)) ROW(x * z + y) ROW(p * r + q)             \
        ROW(z - y * y) ROW(r * r - q) ROW(__hadd(__hmul_rn(x, x), y))                              \
        COMPARE(eq) COMPARE(ne) COMPARE(lt) COMPARE(ge) ROW(__hle2(p, q)) ROW(__hgtu2_mask(p, q))  \
        ROW(__hisnan(x) + 2 * __hisinf(x)) ROW(__hisnan2(p)) ROW((x != y) + 2 * (p != q))          \
        ROW(hceil(x)) ROW(hfloor(x)) ROW(hrint(x)) ROW(h2trunc(p)) ROW(hsqrt(x)) ROW(hrsqrt(x))    \
        ROW(hrcp(x)) ROW(hexp(x)) ROW(hexp2(x)) ROW(hexp10(x)) ROW(hlog(x)) ROW(hlog2(x))          \
        ROW(hlog10(x)) ROW(hsin(x)) ROW(hcos(x)) ROW(htanh(x))                                     \
    }

__device__ void evaluate(Table &table, const Operands &in) {
    const float f = __uint_as_float(in.f32[0]);
    const double F = __longlong_as_double(in.f64[0]);
    const int i = in.s32[0];
    const s64 I = in.s64[0];
    ROW(f) ROW(F) ROW(i) ROW(I)
    FORMAT(half, __half, __half2, f16)
    FORMAT(bfloat16, __nv_bfloat16, __nv_bfloat162, bf16)
}
