/* Loads and stores with cache hints, and questions about the space that an address lies in. */
#ifndef CUSIM_MEMORY_ACCESS_H
#define CUSIM_MEMORY_ACCESS_H
#pragma clang system_header

#include "traits.h"

namespace __cusim {

/* The bits of a Value, in the type that makes one instruction move them all. */
template <size_t Bytes> struct transfer_of : word_of<Bytes> {};

template <> struct transfer_of<16> { typedef unsigned type __attribute__((ext_vector_type(4))); };

template <class Value> using transfer_for = typename transfer_of<sizeof(Value)>::type;
typedef transfer_of<16>::type quad;

CUSIM_DEVICE unsigned char load_read_only(const unsigned char *from) {
    return __nvvm_ldg_uc(from);
}

CUSIM_DEVICE unsigned short load_read_only(const unsigned short *from) {
    return __nvvm_ldg_us(from);
}

CUSIM_DEVICE unsigned load_read_only(const unsigned *from) {
    return __nvvm_ldg_ui(from);
}

CUSIM_DEVICE unsigned long long load_read_only(const unsigned long long *from) {
    return __nvvm_ldg_ull(from);
}

CUSIM_DEVICE quad load_read_only(const quad *from) {
    return __nvvm_ldg_ui4(from);
}

} // namespace __cusim

/* The extra parameter lets a program's own template of this name win. */
template <class Value, class... None> CUSIM_DEVICE Value __ldg(const Value *from, None...) {
    return __builtin_bit_cast(Value,
                              __cusim::load_read_only((const __cusim::transfer_for<Value> *)from));
}

/* The other hints only steer the caches, so each is one ordinary access that is never removed. */
#define CUSIM_HINTED(load, hint)                                                                   \
    CUSIM_HINTED_LOAD(load, unsigned char, unsigned short, hint ".u8", "h")                        \
    CUSIM_HINTED_LOAD(load, unsigned short, unsigned short, hint ".u16", "h")                      \
    CUSIM_HINTED_LOAD(load, unsigned, unsigned, hint ".u32", "r")                                  \
    CUSIM_HINTED_LOAD(load, unsigned long long, unsigned long long, hint ".u64", "l")              \
    namespace __cusim {                                                                            \
    CUSIM_DEVICE quad load##_bits(const quad *from) {                                              \
        unsigned x, y, z, w;                                                                       \
        asm volatile(hint ".v4.u32 {%0, %1, %2, %3}, [%4];"                                        \
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)                                          \
                     : "l"(from)                                                                   \
                     : "memory");                                                                  \
        return quad{x, y, z, w};                                                                   \
    }                                                                                              \
    }                                                                                              \
    template <class Value> CUSIM_DEVICE Value load(const Value *from) {                            \
        return __builtin_bit_cast(                                                                 \
            Value, __cusim::load##_bits((const __cusim::transfer_for<Value> *)from));              \
    }

#define CUSIM_HINTED_LOAD(load, Bits, Held, instruction, holds)                                    \
    namespace __cusim {                                                                            \
    CUSIM_DEVICE Bits load##_bits(const Bits *from) {                                              \
        Held bits;                                                                                 \
        asm volatile(instruction " %0, [%1];" : "=" holds(bits) : "l"(from) : "memory");           \
        return bits;                                                                               \
    }                                                                                              \
    }

CUSIM_HINTED(__ldca, "ld.global.ca")
CUSIM_HINTED(__ldcg, "ld.global.cg")
CUSIM_HINTED(__ldcs, "ld.global.cs")
CUSIM_HINTED(__ldlu, "ld.global.lu")
CUSIM_HINTED(__ldcv, "ld.global.cv")
#undef CUSIM_HINTED_LOAD
#undef CUSIM_HINTED

#define CUSIM_HINTED(store)                                                                        \
    template <class Value> CUSIM_DEVICE void store(Value *to, __cusim::given<Value> value) {       \
        typedef __cusim::transfer_for<Value> Bits;                                                 \
        typedef Bits __attribute__((may_alias)) Aliasing;                                          \
        *(Aliasing *)to = __builtin_bit_cast(Bits, value);                                         \
    }
CUSIM_HINTED(__stwb)
CUSIM_HINTED(__stcg)
CUSIM_HINTED(__stcs)
CUSIM_HINTED(__stwt)
#undef CUSIM_HINTED

#define CUSIM_SPACE(predicate, name, space, number)                                                \
    CUSIM_DEVICE unsigned predicate(const void *address) {                                         \
        return __nvvm_isspacep_##space(address);                                                   \
    }                                                                                              \
    CUSIM_DEVICE size_t __cvta_generic_to_##name(const void *address) {                            \
        return (size_t)(const __attribute__((address_space(number))) void *)address;               \
    }                                                                                              \
    CUSIM_DEVICE void *__cvta_##name##_to_generic(size_t address) {                                \
        return (void *)(__attribute__((address_space(number))) void *)address;                     \
    }
CUSIM_SPACE(__isGlobal, global, global, 1)
CUSIM_SPACE(__isShared, shared, shared, 3)
CUSIM_SPACE(__isConstant, constant, const, 4)
CUSIM_SPACE(__isLocal, local, local, 5)
#undef CUSIM_SPACE

#endif
