#include "sim/exec/barrier.h"

#include "sim/exec/handlers.h"
#include "sim/exec/problems.h"

static bool all_arrived(Seat *seat, const Gate *gate) {
    EACH_GANG(gang, seat) {
        Lanes absent = lanes_without(gang->live, &gate->arrived[gang->index]);
        if (lanes_any(&absent))
            return false;
    }
    return true;
}

static bool waits_at(const Gang *gang, const Path *path, const Gate *gate) {
    return path->state == PATH_AT_BARRIER &&
           lanes_has(&gate->arrived[gang->index], lanes_next(&path->lanes, 0));
}

static Dim3 first_thread_at(Seat *seat, const Instruction *instruction) {
    EACH_GANG(gang, seat)
        EACH(path, gang->paths)
            if ((*path)->state == PATH_AT_BARRIER && (*path)->at == instruction)
                return thread_position(gang, lanes_next(&(*path)->lanes, 0));
    return (Dim3){0};
}

/* A GPU opens the barrier all the same, so the threads go on believing that they have met. */
static void note_divergence(Seat *seat, const Gate *gate) {
    Problem problem = {.kind = PROBLEM_BARRIER_DIVERGENCE,
                       .other = gate->first,
                       .other_thread = first_thread_at(seat, gate->first)};
    EACH_GANG(gang, seat)
        EACH(path, gang->paths) {
            problem.instruction = (*path)->at;
            if (waits_at(gang, *path, gate) && (*path)->at != gate->first &&
                ((*path)->at->aligned || gate->first->aligned))
                note_problem(gang, &(*path)->lanes, problem);
        }
}

static void note_early_exits(Seat *seat, const Gate *gate) {
    EACH_GANG(gang, seat) {
        Lanes gone = lanes_without(gang->all, &gang->live);
        if (lanes_any(&gone))
            note_problem(gang, &gone,
                         (Problem){.kind = PROBLEM_BARRIER_AFTER_EXIT, .instruction = gate->first});
    }
}

static void write_reduction(Gang *gang, const Path *path, const Gate *gate) {
    Barrier kind = (Barrier)path->at->variant;
    bool holds = kind == BARRIER_AND ? !gate->noes : gate->ayes != 0;
    uint32_t result = kind == BARRIER_COUNT ? gate->ayes : holds ? UINT32_MAX : 0;
    EACH_LANE(lane, &path->lanes)
        set_lane_value(gang, &path->at->out[0], lane, result);
}

/* Every warp leaves when the slowest has arrived. */
static void level_clocks(Seat *seat, const Gate *gate) {
    uint64_t latest = 0;
    EACH_GANG(gang, seat)
        EACH_BIT(warp, lanes_warps(&gate->arrived[gang->index]))
            latest = gang->clocks[warp] > latest ? gang->clocks[warp] : latest;
    EACH_GANG(gang, seat)
        EACH_BIT(warp, lanes_warps(&gate->arrived[gang->index]))
            gang->clocks[warp] = latest;
}

static void announce_opening(Seat *seat, const Gate *gate, bool whole) {
    if (gate->mixed && !gate->expected)
        note_divergence(seat, gate);
    if (seat->block.launch->strict && !gate->expected)
        note_early_exits(seat, gate);
    if (seat->block.program->uses_clock)
        level_clocks(seat, gate);
    NOTIFY(seat, barrier, &seat->block, gate->first, gate->arrived, whole);
}

static void clear_gate(Seat *seat, unsigned number) {
    seat->gates[number] = (Gate){0};
    seat->gates_in_use &= ~(1U << number);
}

static void open_gate(Seat *seat, unsigned number) {
    const Gate *gate = &seat->gates[number];
    announce_opening(seat, gate, all_arrived(seat, gate));
    EACH_GANG(gang, seat) {
        EACH(path, gang->paths)
            if ((*path)->at->outputs && waits_at(gang, *path, gate))
                write_reduction(gang, *path, gate);
        paths_release(gang, &gate->arrived[gang->index], PATH_AT_BARRIER);
    }
    seat->meetings++;
    clear_gate(seat, number);
}

bool barriers_open(Seat *seat) {
    bool opened = false;
    EACH_BIT(number, seat->gates_in_use)
        if (all_arrived(seat, &seat->gates[number])) {
            open_gate(seat, number);
            opened = true;
        }
    return opened;
}

void barriers_reset(Seat *seat) {
    EACH_BIT(number, seat->gates_in_use)
        clear_gate(seat, number);
}

static void arrive(Gang *gang, const Instruction *instruction, const Lanes *lanes,
                   unsigned number) {
    Seat *seat = seat_of(gang);
    Gate *gate = &seat->gates[number];
    seat->gates_in_use |= 1U << number;
    gate->first = gate->first ? gate->first : instruction;
    gate->mixed |= gate->first != instruction;
    gate->arrived[gang->index] = lanes_union(gate->arrived[gang->index], lanes);
    if (instruction->variant >= BARRIER_COUNT)
        EACH_LANE(lane, lanes)
            ++*(lane_value(gang, &instruction->in[2], lane) ? &gate->ayes : &gate->noes);
    if (instruction->variant == BARRIER_ARRIVE)
        path_set_aside(gang, lanes, instruction->next[0], PATH_READY);
    else
        path_set_aside(gang, lanes, instruction, PATH_AT_BARRIER);
}

/* Each warp names its own barrier, and counts as 32 threads once all of it has arrived. */
static void arrive_by_warp(Gang *gang, const Instruction *instruction) {
    Seat *seat = seat_of(gang);
    EACH_BIT(warp, gang->active_warps) {
        Lanes lanes = {0};
        lanes.warp[warp] = gang->active.warp[warp];
        unsigned lane = lanes_next(&lanes, 0);
        unsigned number = lane_value(gang, &instruction->in[0], lane) % BLOCK_BARRIERS;
        Gate *gate = &seat->gates[number];
        gate->expected = (uint32_t)lane_value(gang, &instruction->in[1], lane);
        arrive(gang, instruction, &lanes, number);
        gate->warps += !(gang->live.warp[warp] & ~gate->arrived[gang->index].warp[warp]);
        if (gate->expected && gate->warps * WARP_LANES >= gate->expected)
            open_gate(seat, number);
    }
}

/* If the running lanes are the whole block, nobody has to wait. */
static bool passes_at_once(const Gang *gang, const Instruction *instruction) {
    return gang->block->gang_count == 1 && !gang->paths.count && !gang->interleaved &&
           instruction->variant == BARRIER_SYNC && !seat_of(gang)->gates_in_use;
}

const Instruction *run_barrier(Gang *gang, const Instruction *instruction) {
    const Operand *number = &instruction->in[0], *expected = &instruction->in[1];
    end_basic_block(gang, instruction, NULL);
    if (number->step || expected->step || lane_value(gang, expected, 0)) {
        arrive_by_warp(gang, instruction);
    } else if (passes_at_once(gang, instruction)) {
        announce_opening(seat_of(gang), &(Gate){{gang->active}, .first = instruction}, true);
        return go_to(gang, instruction, instruction->next[0]);
    } else {
        arrive(gang, instruction, &gang->active, lane_value(gang, number, 0) % BLOCK_BARRIERS);
    }
    return NULL;
}

const Instruction *run_grid_barrier(Gang *gang, const Instruction *instruction) {
    end_basic_block(gang, instruction, NULL);
    return gang_set_aside(gang, instruction, PATH_AT_GRID_BARRIER);
}

bool grid_barrier_reached(Seat *seat) {
    EACH_GANG(gang, seat)
        EACH(path, gang->paths)
            if ((*path)->state != PATH_AT_GRID_BARRIER)
                return false;
    return true;
}

void grid_barrier_open(const Seats *seats) {
    EACH(seat, *seats)
        NOTIFY(*seat, grid_barrier, &(*seat)->block);
    EACH(seat, *seats) {
        (*seat)->changes++;
        EACH_GANG(gang, *seat)
            paths_release(gang, &gang->live, PATH_AT_GRID_BARRIER);
    }
}
