/*
 * Seeded random kernels, with nested branches, loops, early exits and a private array, against the
 * same statements run thread by thread. This tests the passes of sim/ptx and the engine together.
 */
#include "sim/base/random.h"
#include "sim/fast/vector/kit.h"
#include "tests/unit/rig.h"

#include <stdio.h>
#include <stdlib.h>

/* %r0 to %r5 hold values, %r6 is scratch, and each depth of loop counts in one from %r8 on. */
enum { VALUES = 6, DEPTH = 4, SLOTS = 8, BLOCKS = 2, THREADS = 290, KERNELS = 150, BATCHES = 8 };

typedef enum Kind {
    ADD,
    MULTIPLY,
    XOR,
    COPY,
    SET,
    LOAD,
    STORE,
    IF,
    LOOP,
    BREAK,
    CONTINUE,
    EXIT
} Kind;

typedef struct Step {
    Kind kind;
    unsigned to, a, b, constant;
    struct Step *inner, *other, *next;
} Step;

static VECTOR(Step *) steps;

static Step *random_steps(Random *random, unsigned depth, bool in_loop) {
    if (random_below(random, depth ? 4 : 14) == 0)
        return NULL;
    Step *step = allocate(1, sizeof *step);
    PUSH(steps, step);
    step->kind = (Kind)random_below(random, depth == DEPTH ? IF : in_loop ? EXIT + 1 : BREAK);
    step->to = (unsigned)random_below(random, VALUES);
    step->a = (unsigned)random_below(random, VALUES);
    step->b = (unsigned)random_below(random, VALUES);
    step->constant = (unsigned)random_below(random, 8);
    if (step->kind == IF || step->kind == LOOP)
        step->inner = random_steps(random, depth + 1, in_loop || step->kind == LOOP);
    if (step->kind == IF)
        step->other = random_steps(random, depth + 1, in_loop);
    step->next = random_steps(random, depth, in_loop);
    return step;
}

static void write_steps(FILE *ptx, const Step *step, unsigned depth, const Step *loop);

static void write_loop(FILE *ptx, const Step *step, unsigned depth) {
    const void *name = step;
    fprintf(ptx, "and.b32 %%r%u, %%r%u, 3; head%p: setp.eq.u32 %%p0, %%r%u, 0; @%%p0 bra end%p;",
            8 + depth, step->a, name, 8 + depth, name);
    fprintf(ptx, "sub.u32 %%r%u, %%r%u, 1;", 8 + depth, 8 + depth);
    write_steps(ptx, step->inner, depth + 1, step);
    fprintf(ptx, "bra head%p; end%p:\n", name, name);
}

static void write_conditional(FILE *ptx, const Step *step, unsigned depth, const Step *loop) {
    const void *name = step;
    fprintf(ptx, "and.b32 %%r6, %%r%u, 7; setp.lt.u32 %%p0, %%r6, %u;", step->a, step->constant);
    if (step->kind == EXIT) {
        fputs("@%p0 bra finish;\n", ptx);
    } else if (step->kind != IF) {
        fprintf(ptx, "@%%p0 bra %s%p;\n", step->kind == BREAK ? "end" : "head", (const void *)loop);
    } else {
        fprintf(ptx, "@!%%p0 bra else%p;", name);
        write_steps(ptx, step->inner, depth + 1, loop);
        fprintf(ptx, "bra end%p; else%p:", name, name);
        write_steps(ptx, step->other, depth + 1, loop);
        fprintf(ptx, "end%p:\n", name);
    }
}

static void write_steps(FILE *ptx, const Step *step, unsigned depth, const Step *loop) {
    static const char *const names[] = {
        [ADD] = "add.u32", [MULTIPLY] = "mul.lo.u32", [XOR] = "xor.b32"};
    for (; step; step = step->next) {
        if (step->kind == LOAD || step->kind == STORE)
            fprintf(ptx,
                    "and.b32 %%r6, %%r%u, 7; mul.wide.u32 %%d1, %%r6, 4; add.u64 %%d2, %%d0, %%d1;",
                    step->a);
        if (step->kind <= XOR)
            fprintf(ptx, "%s %%r%u, %%r%u, %%r%u;\n", names[step->kind], step->to, step->a,
                    step->b);
        else if (step->kind == COPY)
            fprintf(ptx, "mov.u32 %%r%u, %%r%u;\n", step->to, step->a);
        else if (step->kind == SET)
            fprintf(ptx, "mov.u32 %%r%u, %u;\n", step->to, step->constant);
        else if (step->kind == LOAD)
            fprintf(ptx, "ld.u32 %%r%u, [%%d2];\n", step->to);
        else if (step->kind == STORE)
            fprintf(ptx, "st.u32 [%%d2], %%r%u;\n", step->b);
        else if (step->kind == LOOP)
            write_loop(ptx, step, depth);
        else
            write_conditional(ptx, step, depth, loop);
    }
}

/* The private array is in local, global or shared memory. Free the text. */
static char *kernel_text(const Step *body, unsigned space) {
    static const char *const arrays[] = {
        ".local .align 4 .b8 own[32]; cvta.local.u64 %d0, own;",
        "mad.wide.u32 %d0, %i, 32, %buffer; add.u64 %d0, %d0, 4096;",
        ".shared .align 4 .b8 all[9280]; mad.wide.u32 %d3, %t, 32, all; cvta.shared.u64 %d0, %d3;"};
    char *text = NULL;
    size_t size = 0;
    FILE *ptx = open_memstream(&text, &size);
    fprintf(ptx, "%s mov.u32 %%r0, %%t; shr.u32 %%r1, %%t, 5; mov.u32 %%r2, %%ctaid.x;",
            arrays[space]);
    fputs("mov.u32 %r3, 3; mov.u32 %r4, 6; mov.u32 %r5, 1;\n", ptx);
    write_steps(ptx, body, 0, NULL);
    fputs("finish: mov.u32 %r6, 0;", ptx);
    for (unsigned value = 0; value < VALUES; value++)
        fprintf(ptx, "mad.lo.u32 %%r6, %%r6, 1000003, %%r%u;", value);
    fputs("st.global.u32 [%mine], %r6;", ptx);
    fclose(ptx);
    return text;
}

typedef struct Thread {
    uint32_t value[VALUES], slot[SLOTS];
} Thread;

/* Returns BREAK, CONTINUE or EXIT if it met one, else IF. */
static Kind interpret(const Step *step, Thread *thread) {
    for (Kind leaving = IF; step; step = step->next) {
        uint32_t a = thread->value[step->a], b = thread->value[step->b];
        uint32_t results[] = {a + b, a * b, a ^ b, a, step->constant, thread->slot[a % SLOTS]};
        bool holds = a % 8 < step->constant;
        if (step->kind <= LOAD)
            thread->value[step->to] = results[step->kind];
        else if (step->kind == STORE)
            thread->slot[a % SLOTS] = b;
        else if (step->kind == IF)
            leaving = interpret(holds ? step->inner : step->other, thread);
        else if (step->kind != LOOP && holds)
            leaving = step->kind;
        for (uint32_t laps = step->kind == LOOP ? a % 4 : 0; laps; laps--) {
            Kind met = interpret(step->inner, thread);
            if (met == EXIT)
                return EXIT;
            if (met == BREAK)
                break;
        }
        if (leaving != IF)
            return leaving;
    }
    return IF;
}

static uint32_t expected_hash(const Step *body, uint32_t block, uint32_t t) {
    Thread thread = {{t, t / 32, block, 3, 6, 1}, {0}};
    interpret(body, &thread);
    uint32_t hash = 0;
    for (unsigned value = 0; value < VALUES; value++)
        hash = hash * 1000003 + thread.value[value];
    return hash;
}

static void try_kernel(uint64_t number) {
    const Step *body = random_steps(&(Random){scramble(number)}, 0, false);
    char *text = kernel_text(body, (unsigned)(number % 3));
    Rig rig;
    rig_open(&rig, "", text);
    rig.launch.seed = number % 4 == 3 ? number : 0;
    rig_run(&rig, BLOCKS, THREADS);
    ck_assert_uint_eq(rig.result.problems.count, 0);
    for (uint32_t i = 0; i < BLOCKS * THREADS; i++)
        if (rig.words[i] != expected_hash(body, i / THREADS, i % THREADS))
            ck_abort_msg("kernel %u is wrong in thread %u", (unsigned)number, i);
    rig_close(&rig);
    free(text);
    while (steps.count)
        free(steps.items[--steps.count]);
}

START_TEST(gangs_compute_what_threads_would) {
    static const char *const sets[] = {"portable", "avx2", "avx512"};
    VectorSet set = (VectorSet)(_i % VECTOR_SETS);
    setenv(VECTOR_VARIABLE, vector_kit(set) ? sets[set] : "", true);
    for (uint64_t kernel = 0; kernel < KERNELS; kernel++)
        try_kernel((uint64_t)_i * KERNELS + kernel);
    unsetenv(VECTOR_VARIABLE);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("random kernels");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, gangs_compute_what_threads_would, 0, BATCHES);
    suite_add_tcase(suite, tests);
    return suite;
}
