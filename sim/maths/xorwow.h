/*
 * Jumps in the sequence of cuRAND's XORWOW generator.
 *
 * A step is a linear map A on 160 bits, so A^n is a sum of A^0 to A^159: the terms of x^n modulo
 * A's characteristic polynomial. Any jump then costs 160 steps.
 */
#ifndef SIM_MATHS_XORWOW_H
#define SIM_MATHS_XORWOW_H

#include <stdint.h>

/* A 64-bit count has seven digits. Places 0 to 6 count steps, 7 to 13 subsequences of 2^67. */
enum { XORWOW_DIGIT_BITS = 10, XORWOW_PLACES = 7, XORWOW_WORDS = 5 };

/* Terms 32 word to 32 word + 31 of the jump by `digit` in that place; 0 for any other input. */
uint32_t xorwow_jump_terms(uint32_t place, uint32_t digit, uint32_t word);

#endif
