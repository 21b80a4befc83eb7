/* printf() in a kernel. The compiler packs the arguments into a buffer, each at its alignment. */
#ifndef SIM_REFERENCE_PRINTF_H
#define SIM_REFERENCE_PRINTF_H

#include "sim/exec/slot.h"

/* One lane's call of a Service. */
typedef struct Caller {
    Gang *gang;
    const Instruction *instruction;
    unsigned lane;
} Caller;

/* A copy of the string at a device address, up to the first byte that cannot be read. */
char *read_string(const Caller *caller, uint64_t address, size_t limit);

/* Returns the number of arguments used, or -1 for a null format, as a GPU does. */
int device_printf(const Caller *caller, FILE *stream, uint64_t format, uint64_t arguments);

#endif
