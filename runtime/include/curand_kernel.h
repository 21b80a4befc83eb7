/* cuRAND inside kernels: XORWOW, Philox and MRG32k3a, with the sequences of a GPU. */
#ifndef CUSIM_CURAND_KERNEL_H
#define CUSIM_CURAND_KERNEL_H

#include "cuda_runtime.h"
#include "curand.h"

#define CUSIM_RANDOM CUSIM_DEVICE

/* The simulator computes the table of jumps. */
CUSIM_RANDOM unsigned cusim_xorwow_terms(unsigned place, unsigned digit, unsigned word) {
    unsigned terms;
    __asm__("lib.xorwow.jump.u32 %0, %1, %2, %3;"
            : "=r"(terms)
            : "r"(place), "r"(digit), "r"(word));
    return terms;
}

#include "cusim/random_engines.h"

typedef curandStateXORWOW_t curandState, curandState_t;

#define CUSIM_NO_GENERATOR                                                                         \
    __attribute__((unavailable("cusim has the XORWOW, Philox and MRG32k3a generators only")))
typedef struct curandStateMtgp32 curandStateMtgp32_t CUSIM_NO_GENERATOR;
typedef struct curandStateSobol32 curandStateSobol32_t CUSIM_NO_GENERATOR;
typedef struct curandStateSobol64 curandStateSobol64_t CUSIM_NO_GENERATOR;
typedef struct curandStateScrambledSobol32 curandStateScrambledSobol32_t CUSIM_NO_GENERATOR;
typedef struct curandStateScrambledSobol64 curandStateScrambledSobol64_t CUSIM_NO_GENERATOR;

#ifdef __CUDACC__

template <class State> CUSIM_RANDOM void cusim_forget_normals(State *state) {
    state->boxmuller_flag = state->boxmuller_flag_double = 0;
    state->boxmuller_extra = 0;
    state->boxmuller_extra_double = 0;
}

/* XORWOW */

CUSIM_RANDOM unsigned curand(curandStateXORWOW_t *state) {
    return cusim_xorwow_next(state);
}

CUSIM_RANDOM void skipahead(unsigned long long count, curandStateXORWOW_t *state) {
    cusim_xorwow_skip(state, count);
}

CUSIM_RANDOM void skipahead_sequence(unsigned long long count, curandStateXORWOW_t *state) {
    cusim_xorwow_skip_subsequences(state, count);
}

CUSIM_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                              unsigned long long offset, curandStateXORWOW_t *state) {
    cusim_xorwow_seed(state, seed);
    skipahead_sequence(subsequence, state);
    skipahead(offset, state);
    cusim_forget_normals(state);
}

CUSIM_RANDOM double curand_uniform_double(curandStateXORWOW_t *state) {
    unsigned low = curand(state);
    return cusim_wide_fraction(low, curand(state));
}

/* Philox */

CUSIM_RANDOM unsigned curand(curandStatePhilox4_32_10_t *state) {
    return cusim_philox_next(state);
}

CUSIM_RANDOM void skipahead(unsigned long long count, curandStatePhilox4_32_10_t *state) {
    cusim_philox_skip(state, count);
}

CUSIM_RANDOM void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10_t *state) {
    cusim_philox_skip_subsequences(state, count);
}

CUSIM_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                              unsigned long long offset, curandStatePhilox4_32_10_t *state) {
    cusim_philox_start(state, seed, subsequence, offset);
    cusim_forget_normals(state);
}

CUSIM_RANDOM uint4 curand4(curandStatePhilox4_32_10_t *state) {
    unsigned used = state->used, *output = state->output;
    uint4 old = make_uint4(output[0], output[1], output[2], output[3]);
    skipahead(4, state);
    return used == 0   ? old
           : used == 1 ? make_uint4(old.y, old.z, old.w, output[0])
           : used == 2 ? make_uint4(old.z, old.w, output[0], output[1])
                       : make_uint4(old.w, output[0], output[1], output[2]);
}

CUSIM_RANDOM double curand_uniform_double(curandStatePhilox4_32_10_t *state) {
    return (curand(state) + 1.0) / 4294967296.0;
}

CUSIM_RANDOM float4 curand_uniform4(curandStatePhilox4_32_10_t *state) {
    uint4 bits = curand4(state);
    return make_float4(cusim_fraction(bits.x), cusim_fraction(bits.y), cusim_fraction(bits.z),
                       cusim_fraction(bits.w));
}

CUSIM_RANDOM double2 curand_uniform2_double(curandStatePhilox4_32_10_t *state) {
    uint4 bits = curand4(state);
    return make_double2(cusim_wide_fraction(bits.x, bits.y), cusim_wide_fraction(bits.z, bits.w));
}

/* MRG32k3a */

CUSIM_RANDOM unsigned curand(curandStateMRG32k3a_t *state) {
    return cusim_mrg_bits(state);
}

CUSIM_RANDOM void skipahead(unsigned long long count, curandStateMRG32k3a_t *state) {
    cusim_mrg_skip(state, count);
}

CUSIM_RANDOM void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a_t *state) {
    cusim_mrg_skip_subsequences(state, count);
}

CUSIM_RANDOM void skipahead_sequence(unsigned long long count, curandStateMRG32k3a_t *state) {
    cusim_mrg_skip_sequences(state, count);
}

CUSIM_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                              unsigned long long offset, curandStateMRG32k3a_t *state) {
    cusim_mrg_seed(state, seed);
    skipahead_subsequence(subsequence, state);
    skipahead(offset, state);
    cusim_forget_normals(state);
}

CUSIM_RANDOM float curand_uniform(curandStateMRG32k3a_t *state) {
    return (float)cusim_mrg_fraction(state);
}

CUSIM_RANDOM double curand_uniform_double(curandStateMRG32k3a_t *state) {
    return cusim_mrg_fraction(state);
}

/* The distributions, for any generator */

template <class State> CUSIM_RANDOM float curand_uniform(State *state) {
    return cusim_fraction(curand(state));
}

template <class State> CUSIM_RANDOM float2 curand_normal2(State *state) {
    float radius = sqrtf(-2 * logf(curand_uniform(state))), sine, cosine;
    __sincosf(6.2831855F * curand_uniform(state), &sine, &cosine);
    return make_float2(radius * sine, radius * cosine);
}

CUSIM_RANDOM double2 cusim_normal_pair(double size, double turn) {
    double radius = sqrt(-2 * log(size)), sine, cosine;
    sincospi(2 * turn, &sine, &cosine);
    return make_double2(radius * sine, radius * cosine);
}

template <class State> CUSIM_RANDOM double2 curand_normal2_double(State *state) {
    double size = curand_uniform_double(state);
    return cusim_normal_pair(size, curand_uniform_double(state));
}

CUSIM_RANDOM double2 curand_normal2_double(curandStatePhilox4_32_10_t *state) {
    double2 fractions = curand_uniform2_double(state);
    return cusim_normal_pair(fractions.x, fractions.y);
}

CUSIM_RANDOM float4 curand_normal4(curandStatePhilox4_32_10_t *state) {
    float2 first = curand_normal2(state), second = curand_normal2(state);
    return make_float4(first.x, first.y, second.x, second.y);
}

template <class State>
CUSIM_RANDOM float2 curand_log_normal2(State *state, float mean, float deviation) {
    float2 pair = curand_normal2(state);
    return make_float2(expf(mean + deviation * pair.x), expf(mean + deviation * pair.y));
}

template <class State>
CUSIM_RANDOM double2 curand_log_normal2_double(State *state, double mean, double deviation) {
    double2 pair = curand_normal2_double(state);
    return make_double2(exp(mean + deviation * pair.x), exp(mean + deviation * pair.y));
}

/* Gives the first of a pair, and the second at the next call for the same distribution. */
#define CUSIM_ONE_OF_PAIR(distribution, flag, spare, draw)                                         \
    if (state->flag == (distribution)) {                                                           \
        state->flag = 0;                                                                           \
        return state->spare;                                                                       \
    }                                                                                              \
    __typeof__(draw) pair = draw;                                                                  \
    state->flag = distribution;                                                                    \
    state->spare = pair.y;                                                                         \
    return pair.x

template <class State> CUSIM_RANDOM float curand_normal(State *state) {
    CUSIM_ONE_OF_PAIR(1, boxmuller_flag, boxmuller_extra, curand_normal2(state));
}

template <class State> CUSIM_RANDOM double curand_normal_double(State *state) {
    CUSIM_ONE_OF_PAIR(1, boxmuller_flag_double, boxmuller_extra_double,
                      curand_normal2_double(state));
}

template <class State>
CUSIM_RANDOM float curand_log_normal(State *state, float mean, float deviation) {
    CUSIM_ONE_OF_PAIR(2, boxmuller_flag, boxmuller_extra,
                      curand_log_normal2(state, mean, deviation));
}

template <class State>
CUSIM_RANDOM double curand_log_normal_double(State *state, double mean, double deviation) {
    CUSIM_ONE_OF_PAIR(2, boxmuller_flag_double, boxmuller_extra_double,
                      curand_log_normal2_double(state, mean, deviation));
}

#undef CUSIM_ONE_OF_PAIR

CUSIM_RANDOM float4 curand_log_normal4(curandStatePhilox4_32_10_t *state, float mean,
                                       float deviation) {
    float2 first = curand_log_normal2(state, mean, deviation);
    float2 second = curand_log_normal2(state, mean, deviation);
    return make_float4(first.x, first.y, second.x, second.y);
}

template <class State> CUSIM_RANDOM unsigned curand_poisson(State *state, double mean) {
    if (mean > CUSIM_POISSON_AS_NORMAL)
        return (unsigned)(sqrt(mean) * curand_normal_double(state) + mean + 0.5);
    if (mean >= 64)
        return cusim_poisson_by_search(mean, curand_uniform_double(state));
    /* Knuth's method: how many fractions keep the product above e^-mean. */
    unsigned count = 0;
    for (float product = expf((float)mean); (product *= curand_uniform(state)) > 1;)
        count++;
    return count;
}

CUSIM_RANDOM uint4 curand_poisson4(curandStatePhilox4_32_10_t *state, double mean) {
    unsigned x = curand_poisson(state, mean), y = curand_poisson(state, mean);
    unsigned z = curand_poisson(state, mean), w = curand_poisson(state, mean);
    return make_uint4(x, y, z, w);
}

#endif
#endif
