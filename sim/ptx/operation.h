/* The arithmetic of PTX. sim/ptx/operations.def defines each operation once. */
#ifndef SIM_PTX_OPERATION_H
#define SIM_PTX_OPERATION_H

#include <stddef.h>
#include <stdint.h>

/* The hardware that runs an operation, for the model of time. */
typedef enum Pipe {
    PIPE_MOVE, /* a copy, which the assembler usually removes */
    PIPE_INTEGER,
    PIPE_INTEGER64,
    PIPE_FP16,
    PIPE_FP32,
    PIPE_FP64,
    PIPE_CONVERT,
    PIPE_SPECIAL,   /* one instruction of the special function unit */
    PIPE_DIVIDE,    /* a short routine: integer or FP32 division, an exact square root */
    PIPE_LIBRARY32, /* a routine of the maths library */
    PIPE_LIBRARY64, /* the same in double precision, with division and square root */
} Pipe;

typedef enum Rounding { ROUND_NEAREST, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

enum { MAX_OPERATION_INPUTS = 4 };

typedef enum Type {
    TYPE_none,
    TYPE_pred,
    TYPE_u8,
    TYPE_s8,
    TYPE_u16,
    TYPE_s16,
    TYPE_u32,
    TYPE_s32,
    TYPE_u64,
    TYPE_s64,
    TYPE_f32,
    TYPE_f64,
} Type;

typedef struct Operation {
    const char *name; /* as in PTX, less the modifiers that decoding handles: "mad.lo.s32" */
    Pipe pipe;
    Type result, inputs[MAX_OPERATION_INPUTS];
} Operation;

/* Null if there is no such operation. */
const Operation *operation_named(const char *name);

size_t operation_count(void);
const Operation *operation_at(size_t index);
size_t operation_index(const Operation *operation);

#endif
