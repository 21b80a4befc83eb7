/*
 * What an assembler can prove about integers without running the program: their low bits
 * (known-bits analysis), and that two differ by a constant (linear forms). Everything is modulo
 * 2^32.
 */
#ifndef SIM_PROFILE_PTXAS_VALUES_H
#define SIM_PROFILE_PTXAS_VALUES_H

#include "sim/isa/program.h"

/* The lowest `count` bits are those of `value`. */
typedef struct LowBits {
    uint32_t count, value;
} LowBits;

enum { MAX_TERMS = 8 };

/* A constant plus multiples of unknowns, which are numbered, and sorted by number. */
typedef struct Sum {
    uint32_t constant, count;

    struct Term {
        uint32_t unknown, factor;
    } terms[MAX_TERMS];
} Sum;

typedef struct KnownValues KnownValues;

KnownValues *values_create(const Program *program);
void values_free(KnownValues *values);

/* Whether any instruction reads the register. */
bool register_is_read(const KnownValues *values, uint32_t reg);

/* Sums follow a walk through straight code. Where paths join, forget what may have changed. */
void values_advance(KnownValues *values, const Instruction *instruction);
void values_forget(KnownValues *values);
void values_forget_outputs(KnownValues *values, const Instruction *instruction);

Sum register_sum(KnownValues *values, uint32_t reg);
Sum address_sum(KnownValues *values, const Instruction *access);
LowBits address_low_bits(KnownValues *values, const Instruction *access);

/* Whether a - b is a constant. */
bool sums_run_parallel(const Sum *a, const Sum *b);

#endif
