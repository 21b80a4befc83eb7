/* Advice about idle lanes: those that a branch leaves behind, and those that a block never had. */
#include "sim/profile/advice.h"

#include <stdlib.h>

/* A branch is worth a word if it idles this share of all the lanes that the launch issues. */
#define NOTABLE_IDLENESS 0.15

/* The mean number of lanes that a warp of the block has. */
static double warp_size(const Launch *launch) {
    return ratio(dim3_volume(launch->block), warps_per_block(launch), WARP_LANES);
}

/* The last branch before a basic block that split warps; failing that, the end of its loop. */
static size_t culprit_for(const Profile *profile, size_t block) {
    const Program *program = profile->plan->program;
    const Visits *visits = profile->counts.visits;
    size_t before = block, after = block;
    while (before > 0 && !visits[before - 1].divergent)
        before--;
    uint32_t depth = program->basic_blocks.items[block].loop_depth;
    if (before > 0 && program->basic_blocks.items[before - 1].loop_depth >= depth)
        return before - 1;
    for (; after < program->basic_blocks.count &&
           program->basic_blocks.items[after].loop_depth >= depth;
         after++)
        if (visits[after].divergent && depth)
            return after;
    return before > 0 ? before - 1 : block;
}

/* One branch in the source, which unrolling may have copied. */
typedef struct BranchSplit {
    Visits visits;
    double idle; /* lanes, times the instructions that they sat out */
} BranchSplit;

static size_t first_copy(const Profile *profile, size_t block) {
    const Instruction *branch = terminator_of(profile->plan->program, block);
    for (size_t b = 0; b < block && branch->source.line; b++) {
        const Instruction *other = terminator_of(profile->plan->program, b);
        if (other->opcode == OP_BRANCH && compare_lines(other, branch) == 0 &&
            other->source.column == branch->source.column)
            return b;
    }
    return block;
}

/* The edge of the data and one thread's job split one warp of a block, or idle few lanes. */
static bool is_notable(const Profile *profile, size_t block, const BranchSplit *split,
                       double issued) {
    bool guards = profile->plan->program->basic_blocks.items[block].loop_depth == 0 &&
                  split->visits.turns <= profile->counts.blocks;
    bool throughout = split->visits.divergent >= 3 * split->visits.turns;
    return split->visits.divergent > split->visits.turns && split->idle >= (guards       ? 2
                                                                            : throughout ? 0.4
                                                                                         : 1) *
                                                                               NOTABLE_IDLENESS *
                                                                               issued;
}

static Advice on_branch(const Profile *profile, size_t block, const BranchSplit *split,
                        double issued) {
    const Program *program = profile->plan->program;
    const Instruction *branch = terminator_of(program, block);
    const Visits *visits = &split->visits;
    double idle = split->idle;
    uint32_t depth = program->basic_blocks.items[block].loop_depth;
    bool leaves_loop = program->basic_blocks.items[branch->target].loop_depth < depth ||
                       program->basic_blocks.items[branch->otherwise].loop_depth < depth;
    double waste = idle / profile->plan->architecture->widths.issue;
    if (leaves_loop)
        return (Advice){"divergence",
                        format_text("loops more often in some lanes than in others, which leaves "
                                    "%.0f %% of the kernel's lanes idle.",
                                    100 * idle / issued),
                        "Give the threads of a warp equal amounts of work.", waste};
    return (Advice){
        "divergence",
        format_text("splits the warp %.0f %% of the time, which leaves %.0f %% of the "
                    "kernel's lanes idle.",
                    100 * ratio(visits->divergent, visits->warps, 0), 100 * idle / issued),
        "Let neighbouring threads take the same side, so that whole warps agree.", waste};
}

void advise_on_branches(const Model *model, Advice *advice) {
    const Profile *profile = model->profile;
    const Visits *visits = profile->counts.visits;
    size_t count = profile->plan->program->basic_blocks.count;
    BranchSplit *splits = allocate(count, sizeof *splits);
    double issued = 0;
    for (size_t b = 0; b < count; b++) {
        double weight = profile->plan->blocks[b].weight;
        double lanes = (double)visits[b].warps * warp_size(profile->launch);
        issued += lanes * weight;
        if (lanes > (double)visits[b].lanes)
            splits[first_copy(profile, culprit_for(profile, b))].idle +=
                (lanes - (double)visits[b].lanes) * weight;
        if (visits[b].divergent)
            visits_add(&splits[first_copy(profile, b)].visits, &visits[b]);
    }
    for (size_t b = 0; b < count; b++)
        if (is_notable(profile, b, &splits[b], issued))
            advice[b] = on_branch(profile, b, &splits[b], issued);
    free(splits);
}

char *advise_on_shape(const Profile *profile) {
    const Launch *launch = profile->launch;
    double idle = 1 - warp_size(launch) / WARP_LANES;
    unsigned threads = (unsigned)dim3_volume(launch->block);
    if (idle < NOTABLE_IDLENESS || dim3_volume(launch->grid) == 1)
        return NULL;
    return format_text("Blocks of %u thread%s leave %.0f %% of their warps' lanes idle. Use a "
                       "multiple of %d.",
                       threads, threads == 1 ? "" : "s", 100 * idle, WARP_LANES);
}
