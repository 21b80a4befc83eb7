/* Small tools for the other headers, which come before the standard library. */
#ifndef CUSIM_TRAITS_H
#define CUSIM_TRAITS_H
#pragma clang system_header

#include "../host_defines.h"

#include <stddef.h>

/*
 * Marks a function that programs often define for themselves, because older GPUs lacked it. It
 * becomes a template, and so loses to theirs instead of clashing with it.
 */
#define CUSIM_REPLACEABLE template <class = void>

/* Defines a function as one PTX instruction without side effects. */
#define CUSIM_INSTRUCTION1(Result, name, instruction, First)                                       \
    CUSIM_DEVICE Result name(First x) {                                                            \
        Result result;                                                                             \
        asm(instruction " %0, %1;" : "=" CUSIM_HOLDS_##Result(result) : CUSIM_HOLDS_##First(x));   \
        return result;                                                                             \
    }
#define CUSIM_INSTRUCTION2(Result, name, instruction, First, Second)                               \
    CUSIM_DEVICE Result name(First x, Second y) {                                                  \
        Result result;                                                                             \
        asm(instruction " %0, %1, %2;"                                                             \
            : "=" CUSIM_HOLDS_##Result(result)                                                     \
            : CUSIM_HOLDS_##First(x), CUSIM_HOLDS_##Second(y));                                    \
        return result;                                                                             \
    }
#define CUSIM_INSTRUCTION3(Result, name, instruction, First, Second, Third)                        \
    CUSIM_DEVICE Result name(First x, Second y, Third z) {                                         \
        Result result;                                                                             \
        asm(instruction " %0, %1, %2, %3;"                                                         \
            : "=" CUSIM_HOLDS_##Result(result)                                                     \
            : CUSIM_HOLDS_##First(x), CUSIM_HOLDS_##Second(y), CUSIM_HOLDS_##Third(z));            \
        return result;                                                                             \
    }

/* One-word names for the types above, and the kind of register that holds each. */
typedef unsigned short __cusim_u16;
typedef long long __cusim_s64;
typedef unsigned long long __cusim_u64;
#define CUSIM_HOLDS_short "h"
#define CUSIM_HOLDS___cusim_u16 "h"
#define CUSIM_HOLDS_int "r"
#define CUSIM_HOLDS_unsigned "r"
#define CUSIM_HOLDS_long "l"
#define CUSIM_HOLDS___cusim_s64 "l"
#define CUSIM_HOLDS___cusim_u64 "l"
#define CUSIM_HOLDS_float "f"
#define CUSIM_HOLDS_double "d"

namespace __cusim {

template <bool Condition, class Type = void> struct enable_if {};

template <class Type> struct enable_if<true, Type> { typedef Type type; };

/* As a parameter's type, it converts the argument instead of being deduced from it. */
template <class Type> using given = typename enable_if<true, Type>::type;

template <class To, class From> __host__ __device__ CUSIM_INLINE To bit_cast(const From &from) {
    return __builtin_bit_cast(To, from);
}

/* The unsigned integer of a given size. */
template <size_t Bytes> struct word_of;

template <> struct word_of<1> { typedef unsigned char type; };

template <> struct word_of<2> { typedef unsigned short type; };

template <> struct word_of<4> { typedef unsigned type; };

template <> struct word_of<8> { typedef unsigned long long type; };

template <class Type> using word_for = typename word_of<sizeof(Type)>::type;

} // namespace __cusim

#endif
