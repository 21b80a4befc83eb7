/*
 * What NVIDIA's assembler would make of a Program, as far as that changes counts and time: which
 * accesses it merges, which branches it turns into predicates, and which loops it unrolls.
 */
#ifndef SIM_PROFILE_PTXAS_PLAN_H
#define SIM_PROFILE_PTXAS_PLAN_H

#include "sim/profile/hardware/request.h"
#include "sim/profile/ptxas/values.h"
#include "sim/profile/ptxas/work.h"

/* One machine instruction's access, relative to the address that the PTX instruction has. */
typedef struct AccessPiece {
    int8_t shift;
    uint8_t width;
} AccessPiece;

enum {
    WINDOW_BYTES = 16 /* the widest access */,
    MAX_PIECES = 2,
    COUNTED_SPACES = SPACE_CONSTANT - SPACE_GLOBAL + 1
};

typedef struct SitePlan {
    const Instruction *instruction;
    RequestAction action;
    uint32_t tally;      /* its index among the tallies; a generic access has one for each space */
    uint8_t piece_count; /* 0 if merged into an earlier access, 2 if a vector with a gap */
    AccessPiece pieces[MAX_PIECES];
    bool one_lane;      /* an atomic on one address, which the warp combines and sends once */
    bool reduces;       /* an atomic that runs as a reduction, since nothing waits for its result */
    bool floating;      /* an atomic on floating-point numbers */
    bool has_neighbour; /* another access nearby goes a few bytes further on, or back */
    bool indirect;      /* its address was computed from loaded data */
    bool regrouped;     /* it is in a loop that `regroups` */
    bool walks; /* a shared load that merges with its next turns once its loop is unrolled */
} SitePlan;

/* What one tally counts. */
typedef struct TallyPlan {
    const SitePlan *site;
    Space space;
} TallyPlan;

typedef struct BlockPlan {
    uint32_t predecessors;
    uint32_t guard;   /* the block whose every warp issues this one: itself, unless predicated */
    bool branch_free; /* it ends in a branch that becomes a predicate, or a predicated exit */
    bool regroups;    /* it is a loop as regroup.h describes, whose lanes may leave apart */
    uint32_t weight;  /* its machine instructions, rounded up */
} BlockPlan;

/* Consecutive blocks that the assembler schedules as straight code. */
typedef struct Stretch {
    uint32_t first_block, end_block;
    uint32_t first, end; /* instructions */
    uint32_t unroll;     /* above 1 for a loop: how many turns are scheduled together */
} Stretch;

typedef struct Plan {
    const Program *program;
    const Architecture *architecture;
    MachineWork *work; /* by instruction */
    BlockPlan *blocks; /* by basic block */
    SitePlan *sites;   /* by MemoryOperation.site */
    VECTOR(Stretch) stretches;
    VECTOR(TallyPlan) tallies;
    const Instruction **by_line; /* all of them, in the order of compare_lines() */
} Plan;

Plan *plan_create(const Architecture *architecture, const Program *program);
void plan_free(Plan *plan);

int compare_lines(const Instruction *a, const Instruction *b);

/* What one warp of an access asks for in one piece. False if it asks for nothing. */
bool site_request(Request *request, const SitePlan *site, AccessPiece piece, const Access *access,
                  unsigned warp);

/* The steps of plan_create(), in order. */
void plan_stretches(Plan *plan);
void plan_merges(Plan *plan, KnownValues *values, const Stretch *stretch);
void plan_unrolling(Plan *plan, KnownValues *values, Stretch *stretch);

static inline const Instruction *terminator_of(const Program *program, size_t block) {
    const BasicBlock *basic = &program->basic_blocks.items[block];
    return &program->code.items[basic->first + basic->count - 1];
}

static inline unsigned site_spaces(const SitePlan *site) {
    Space space = site->instruction->memory.space;
    return space == SPACE_GENERIC ? COUNTED_SPACES : space != SPACE_PARAMETER;
}

static inline uint32_t site_tally(const SitePlan *site, Space space) {
    return site->tally + (site_spaces(site) > 1 ? space - SPACE_GLOBAL : 0);
}

#endif
