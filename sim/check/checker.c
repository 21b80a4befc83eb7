#include "sim/check/checker.h"

#include "sim/check/detector.h"
#include "sim/check/screen.h"
#include "sim/check/table.h"

#include <stdlib.h>

/* What is known of a program from launch to launch. */
typedef struct Dossier {
    Survey survey;
    bool unpredictable; /* it has written where its arguments did not foretell */
} Dossier;

struct Checker {
    Machine *machine;
    Table dossier_numbers;
    VECTOR(Dossier *) dossiers;
    Screen *screen;

    Dossier *dossier;
    Watch watch;
    bool exact;
    Detector *detector; /* during an exact attempt */
    Verdict verdict;
};

Checker *checker_create(Machine *machine, Journal *journal) {
    Checker *checker = allocate(1, sizeof *checker);
    checker->machine = machine;
    checker->watch.journal = journal;
    checker->screen = screen_create(&checker->watch);
    return checker;
}

void checker_destroy(Checker *checker) {
    EACH(dossier, checker->dossiers) {
        survey_free(&(*dossier)->survey);
        free(*dossier);
    }
    free((void *)checker->dossiers.items);
    table_free(&checker->dossier_numbers);
    screen_destroy(checker->screen);
    free((void *)checker->watch.targets.allocations.items);
    verdict_clear(&checker->verdict);
    free(checker);
}

static Dossier *dossier_of(Checker *checker, const Program *program) {
    uint32_t number = table_number(&checker->dossier_numbers, (uintptr_t)program);
    if (number == checker->dossiers.count) {
        Dossier *dossier = allocate(1, sizeof *dossier);
        survey_init(&dossier->survey, program);
        PUSH(checker->dossiers, dossier);
    }
    return checker->dossiers.items[number];
}

bool checker_can_undo(Checker *checker, const Program *program) {
    return !program->uses_heap && !dossier_of(checker, program)->survey.may_talk_to_host;
}

void checker_begin(Checker *checker, const Launch *launch, bool once) {
    Watch *watch = &checker->watch;
    once |= !checker_can_undo(checker, launch->program);
    checker->dossier = dossier_of(checker, launch->program);
    checker->exact = once || launch->program->uses_grid_barrier;
    watch->survey = &checker->dossier->survey;
    watch->targets.all = once || checker->dossier->unpredictable;
    targets_predict(&watch->targets, watch->survey, launch, checker->machine->memory);
}

Observer checker_attempt(Checker *checker, unsigned *jobs) {
    verdict_clear(&checker->verdict);
    atomic_store(&checker->watch.surprised, false);
    if (!checker->exact)
        return screen_begin(checker->screen);
    *jobs = 1;
    checker->detector =
        detector_create(&checker->watch, &checker->verdict, checker->machine->device->lockstep);
    return detector_observer(checker->detector);
}

static bool was_interrupted(const LaunchResult *result) {
    return !result->abandoned && result->failure && result->failure->kind == PROBLEM_INTERRUPTED;
}

bool checker_retry(Checker *checker, const LaunchResult *result) {
    if (checker->exact) {
        detector_destroy(checker->detector);
        verdict_drop_early_reads(&checker->verdict);
    }
    if (atomic_load(&checker->watch.surprised))
        checker->dossier->unpredictable = checker->watch.targets.all = true;
    else if (checker->exact || screen_passed(checker->screen) || was_interrupted(result))
        return false;
    else
        checker->exact = true;
    journal_undo(checker->watch.journal);
    journal_clear(checker->watch.journal);
    return true;
}

const Verdict *checker_verdict(const Checker *checker) {
    return &checker->verdict;
}
