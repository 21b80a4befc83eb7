/* The functions that the operation tables use. Each is defined for every input. */
#ifndef SIM_ISA_ARITHMETIC_H
#define SIM_ISA_ARITHMETIC_H

#include "sim/isa/operation.h"
#include "sim/isa/space.h"

#include <math.h>
#include <string.h>

/*
 * Dividing by zero gives all ones, as on a GPU. A double holds any 32-bit quotient closely enough
 * to truncate it exactly, and hosts can divide doubles in vectors.
 */
static inline uint32_t quotient_u32(uint32_t a, uint32_t b) {
    uint32_t quotient = (uint32_t)((double)a / (double)(b ? b : 1));
    return b ? quotient : UINT32_MAX;
}

static inline int32_t quotient_s32(int32_t a, int32_t b) {
    bool overflows = (a == INT32_MIN) & (b == -1);
    int32_t quotient = (int32_t)((double)a / (double)(((b == 0) | overflows) ? 1 : b));
    return b ? quotient : -1;
}

static inline uint32_t remainder_u32(uint32_t a, uint32_t b) {
    return b ? a - quotient_u32(a, b) * b : UINT32_MAX;
}

static inline uint32_t remainder_s32(int32_t a, int32_t b) {
    return b ? (uint32_t)a - (uint32_t)quotient_s32(a, b) * (uint32_t)b : UINT32_MAX;
}

static inline uint64_t quotient_u64(uint64_t a, uint64_t b) {
    return b ? a / b : UINT64_MAX;
}

static inline int64_t quotient_s64(int64_t a, int64_t b) {
    return b == 0 ? -1 : b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
}

static inline uint64_t remainder_u64(uint64_t a, uint64_t b) {
    return b ? a % b : UINT64_MAX;
}

static inline int64_t remainder_s64(int64_t a, int64_t b) {
    return b == 0 ? -1 : b == -1 ? 0 : a % b;
}

static inline int64_t clamp(int64_t value, int64_t low, int64_t high) {
    return value < low ? low : value > high ? high : value;
}

static inline int64_t saturate_s32(int64_t value) {
    return clamp(value, INT32_MIN, INT32_MAX);
}

/* Two values clamped to fields of `bits`, below what `above` holds. */
static inline uint32_t pack_clamped(uint32_t above, int32_t first, int32_t second, unsigned bits,
                                    bool is_signed) {
    int64_t mask = (1 << bits) - 1, low = is_signed ? ~(mask >> 1) : 0;
    int64_t upper = (int64_t)above << bits | (clamp(first, low, low + mask) & mask);
    return (uint32_t)((uint64_t)upper << bits) | (uint32_t)(clamp(second, low, low + mask) & mask);
}

/* -1 if no bit is set. */
static inline int top_bit(uint64_t bits) {
    return bits ? 63 - __builtin_clzll(bits) : -1;
}

static inline uint64_t low_bits(uint32_t count) {
    return count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

static inline uint64_t reverse_bits(uint64_t bits) {
    bits = (bits & 0x5555555555555555U) << 1 | (bits >> 1 & 0x5555555555555555U);
    bits = (bits & 0x3333333333333333U) << 2 | (bits >> 2 & 0x3333333333333333U);
    bits = (bits & 0x0f0f0f0f0f0f0f0fU) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0fU);
    return __builtin_bswap64(bits);
}

static inline int64_t extract_signed(int64_t value, uint32_t position, uint32_t length) {
    uint32_t spare = length < 64 ? 64 - length : 0;
    uint64_t field = (uint64_t)(value >> (position < 64 ? position : 63));
    return length ? (int64_t)(field << spare) >> spare : 0;
}

static inline uint64_t insert_bits(uint64_t field, uint64_t into, uint32_t position,
                                   uint32_t length) {
    if (position >= 64)
        return into;
    uint64_t mask = low_bits(length) << position;
    return (into & ~mask) | (field << position & mask);
}

/* The position of the n-th set bit from `base`, upwards or for a negative n downwards. */
static inline uint32_t nth_set_bit(uint32_t bits, uint32_t base, int32_t n) {
    if (n == INT32_MIN)
        return 0; /* as on an H100 */
    if (n == 0)
        return base < 32 && bits >> base & 1 ? base : UINT32_MAX;
    int32_t step = n > 0 ? 1 : -1;
    for (uint32_t at = base; at < 32; at += (uint32_t)step)
        if (bits >> at & 1 && (n -= step) == 0)
            return at;
    return UINT32_MAX;
}

static inline uint32_t apply_truth_table(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    uint32_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        result |=
            (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & (0 - (table >> row & 1));
    return result;
}

/* Each selector digit picks a byte; its top bit asks for that byte's sign instead. */
static inline uint32_t permute_bytes(uint64_t bytes, uint32_t selector) {
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint32_t digit = selector >> 4 * i, byte = bytes >> 8 * (digit & 7) & 0xff;
        result |= (digit & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static inline uint32_t packed_field(uint32_t word, unsigned index, unsigned bits, bool is_signed) {
    uint32_t top = word << (32 - bits * (index + 1));
    return is_signed ? (uint32_t)((int32_t)top >> (32 - bits)) : top >> (32 - bits);
}

/* The fields of `a` times the low bytes of `b`. */
static inline uint32_t dot(uint32_t a, unsigned bits, bool a_signed, uint32_t b, bool b_signed) {
    uint32_t sum = 0;
    for (unsigned i = 0; i < 32 / bits; i++)
        sum += packed_field(a, i, bits, a_signed) * packed_field(b, i, 8, b_signed);
    return sum;
}

/* The distances between the fields of a and b: added up, or each left in its field. */
static inline uint32_t distances(uint32_t a, uint32_t b, unsigned bits, bool in_place) {
    uint32_t sum = 0, mask = (1U << bits) - 1;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        uint32_t x = a >> shift & mask, y = b >> shift & mask;
        sum += (x < y ? y - x : x - y) << (in_place ? shift : 0);
    }
    return sum;
}

static inline float f32_from_bits(uint64_t bits) {
    uint32_t low = (uint32_t)bits;
    float value = 0;
    memcpy(&value, &low, sizeof value);
    return value;
}

static inline double f64_from_bits(uint64_t bits) {
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t f32_to_bits(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint64_t f64_to_bits(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Hosts differ in which NaN they make and which they pass on, so both are spelled out. */
static inline double keep_nan(double result, double first, double second) {
    double nan = first != first ? first : second != second ? second : -INFINITY;
    return result == result ? result : f64_from_bits(f64_to_bits(nan) | 0x0008000000000000U);
}

/*
 * Under .ftz a result is zero if it would be below the least normal number had the exponent no
 * limit, even where a denormal would round up to that number. `twice` shows which it is.
 */
static inline float unless_tiny(float result, float twice) {
    return fabsf(twice) < 0x1p-125F && fabsf(result) <= 0x1p-126F ? copysignf(0, result) : result;
}

/* The special function unit reads and writes only the upper word of a double, without denormals. */
static inline double upper_word(double value) {
    uint64_t bits = value == value ? f64_to_bits(value) : INT64_MAX;
    return f64_from_bits(bits & (bits << 1 >> 53 ? 0xffffffff00000000U : 0x8000000000000000U));
}

static inline double upper_word_of(uint64_t bits) {
    return upper_word(f64_from_bits(bits >> 32 << 32));
}

/* A NaN loses to a number, and -0 is less than +0. */
static inline float lesser_f32(float a, float b) {
    return a == b ? f32_from_bits(f32_to_bits(a) | f32_to_bits(b)) : ((a < b) | (b != b)) ? a : b;
}

static inline double lesser_f64(double a, double b) {
    return a == b ? f64_from_bits(f64_to_bits(a) | f64_to_bits(b)) : ((a < b) | (b != b)) ? a : b;
}

#endif
