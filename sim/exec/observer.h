/*
 * What checkers and counters see of a launch. They never change a result.
 *
 * Blocks run in slots. A slot holds one block at a time and is used by one thread at a time, so
 * the state that an observer opens for a slot needs no lock.
 */
#ifndef SIM_EXEC_OBSERVER_H
#define SIM_EXEC_OBSERVER_H

#include "sim/exec/lanes.h"
#include "sim/memory/memory.h"

typedef struct Block Block; /* sim/exec/block.h */
typedef struct Gang Gang;

/* An allocation or variable: the bounds that an access must keep within. */
typedef struct Region {
    Space space; /* never SPACE_GENERIC */
    uint64_t address, size;
    uint8_t *bytes;         /* for local memory, those of the gang's first thread */
    uint32_t arena_offset;  /* where it starts in the block's shared arena, or a thread's stack */
    Allocation *allocation; /* for global and constant memory */
    const char *name;       /* of a shared or local variable, else null */
} Region;

/* Lanes are classified in groups of eight. */
enum { OCTET_LANES = 8, GANG_OCTETS = GANG_LANES / OCTET_LANES };

/* How the lanes' addresses lie relative to the first active lane's. Most accesses repeat theirs. */
typedef struct AccessPattern {
    /* In bytes; meaningless for an idle lane. The spare one lets each lane look at the next. */
    _Alignas(64) int32_t offset[GANG_LANES + 1];
    Lanes lanes;          /* who takes part */
    int32_t low, high;    /* the least and greatest offset */
    uint32_t offset_bits; /* all offsets ored together */
    uint32_t consecutive; /* a bit per octet: all eight active, each starting where the last ends */
    uint32_t same;        /* a bit per octet: all eight active, and at one address */
    uint64_t version;     /* within a slot, one version means one set of lanes and offsets */
} AccessPattern;

/*
 * Lane l touches instruction->memory.bytes bytes at region->bytes + origin + pattern->offset[l].
 * Lanes that are out of bounds are left out. An instruction whose lanes fall in several regions
 * makes one Access for each.
 */
typedef struct Access {
    const Instruction *instruction;
    Gang *gang;
    const Region *region;
    const AccessPattern *pattern;
    int64_t origin;
    bool whole; /* the only Access of this instruction */
    bool last;  /* no other follows */
} Access;

/* Lanes of one warp that have met at a collective, before the results are written. */
typedef struct Meeting {
    Gang *gang;
    unsigned warp;
    uint32_t members;
    const Instruction *const *instruction; /* by lane of the warp: they may differ */
    const uint8_t *source;                 /* for a shuffle, the lane that each one reads */
} Meeting;

/* Any of these may be null. Where no lanes are given, they are gang->active. */
typedef struct ObserverCalls {
    /* Returns the slot's state. May be called on any worker, on several at once. */
    void *(*open)(void *launch_state, Block *block);
    /* Called for each slot in turn, on the launching thread, when the launch is over. */
    void (*close)(void *launch_state, void *slot);

    /* Returns whether to watch this block; if not, nothing more is called for it. */
    bool (*begin_block)(void *slot, Block *block);
    void (*end_block)(void *slot, Block *block);

    void (*before_access)(void *slot, const Access *access);
    void (*after_access)(void *slot, const Access *access);
    /* printf or a texture reads, or OP_DECLARE brings to life, bytes of a region for one lane. */
    void (*side_access)(void *slot, Gang *gang, const Instruction *instruction, unsigned lane,
                        const Region *region, uint64_t offset, uint64_t size);
    /* A kernel has allocated heap memory, or is about to free it. */
    void (*heap)(void *slot, Gang *gang, const Instruction *instruction, unsigned lane,
                 Allocation *allocation);

    void (*fence)(void *slot, Gang *gang, const Instruction *instruction);
    void (*meeting)(void *slot, const Meeting *meeting);
    /* A barrier opens for arrived[g] of each gang g; `whole` if that is every live thread. */
    void (*barrier)(void *slot, Block *block, const Instruction *instruction, const Lanes *arrived,
                    bool whole);
    /* A grid barrier opens: called for every block before any goes on. */
    void (*grid_barrier)(void *slot, Block *block);

    /* A basic block ends. `taken` is null unless the terminator is an OP_BRANCH. */
    void (*basic_block)(void *slot, Gang *gang, const Instruction *terminator, const Lanes *taken);
    /* Before every instruction, while an observer keeps gang->stepping set. */
    void (*step)(void *slot, Gang *gang, const Instruction *instruction);
} ObserverCalls;

typedef struct Observer {
    const ObserverCalls *calls;
    void *state;
} Observer;

enum { MAX_OBSERVERS = 4 };

#endif
