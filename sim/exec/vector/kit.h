/*
 * The work on whole rows of lanes. The files of this folder are compiled once for each instruction
 * set of the host, and every build gives the same bits.
 */
#ifndef SIM_EXEC_VECTOR_KIT_H
#define SIM_EXEC_VECTOR_KIT_H

#include "sim/exec/shape.h"

#define VECTOR_VARIABLE "CUSIM_VECTOR"

typedef enum VectorSet { VECTOR_PORTABLE, VECTOR_AVX2, VECTOR_AVX512, VECTOR_SETS } VectorSet;

typedef struct VectorKit {
    VectorSet set;

    /* Copies the active lanes of `from` into a row whose lanes have that many bytes. */
    void (*blend)(const Gang *gang, uint8_t *row, const uint8_t *from, unsigned bytes);
    /* The active lanes in which a row of predicates holds. */
    void (*holding)(const Gang *gang, const uint8_t *row, Lanes *lanes);
    /* Repeats eight bytes through a uniform row whose lanes have that many bytes. */
    void (*fill)(uint8_t *row, uint64_t bits, unsigned bytes);

    /* Sets shape->delta and its range from a row. False if a lane is beyond MAX_REACH. */
    bool (*measure)(Shape *shape, const uint8_t *row, unsigned bytes);
    /* Whether a row would give the same deltas again. */
    bool (*fits)(const Shape *shape, const uint8_t *row, unsigned bytes);
    /* Works out the pattern from the deltas, for lanes that touch that many bytes each. */
    void (*describe)(Shape *shape, uint32_t scale, unsigned bytes);

    /* Lane l's bytes are at origin + shape->pattern.offset[l]. */
    void (*load)(const Instruction *load, const Shape *shape, const uint8_t *origin,
                 uint8_t *registers);
    void (*store)(const Instruction *store, const Shape *shape, uint8_t *origin,
                  const uint8_t *registers);
} VectorKit;

/* The widest that the host has, or the one named in CUSIM_VECTOR. Null with an error. */
const VectorKit *vector_kit_choose(Error *error);

/* Null if the host lacks that set. */
const VectorKit *vector_kit(VectorSet set);

LaneLoop *operation_loop(const Operation *operation, VectorSet set);

#endif
