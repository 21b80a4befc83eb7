/* Values of 1, 2, 4 or 8 bytes in memory, which are aligned to their size. */
#ifndef SIM_ISA_ELEMENT_H
#define SIM_ISA_ELEMENT_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t read_element(const void *at, unsigned bytes) {
    return bytes == 4   ? *(const uint32_t *)at
           : bytes == 8 ? *(const uint64_t *)at
           : bytes == 2 ? *(const uint16_t *)at
                        : *(const uint8_t *)at;
}

static inline void write_element(void *at, unsigned bytes, uint64_t bits) {
    if (bytes == 4)
        *(uint32_t *)at = (uint32_t)bits;
    else if (bytes == 8)
        *(uint64_t *)at = bits;
    else if (bytes == 2)
        *(uint16_t *)at = (uint16_t)bits;
    else
        *(uint8_t *)at = (uint8_t)bits;
}

/* The host's own compare-and-swap. Returns what was there. */
static inline uint64_t swap_element(void *at, unsigned bytes, uint64_t expected, uint64_t bits) {
#define SWAP(Word) __sync_val_compare_and_swap((Word *)at, (Word)expected, (Word)bits)
    return bytes == 4   ? SWAP(uint32_t)
           : bytes == 8 ? SWAP(uint64_t)
           : bytes == 2 ? SWAP(uint16_t)
                        : SWAP(uint8_t);
#undef SWAP
}

static inline uint64_t extend_bits(uint64_t bits, unsigned bytes, bool is_signed) {
    unsigned spare = 64 - 8 * bytes;
    return is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits;
}

#endif
