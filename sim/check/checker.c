#include "sim/check/checker.h"

#include "sim/base/key_table.h"
#include "sim/check/detector.h"
#include "sim/check/filter/filter.h"

#include <stdlib.h>

/* What is known of a program from launch to launch. */
typedef struct KnownKernel {
    KernelAnalysis analysis;
    bool unpredictable; /* it has written where its arguments did not foretell */
} KnownKernel;

struct Checker {
    Machine *machine;
    KeyTable kernel_numbers;
    VECTOR(KnownKernel *) kernels;
    RaceFilter *filter;
    uint64_t last_swept; /* no heap block up to this serial number is live */

    KnownKernel *kernel;
    Watch watch;
    Detector *detector; /* during its attempt, else null */
    Verdict verdict;
};

Checker *checker_create(Machine *machine, Journal *journal) {
    Checker *checker = allocate(1, sizeof *checker);
    checker->machine = machine;
    checker->watch.journal = journal;
    checker->filter = filter_create(&checker->watch);
    return checker;
}

void checker_destroy(Checker *checker) {
    EACH(kernel, checker->kernels) {
        analysis_free(&(*kernel)->analysis);
        free(*kernel);
    }
    free((void *)checker->kernels.items);
    table_free(&checker->kernel_numbers);
    filter_destroy(checker->filter);
    free((void *)checker->watch.targets.allocations.items);
    table_free(&checker->watch.disputed);
    verdict_clear(&checker->verdict);
    free(checker);
}

static KnownKernel *known_kernel(Checker *checker, const Program *program) {
    uint32_t number = table_number(&checker->kernel_numbers, (uintptr_t)program);
    if (number == checker->kernels.count) {
        KnownKernel *kernel = allocate(1, sizeof *kernel);
        analysis_init(&kernel->analysis, program);
        PUSH(checker->kernels, kernel);
    }
    return checker->kernels.items[number];
}

bool checker_can_undo(Checker *checker, const Program *program) {
    return !known_kernel(checker, program)->analysis.may_talk_to_host &&
           !(program->uses_heap && memory_used(checker->machine->memory, MEMORY_HEAP));
}

/* A kernel that uses the heap is undone only if the heap was empty. */
void checker_undo(Checker *checker) {
    Memory *memory = checker->machine->memory;
    journal_undo(checker->watch.journal);
    while (checker->watch.analysis->program->uses_heap && memory_used(memory, MEMORY_HEAP)) {
        Allocation *allocation = memory_by_serial(memory, ++checker->last_swept);
        if (allocation->kind == MEMORY_HEAP && !allocation->freed)
            memory_free(memory, allocation);
    }
}

void checker_begin(Checker *checker, const Launch *launch, bool once) {
    Watch *watch = &checker->watch;
    once |= launch->program->uses_heap || !checker_can_undo(checker, launch->program);
    checker->kernel = known_kernel(checker, launch->program);
    watch->final = once;
    watch->stage = once || launch->program->uses_grid_barrier ? STAGE_DETECT : STAGE_FILTER;
    table_clear(&watch->disputed);
    watch->analysis = &checker->kernel->analysis;
    watch->targets.all = once || checker->kernel->unpredictable;
    targets_predict(&watch->targets, watch->analysis, launch, checker->machine->memory);
}

Observer checker_attempt(Checker *checker, unsigned *jobs) {
    verdict_clear(&checker->verdict);
    atomic_store(&checker->watch.surprised, false);
    checker->watch.outgrown = false;
    Stage stage = checker->watch.stage;
    if (stage != STAGE_FILTER)
        *jobs = 1;
    if (stage == STAGE_FILTER || stage == STAGE_MAP)
        return filter_begin(checker->filter);
    checker->detector =
        detector_create(&checker->watch, &checker->verdict, checker->machine->device->lockstep);
    return detector_observer(checker->detector);
}

static bool was_interrupted(const LaunchResult *result) {
    return !result->abandoned && result->failure && result->failure->kind == PROBLEM_INTERRUPTED;
}

static bool settles_the_launch(const Checker *checker) {
    Stage stage = checker->watch.stage;
    if (stage == STAGE_FILTER || stage == STAGE_MAP)
        return filter_passed(checker->filter);
    return !checker->watch.outgrown;
}

bool checker_retry(Checker *checker, const LaunchResult *result) {
    if (checker->detector) {
        detector_destroy(checker->detector);
        checker->detector = NULL;
        verdict_drop_early_reads(&checker->verdict);
    }
    if (atomic_load(&checker->watch.surprised))
        checker->kernel->unpredictable = checker->watch.targets.all = true;
    else if (settles_the_launch(checker) || was_interrupted(result))
        return false;
    else
        checker->watch.stage++;
    checker_undo(checker);
    journal_clear(checker->watch.journal);
    return true;
}

const Verdict *checker_verdict(const Checker *checker) {
    return &checker->verdict;
}
