/* atomicAdd and its kin: for the device, and with the suffixes _block and _system. */
#ifndef CUSIM_ATOMICS_H
#define CUSIM_ATOMICS_H
#pragma clang system_header

#include "../vector_types.h"
#include "traits.h"

/*
 * The unsuffixed forms use clang's builtins, so that it can tell shared memory from global. It has
 * builtins for the scoped forms too, but those treat unsigned minima and maxima as signed.
 */
#define CUSIM_ATOMIC(name, Type, builtin, Operand, instruction)                                    \
    CUSIM_REPLACEABLE CUSIM_DEVICE Type name(Type *address, Type value) {                          \
        return __nvvm_atom_##builtin((Operand *)address, value);                                   \
    }                                                                                              \
    CUSIM_SCOPED_ATOMIC(name##_block, Type, "atom.cta." instruction)                               \
    CUSIM_SCOPED_ATOMIC(name##_system, Type, "atom.sys." instruction)

#define CUSIM_SCOPED_ATOMIC(name, Type, instruction)                                               \
    CUSIM_REPLACEABLE CUSIM_DEVICE Type name(Type *address, Type value) {                          \
        Type old;                                                                                  \
        asm volatile(instruction " %0, [%1], %2;"                                                  \
                     : "=" CUSIM_HOLDS_##Type(old)                                                 \
                     : "l"(address), CUSIM_HOLDS_##Type(value)                                     \
                     : "memory");                                                                  \
        return old;                                                                                \
    }

CUSIM_ATOMIC(atomicAdd, int, add_gen_i, int, "add.s32")
CUSIM_ATOMIC(atomicAdd, unsigned, add_gen_i, int, "add.u32")
CUSIM_ATOMIC(atomicAdd, __cusim_u64, add_gen_ll, long long, "add.u64")
CUSIM_ATOMIC(atomicAdd, float, add_gen_f, float, "add.f32")
CUSIM_ATOMIC(atomicAdd, double, add_gen_d, double, "add.f64")
CUSIM_ATOMIC(atomicInc, unsigned, inc_gen_ui, unsigned, "inc.u32")
CUSIM_ATOMIC(atomicDec, unsigned, dec_gen_ui, unsigned, "dec.u32")
CUSIM_ATOMIC(atomicExch, int, xchg_gen_i, int, "exch.b32")
CUSIM_ATOMIC(atomicExch, unsigned, xchg_gen_i, int, "exch.b32")
CUSIM_ATOMIC(atomicExch, __cusim_u64, xchg_gen_ll, long long, "exch.b64")

#define CUSIM_EXTREME(name, operation)                                                             \
    CUSIM_ATOMIC(name, int, operation##_gen_i, int, #operation ".s32")                             \
    CUSIM_ATOMIC(name, unsigned, operation##_gen_ui, unsigned, #operation ".u32")                  \
    CUSIM_ATOMIC(name, __cusim_s64, operation##_gen_ll, long long, #operation ".s64")              \
    CUSIM_ATOMIC(name, __cusim_u64, operation##_gen_ull, __cusim_u64, #operation ".u64")
CUSIM_EXTREME(atomicMin, min)
CUSIM_EXTREME(atomicMax, max)
#undef CUSIM_EXTREME

#define CUSIM_BITWISE(name, builtin, operation)                                                    \
    CUSIM_ATOMIC(name, int, builtin##_i, int, operation ".b32")                                    \
    CUSIM_ATOMIC(name, unsigned, builtin##_i, int, operation ".b32")                               \
    CUSIM_ATOMIC(name, __cusim_s64, builtin##_ll, long long, operation ".b64")                     \
    CUSIM_ATOMIC(name, __cusim_u64, builtin##_ll, long long, operation ".b64")
CUSIM_BITWISE(atomicAnd, and_gen, "and")
CUSIM_BITWISE(atomicOr, or_gen, "or")
CUSIM_BITWISE(atomicXor, xor_gen, "xor")
#undef CUSIM_BITWISE
#undef CUSIM_ATOMIC

#define CUSIM_SWAP(name, Type, instruction)                                                        \
    CUSIM_REPLACEABLE CUSIM_DEVICE Type name(Type *address, Type expected, Type value) {           \
        Type old;                                                                                  \
        asm volatile(instruction " %0, [%1], %2, %3;"                                              \
                     : "=" CUSIM_HOLDS_##Type(old)                                                 \
                     : "l"(address), CUSIM_HOLDS_##Type(expected), CUSIM_HOLDS_##Type(value)       \
                     : "memory");                                                                  \
        return old;                                                                                \
    }

/* Addition to a vector is atomic in each element, not as a whole. */
#define CUSIM_DERIVED(suffix, scope)                                                               \
    CUSIM_SWAP(atomicCAS##suffix, __cusim_u16, "atom" scope ".cas.b16")                            \
    CUSIM_SWAP(atomicCAS##suffix, int, "atom" scope ".cas.b32")                                    \
    CUSIM_SWAP(atomicCAS##suffix, unsigned, "atom" scope ".cas.b32")                               \
    CUSIM_SWAP(atomicCAS##suffix, __cusim_u64, "atom" scope ".cas.b64")                            \
    CUSIM_DEVICE unsigned atomicSub##suffix(unsigned *address, unsigned value) {                   \
        return atomicAdd##suffix(address, -value);                                                 \
    }                                                                                              \
    CUSIM_DEVICE int atomicSub##suffix(int *address, int value) {                                  \
        return atomicSub##suffix((unsigned *)address, value);                                      \
    }                                                                                              \
    CUSIM_DEVICE float atomicExch##suffix(float *address, float value) {                           \
        return __builtin_bit_cast(                                                                 \
            float, atomicExch##suffix((int *)address, __builtin_bit_cast(int, value)));            \
    }                                                                                              \
    CUSIM_REPLACEABLE CUSIM_DEVICE float2 atomicAdd##suffix(float2 *address, float2 value) {       \
        return {atomicAdd##suffix(&address->x, value.x), atomicAdd##suffix(&address->y, value.y)}; \
    }                                                                                              \
    CUSIM_REPLACEABLE CUSIM_DEVICE float4 atomicAdd##suffix(float4 *address, float4 value) {       \
        return {atomicAdd##suffix(&address->x, value.x), atomicAdd##suffix(&address->y, value.y),  \
                atomicAdd##suffix(&address->z, value.z), atomicAdd##suffix(&address->w, value.w)}; \
    }
CUSIM_DERIVED(, "")
CUSIM_DERIVED(_block, ".cta")
CUSIM_DERIVED(_system, ".sys")
#undef CUSIM_DERIVED
#undef CUSIM_SWAP
#undef CUSIM_SCOPED_ATOMIC

#endif
