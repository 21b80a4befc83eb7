/*
 * cuRAND's three generators. This is C, so that kernels and the host library run the same code.
 * Arrays are indexed only by constants, which keeps a thread's state in registers.
 *
 * The includer defines CUSIM_RANDOM, the functions' qualifiers, and cusim_xorwow_terms().
 */
#ifndef CUSIM_RANDOM_ENGINES_H
#define CUSIM_RANDOM_ENGINES_H

#include <math.h>
#include <stdint.h>

/* Box and Muller's method makes normal values in pairs; the second waits here. */
#define CUSIM_SPARE_NORMALS                                                                        \
    int boxmuller_flag, boxmuller_flag_double;                                                     \
    float boxmuller_extra;                                                                         \
    double boxmuller_extra_double

/* Marsaglia's XORWOW: 160 bits of shifts and exclusive ors, plus a counter. */

typedef struct curandStateXORWOW {
    unsigned d, v[5];
    CUSIM_SPARE_NORMALS;
} curandStateXORWOW_t;

enum { CUSIM_XORWOW_INCREMENT = 362437, CUSIM_XORWOW_DIGIT_BITS = 10, CUSIM_XORWOW_PLACES = 7 };

CUSIM_RANDOM void cusim_xorwow_shift(unsigned *v) {
    unsigned t = v[0] ^ v[0] >> 2;
    v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = v[4];
    v[4] ^= v[4] << 4 ^ t ^ t << 1;
}

CUSIM_RANDOM unsigned cusim_xorwow_next(curandStateXORWOW_t *state) {
    cusim_xorwow_shift(state->v);
    state->d += CUSIM_XORWOW_INCREMENT;
    return state->v[4] + state->d;
}

/* The state after a jump is the sum of some of the next 160 states. */
CUSIM_RANDOM void cusim_xorwow_jump(curandStateXORWOW_t *state, unsigned place, unsigned digit) {
    unsigned v[5], a = 0, b = 0, c = 0, d = 0, e = 0, *out = state->v;
    v[0] = out[0], v[1] = out[1], v[2] = out[2], v[3] = out[3], v[4] = out[4];
    for (unsigned word = 0; word < 5; word++) {
        unsigned terms = cusim_xorwow_terms(place, digit, word);
        for (unsigned term = 0; term < 32; term++, terms >>= 1) {
            unsigned present = -(terms & 1);
            a ^= v[0] & present, b ^= v[1] & present, c ^= v[2] & present;
            d ^= v[3] & present, e ^= v[4] & present;
            cusim_xorwow_shift(v);
        }
    }
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e;
}

CUSIM_RANDOM void cusim_xorwow_jump_by(curandStateXORWOW_t *state, unsigned place, uint64_t count) {
    for (; count; count >>= CUSIM_XORWOW_DIGIT_BITS, place++) {
        unsigned digit = count & ((1U << CUSIM_XORWOW_DIGIT_BITS) - 1);
        if (digit)
            cusim_xorwow_jump(state, place, digit);
    }
}

CUSIM_RANDOM void cusim_xorwow_skip(curandStateXORWOW_t *state, uint64_t count) {
    cusim_xorwow_jump_by(state, 0, count);
    state->d += CUSIM_XORWOW_INCREMENT * (unsigned)count;
}

/* A subsequence is 2^67 steps, which bring the counter back to where it was. */
CUSIM_RANDOM void cusim_xorwow_skip_subsequences(curandStateXORWOW_t *state, uint64_t count) {
    cusim_xorwow_jump_by(state, CUSIM_XORWOW_PLACES, count);
}

CUSIM_RANDOM void cusim_xorwow_seed(curandStateXORWOW_t *state, uint64_t seed) {
    unsigned low = 1099087573U * ((unsigned)seed ^ 0xaad26b49U);
    unsigned high = 2591861531U * ((unsigned)(seed >> 32) ^ 0xf7dcefddU);
    state->d = 6615241U + low + high;
    state->v[0] = 123456789U + low;
    state->v[1] = 362436069U ^ low;
    state->v[2] = 521288629U + high;
    state->v[3] = 88675123U ^ high;
    state->v[4] = 5783321U + low;
}

/* Salmon, Moraes, Dror and Shaw's Philox: ten rounds of a cipher turn a counter into four values.
 */

typedef struct __attribute__((aligned(16))) curandStatePhilox4_32_10 {
    uint64_t block, subsequence; /* the counter */
    unsigned output[4];          /* of that counter */
    uint64_t key;
    unsigned used; /* how many of the four; never all */
    CUSIM_SPARE_NORMALS;
} curandStatePhilox4_32_10_t;

CUSIM_RANDOM void cusim_philox_encrypt(curandStatePhilox4_32_10_t *state) {
    unsigned a = (unsigned)state->block, b = (unsigned)(state->block >> 32);
    unsigned c = (unsigned)state->subsequence, d = (unsigned)(state->subsequence >> 32);
    unsigned low_key = (unsigned)state->key, high_key = (unsigned)(state->key >> 32);
    for (int round = 0; round < 10; round++, low_key += 0x9E3779B9U, high_key += 0xBB67AE85U) {
        uint64_t left = (uint64_t)0xD2511F53U * a, right = (uint64_t)0xCD9E8D57U * c;
        a = (unsigned)(right >> 32) ^ b ^ low_key, b = (unsigned)right;
        c = (unsigned)(left >> 32) ^ d ^ high_key, d = (unsigned)left;
    }
    state->output[0] = a, state->output[1] = b, state->output[2] = c, state->output[3] = d;
}

CUSIM_RANDOM void cusim_philox_skip(curandStatePhilox4_32_10_t *state, uint64_t count) {
    unsigned used = state->used + (unsigned)(count & 3);
    uint64_t blocks = count / 4 + used / 4;
    state->used = used & 3;
    state->block += blocks;
    state->subsequence += state->block < blocks;
    cusim_philox_encrypt(state);
}

CUSIM_RANDOM void cusim_philox_skip_subsequences(curandStatePhilox4_32_10_t *state,
                                                 uint64_t count) {
    state->subsequence += count;
    cusim_philox_encrypt(state);
}

CUSIM_RANDOM unsigned cusim_philox_next(curandStatePhilox4_32_10_t *state) {
    unsigned a = state->output[0], b = state->output[1], c = state->output[2], d = state->output[3];
    unsigned used = state->used++;
    if (used == 3)
        cusim_philox_skip(state, 0);
    return used < 2 ? (used == 0 ? a : b) : (used == 2 ? c : d);
}

CUSIM_RANDOM void cusim_philox_start(curandStatePhilox4_32_10_t *state, uint64_t seed,
                                     uint64_t subsequence, uint64_t offset) {
    state->key = seed;
    state->subsequence = subsequence;
    state->block = state->used = 0;
    cusim_philox_skip(state, offset);
}

/*
 * L'Ecuyer's MRG32k3a: the difference of two recurrences of order three. Each jumps as XORWOW
 * does, by a power of x modulo its characteristic polynomial.
 */

typedef struct cusim_triple {
    unsigned a, b, c; /* a state, oldest first; or a polynomial, lowest term first */
} cusim_triple;

typedef struct curandStateMRG32k3a {
    cusim_triple first, second;
    CUSIM_SPARE_NORMALS;
} curandStateMRG32k3a_t;

/* The next value is the dot product of `factors` and the state, modulo 2^32 - deficit. */
typedef struct cusim_recurrence {
    cusim_triple factors;
    unsigned deficit;
} cusim_recurrence;

CUSIM_RANDOM cusim_triple cusim_make_triple(unsigned a, unsigned b, unsigned c) {
    cusim_triple triple = {a, b, c};
    return triple;
}

CUSIM_RANDOM cusim_recurrence cusim_mrg_first(void) {
    cusim_recurrence recurrence = {cusim_make_triple(-209U - 810728U, 1403580, 0), 209};
    return recurrence;
}

CUSIM_RANDOM cusim_recurrence cusim_mrg_second(void) {
    cusim_recurrence recurrence = {cusim_make_triple(-22853U - 1370589U, 0, 527612), 22853};
    return recurrence;
}

/* (x y + z) modulo 2^32 - deficit, in which 2^32 is worth the deficit. */
CUSIM_RANDOM unsigned cusim_mrg_mad(unsigned x, unsigned y, unsigned z, unsigned deficit) {
    uint64_t value = (uint64_t)x * y + z;
    value = (value >> 32) * deficit + (unsigned)value;
    value = (value >> 32) * deficit + (unsigned)value;
    return (unsigned)value + (value >= -deficit ? deficit : 0);
}

CUSIM_RANDOM unsigned cusim_mrg_dot(cusim_triple x, cusim_triple y, unsigned deficit) {
    unsigned sum = cusim_mrg_mad(x.a, y.a, 0, deficit);
    return cusim_mrg_mad(x.c, y.c, cusim_mrg_mad(x.b, y.b, sum, deficit), deficit);
}

CUSIM_RANDOM cusim_triple cusim_mrg_step(cusim_triple state, cusim_recurrence rule) {
    return cusim_make_triple(state.b, state.c, cusim_mrg_dot(state, rule.factors, rule.deficit));
}

/* sum + factor * p */
CUSIM_RANDOM cusim_triple cusim_mrg_add(cusim_triple sum, unsigned factor, cusim_triple p,
                                        unsigned deficit) {
    return cusim_make_triple(cusim_mrg_mad(factor, p.a, sum.a, deficit),
                             cusim_mrg_mad(factor, p.b, sum.b, deficit),
                             cusim_mrg_mad(factor, p.c, sum.c, deficit));
}

CUSIM_RANDOM cusim_triple cusim_mrg_square(cusim_triple p, cusim_recurrence rule) {
    cusim_triple sum = cusim_mrg_add(cusim_make_triple(0, 0, 0), p.c, p, rule.deficit);
    sum = cusim_mrg_add(cusim_make_triple(0, sum.a, sum.b), sum.c, rule.factors, rule.deficit);
    sum = cusim_mrg_add(sum, p.b, p, rule.deficit);
    sum = cusim_mrg_add(cusim_make_triple(0, sum.a, sum.b), sum.c, rule.factors, rule.deficit);
    return cusim_mrg_add(sum, p.a, p, rule.deficit);
}

CUSIM_RANDOM cusim_triple cusim_mrg_jump(cusim_triple state, cusim_recurrence rule,
                                         cusim_triple jump, uint64_t count) {
    for (; count; count >>= 1, jump = cusim_mrg_square(jump, rule)) {
        if (count & 1) {
            cusim_triple once = cusim_mrg_step(state, rule), twice = cusim_mrg_step(once, rule);
            state = cusim_make_triple(cusim_mrg_dot(jump, state, rule.deficit),
                                      cusim_mrg_dot(jump, once, rule.deficit),
                                      cusim_mrg_dot(jump, twice, rule.deficit));
        }
    }
    return state;
}

CUSIM_RANDOM void cusim_mrg_jump_both(curandStateMRG32k3a_t *state, cusim_triple first,
                                      cusim_triple second, uint64_t count) {
    state->first = cusim_mrg_jump(state->first, cusim_mrg_first(), first, count);
    state->second = cusim_mrg_jump(state->second, cusim_mrg_second(), second, count);
}

CUSIM_RANDOM void cusim_mrg_skip(curandStateMRG32k3a_t *state, uint64_t count) {
    cusim_mrg_jump_both(state, cusim_make_triple(0, 1, 0), cusim_make_triple(0, 1, 0), count);
}

/* By x^(2^76), which is 76 calls of cusim_mrg_square(). */
CUSIM_RANDOM void cusim_mrg_skip_subsequences(curandStateMRG32k3a_t *state, uint64_t count) {
    cusim_mrg_jump_both(state, cusim_make_triple(82758667U, 1871391091U, 4127413238U),
                        cusim_make_triple(1511326704U, 3759209742U, 1610795712U), count);
}

/* By x^(2^127). */
CUSIM_RANDOM void cusim_mrg_skip_sequences(curandStateMRG32k3a_t *state, uint64_t count) {
    cusim_mrg_jump_both(state, cusim_make_triple(2427906178U, 3580155704U, 949770784U),
                        cusim_make_triple(1464411153U, 277697599U, 1610723613U), count);
}

CUSIM_RANDOM void cusim_mrg_seed(curandStateMRG32k3a_t *state, uint64_t seed) {
    unsigned low = seed ? (unsigned)seed ^ 0x55555555U : 1;
    unsigned high = seed ? (unsigned)(seed >> 32) ^ 0xAAAAAAAAU : 1;
    cusim_triple none = cusim_make_triple(0, 0, 0);
    state->first =
        cusim_mrg_add(none, 12345, cusim_make_triple(low, high, low), cusim_mrg_first().deficit);
    state->second =
        cusim_mrg_add(none, 12345, cusim_make_triple(high, low, high), cusim_mrg_second().deficit);
}

/* From 1 to the first modulus. */
CUSIM_RANDOM double cusim_mrg_next(curandStateMRG32k3a_t *state) {
    state->first = cusim_mrg_step(state->first, cusim_mrg_first());
    state->second = cusim_mrg_step(state->second, cusim_mrg_second());
    unsigned difference = state->first.c - state->second.c;
    return state->first.c > state->second.c ? difference : difference - cusim_mrg_first().deficit;
}

CUSIM_RANDOM unsigned cusim_mrg_bits(curandStateMRG32k3a_t *state) {
    return (unsigned)(cusim_mrg_next(state) * 1.000000048662);
}

/* Fractions exclude 0, so that their logarithm is finite. */

CUSIM_RANDOM double cusim_mrg_fraction(curandStateMRG32k3a_t *state) {
    return cusim_mrg_next(state) * 2.3283065498378288e-10;
}

CUSIM_RANDOM float cusim_fraction(unsigned bits) {
    const float step = 1 / 4294967296.0F;
    return (float)bits * step + step / 2;
}

CUSIM_RANDOM double cusim_wide_fraction(unsigned low, unsigned high) {
    const double step = 1 / 9007199254740992.0;
    return (double)(low ^ (uint64_t)high << 21) * step + step / 2;
}

/* Above this mean, a Poisson value is a rounded normal one. */
enum { CUSIM_POISSON_AS_NORMAL = 4000 };

/* Spends the fraction on each value's probability in turn, outwards from the likeliest. */
CUSIM_RANDOM unsigned cusim_poisson_by_search(double mean, double fraction) {
    double above = floor(mean), below = above;
    double upward = exp(above * log(mean) - mean - lgamma(above + 1)), downward = upward;
    while ((fraction -= upward) > 0 && upward > 1e-20) {
        downward *= below / mean;
        if (below > 0 && (below--, fraction -= downward) <= 0)
            return (unsigned)below;
        upward *= mean / ++above;
    }
    return (unsigned)above;
}

#endif
