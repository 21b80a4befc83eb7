#include "sim/maths/xorwow.h"

#include <pthread.h>

enum { DIGITS = 1 << XORWOW_DIGIT_BITS, DEGREE = 32 * XORWOW_WORDS, SUBSEQUENCE_BITS = 67 };

/* Over GF(2): bit i is the coefficient of x^i. */
typedef struct Polynomial {
    uint32_t words[XORWOW_WORDS];
} Polynomial;

/* The characteristic polynomial less its x^160, by Berlekamp-Massey on one bit of the state. */
static const Polynomial modulus = {{0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e}};

static Polynomial jumps[2 * XORWOW_PLACES][DIGITS];

static Polynomial multiply(const Polynomial *a, const Polynomial *b) {
    Polynomial product = {{0}};
    for (unsigned term = DEGREE; term-- > 0;) {
        uint32_t overflow = -(product.words[XORWOW_WORDS - 1] >> 31);
        uint32_t present = -(b->words[term / 32] >> term % 32 & 1), carry = 0;
        for (unsigned i = 0; i < XORWOW_WORDS; i++) {
            uint32_t shifted = product.words[i] << 1 | carry;
            carry = product.words[i] >> 31;
            product.words[i] = shifted ^ (modulus.words[i] & overflow) ^ (a->words[i] & present);
        }
    }
    return product;
}

static void fill_places(Polynomial (*places)[DIGITS], Polynomial unit) {
    for (unsigned place = 0; place < XORWOW_PLACES; place++) {
        places[place][0] = (Polynomial){{1}};
        for (unsigned digit = 1; digit < DIGITS; digit++)
            places[place][digit] = multiply(&places[place][digit - 1], &unit);
        unit = multiply(&places[place][DIGITS - 1], &unit);
    }
}

static void fill_jumps(void) {
    Polynomial jump = {{2}};
    fill_places(jumps, jump);
    for (unsigned i = 0; i < SUBSEQUENCE_BITS; i++)
        jump = multiply(&jump, &jump);
    fill_places(jumps + XORWOW_PLACES, jump);
}

uint32_t xorwow_jump_terms(uint32_t place, uint32_t digit, uint32_t word) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_jumps);
    if (place >= 2 * XORWOW_PLACES || digit >= DIGITS || word >= XORWOW_WORDS)
        return 0;
    return jumps[place][digit].words[word];
}
