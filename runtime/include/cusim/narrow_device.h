/* Part of narrow.h: what only a kernel may call. */

#define CUSIM_FUSED(Value, Bits, holds, two, type)                                                 \
    CUSIM_FUSED_AS(Value, Bits, holds, __hfma##two, "fma.rn." type)                                \
    CUSIM_FUSED_AS(Value, Bits, holds, __hfma##two##_relu, "fma.rn.relu." type)
#define CUSIM_FUSED_AS(Value, Bits, holds, name, instruction)                                      \
    CUSIM_DEVICE Value name(Value x, Value y, Value z) {                                           \
        Bits bits;                                                                                 \
        asm(instruction " %0, %1, %2, %3;"                                                         \
            : "=" holds(bits)                                                                      \
            : holds(__builtin_bit_cast(Bits, x)), holds(__builtin_bit_cast(Bits, y)),              \
              holds(__builtin_bit_cast(Bits, z)));                                                 \
        return __builtin_bit_cast(Value, bits);                                                    \
    }
CUSIM_FUSED(CUSIM_NARROW, unsigned short, "h", , CUSIM_NARROW_PTX)
CUSIM_FUSED(CUSIM_NARROW_PAIR, unsigned, "r", 2, CUSIM_NARROW_PTX "x2")
#undef CUSIM_FUSED_AS
#undef CUSIM_FUSED

CUSIM_DEVICE CUSIM_NARROW __hfma_sat(CUSIM_NARROW x, CUSIM_NARROW y, CUSIM_NARROW z) {
    return __cusim_saturate(__hfma(x, y, z));
}

CUSIM_DEVICE CUSIM_NARROW_PAIR __hfma2_sat(CUSIM_NARROW_PAIR p, CUSIM_NARROW_PAIR q,
                                           CUSIM_NARROW_PAIR r) {
    return {__hfma_sat(p.x, q.x, r.x), __hfma_sat(p.y, q.y, r.y)};
}

/* p * q + r, of complex numbers. */
CUSIM_DEVICE CUSIM_NARROW_PAIR __hcmadd(CUSIM_NARROW_PAIR p, CUSIM_NARROW_PAIR q,
                                        CUSIM_NARROW_PAIR r) {
    return {__hfma(__hneg(p.y), q.y, __hfma(p.x, q.x, r.x)),
            __hfma(p.y, q.x, __hfma(p.x, q.y, r.y))};
}

#define CUSIM_FUNCTION(name, of_float)                                                             \
    CUSIM_DEVICE CUSIM_NARROW h##name(CUSIM_NARROW x) {                                            \
        return of_float(x);                                                                        \
    }                                                                                              \
    CUSIM_DEVICE CUSIM_NARROW_PAIR h2##name(CUSIM_NARROW_PAIR p) {                                 \
        return {h##name(p.x), h##name(p.y)};                                                       \
    }
CUSIM_FUNCTION(ceil, ceilf)
CUSIM_FUNCTION(cos, cosf)
CUSIM_FUNCTION(exp, expf)
CUSIM_FUNCTION(exp10, exp10f)
CUSIM_FUNCTION(exp2, exp2f)
CUSIM_FUNCTION(floor, floorf)
CUSIM_FUNCTION(log, logf)
CUSIM_FUNCTION(log10, log10f)
CUSIM_FUNCTION(log2, log2f)
CUSIM_FUNCTION(rcp, __frcp_rn)
CUSIM_FUNCTION(rint, rintf)
CUSIM_FUNCTION(rsqrt, rsqrtf)
CUSIM_FUNCTION(sin, sinf)
CUSIM_FUNCTION(sqrt, sqrtf)
CUSIM_FUNCTION(tanh, tanhf)
CUSIM_FUNCTION(tanh_approx, __tanhf)
CUSIM_FUNCTION(trunc, truncf)
#undef CUSIM_FUNCTION

#define CUSIM_SHUFFLE(name, Value, Bits, Lane)                                                     \
    CUSIM_DEVICE Value name(unsigned mask, Value value, Lane lane, int width = 32) {               \
        return __builtin_bit_cast(                                                                 \
            Value, (Bits)name(mask, (unsigned)__builtin_bit_cast(Bits, value), lane, width));      \
    }
#define CUSIM_MEMORY(Value, Bits, holds, type)                                                     \
    CUSIM_SHUFFLE(__shfl_sync, Value, Bits, int)                                                   \
    CUSIM_SHUFFLE(__shfl_up_sync, Value, Bits, unsigned)                                           \
    CUSIM_SHUFFLE(__shfl_down_sync, Value, Bits, unsigned)                                         \
    CUSIM_SHUFFLE(__shfl_xor_sync, Value, Bits, int)                                               \
    CUSIM_REPLACEABLE CUSIM_DEVICE Value atomicAdd(Value *address, Value value) {                  \
        Bits old;                                                                                  \
        asm volatile("atom.add.noftz." type " %0, [%1], %2;"                                       \
                     : "=" holds(old)                                                              \
                     : "l"(address), holds(__builtin_bit_cast(Bits, value))                        \
                     : "memory");                                                                  \
        return __builtin_bit_cast(Value, old);                                                     \
    }
CUSIM_MEMORY(CUSIM_NARROW, unsigned short, "h", CUSIM_NARROW_PTX)
CUSIM_MEMORY(CUSIM_NARROW_PAIR, unsigned, "r", CUSIM_NARROW_PTX "x2")
#undef CUSIM_MEMORY
#undef CUSIM_SHUFFLE
