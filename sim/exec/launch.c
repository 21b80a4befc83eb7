#include "sim/exec/launch.h"

#include "sim/exec/problems.h"

#include <fenv.h>
#include <stdlib.h>

void run_halt(Run *run, ProblemKind kind) {
    int none = 0;
    atomic_compare_exchange_strong(&run->halted_by, &none, (int)kind);
    atomic_store(&run->stopped, true);
}

bool run_goes_on(Run *run) {
    const LaunchControl *control = run->launch->control;
    if (control && atomic_load_explicit(&control->interrupt, memory_order_relaxed))
        run_halt(run, PROBLEM_INTERRUPTED);
    return !run_stopped(run);
}

void run_note_started(Run *run, uint64_t blocks) {
    if (run->launch->control)
        atomic_fetch_add_explicit(&run->launch->control->blocks_started, blocks,
                                  memory_order_relaxed);
}

void launch_abandon(Block *block) {
    Run *run = seat_of(block->gangs)->run;
    atomic_store(&run->abandoned, true);
    atomic_store(&run->stopped, true);
}

static uint32_t shared_bytes(const Launch *launch) {
    uint32_t start = launch->program->static_shared_bytes;
    EACH(variable, launch->program->shared)
        start = variable->dynamic ? variable->offset : start;
    return start + launch->dynamic_shared_bytes;
}

/* Frames here hold what a GPU keeps in registers, so recursion gets twice the device's limit. */
static uint32_t stack_bytes(const Launch *launch) {
    const Program *program = launch->program;
    uint64_t bytes = program->stack_bytes;
    if (program->recursive)
        bytes += round_up((uint64_t)2 * launch->stack_limit, 16);
    return bytes < MAX_STACK_BYTES ? (uint32_t)bytes : MAX_STACK_BYTES;
}

/* Registers are only estimated, so a cooperative launch that the caller accepted always fits. */
static uint64_t resident_limit(const Run *run) {
    const Device *device = run->machine->device;
    Occupancy occupancy = device_occupancy(device, (unsigned)dim3_volume(run->launch->block),
                                           run->program->register_estimate, run->shared_bytes);
    uint64_t limit = (uint64_t)(occupancy.blocks ? occupancy.blocks : 1) * device->multiprocessors;
    return run->launch->cooperative || run->blocks < limit ? run->blocks : limit;
}

static uint32_t *find_block_cycles(const Run *run) {
    const Launch *launch = run->launch;
    uint32_t *cycles = allocate(run->program->blocks.count, sizeof *cycles);
    EACH(instruction, run->program->code)
        cycles[instruction->basic_block] +=
            launch->instruction_cycles
                ? launch->instruction_cycles(run->machine->device, instruction)
                : 1;
    return cycles;
}

/* A focus may leave out the leading folders of the file. */
static bool is_on_line(const SourceLine *source, const SourceLine *focus) {
    if (!source->file || source->line != focus->line)
        return false;
    size_t length = strlen(source->file), tail = strlen(focus->file);
    return tail <= length && !strcmp(source->file + length - tail, focus->file);
}

static bool *find_focused_sites(const Launch *launch) {
    bool *focused = allocate(launch->program->access_sites, sizeof *focused);
    EACH(instruction, launch->program->code)
        for (size_t i = 0; i < launch->focus_count && accesses_memory(instruction); i++)
            focused[instruction->memory.site] |=
                is_on_line(&instruction->source, &launch->focus[i]);
    return focused;
}

static const Problem *first_failure(const LaunchResult *result) {
    EACH(problem, result->problems)
        if (problem->kind >= PROBLEM_ILLEGAL_ADDRESS)
            return problem;
    return NULL;
}

static void finish(Run *run) {
    LaunchResult *result = run->result;
    ProblemKind halted_by = (ProblemKind)atomic_load(&run->halted_by);
    if (halted_by && !first_failure(result))
        note_where_threads_are(run, halted_by);
    result->failure = first_failure(result);
    result->abandoned = atomic_load(&run->abandoned);
    EACH(seat, run->seats) {
        result->warp_instructions += (*seat)->instructions;
        if ((*seat)->longest_cycles > result->longest_warp_cycles)
            result->longest_warp_cycles = (*seat)->longest_cycles;
        seat_free(*seat);
    }
    if ((run->output && fclose(run->output)) || (run->assertions && fclose(run->assertions)))
        fatal("out of memory for a kernel's output");
    free(run->seats.items);
    free(run->vacant.items);
    free(run->parked.items);
    free(run->block_cycles);
    free(run->focused);
    pthread_mutex_destroy(&run->seats_lock);
}

void launch_run(Machine *machine, const Launch *launch, LaunchResult *result) {
    *result = (LaunchResult){0};
    Run run = {machine,
               launch,
               launch->program,
               result,
               .blocks = dim3_volume(launch->grid),
               .shared_bytes = shared_bytes(launch),
               .stack_bytes = stack_bytes(launch),
               .seats_lock = PTHREAD_MUTEX_INITIALIZER};
    run.resident_limit = resident_limit(&run);
    run.block_cycles = launch->program->uses_clock ? find_block_cycles(&run) : NULL;
    run.focused = launch->focus_count ? find_focused_sites(launch) : NULL;

    /* The host program may have set another rounding, or have subnormal numbers flushed. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    if (launch->seed)
        run_interleaved(&run);
    else
        run_in_order(&run);
    fesetenv(&callers);
    finish(&run);
}

void launch_result_free(LaunchResult *result) {
    free(result->problems.items);
    free(result->output);
    free(result->assertions);
    *result = (LaunchResult){0};
}
