/* SplitMix64. Seeds are part of the contract, so the sequence cannot be the C library's. */
#ifndef SIM_BASE_RANDOM_H
#define SIM_BASE_RANDOM_H

#include <stdint.h>

typedef struct Random {
    uint64_t state;
} Random;

static inline uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static inline uint64_t random_next(Random *random) {
    random->state += 0x9e3779b97f4a7c15U;
    return scramble(random->state);
}

static inline uint64_t random_below(Random *random, uint64_t limit) {
    return random_next(random) % limit;
}

#endif
