#include "sim/base/base.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static FatalHook *_Atomic fatal_hook;

void on_fatal(FatalHook *hook) {
    fatal_hook = hook;
}

void fatal(const char *format, ...) {
    char reason[4096]; /* there may be no memory to allocate */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    FatalHook *hook = atomic_exchange(&fatal_hook, NULL);
    if (!hook || !hook(reason))
        fprintf(stderr, "cusim: %s\n", reason);
    fflush(NULL);
    _Exit(EXIT_CANNOT_RUN); /* exit handlers would re-enter whatever just failed */
}

void die_by_signal(int signal_number) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, signal_number);
    signal(signal_number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    raise(signal_number);
    _Exit(EXIT_SIGNALLED + signal_number);
}

static void *require(void *memory) {
    if (!memory)
        fatal("out of memory");
    return memory;
}

void *allocate(size_t count, size_t size) {
    return require(calloc(count ? count : 1, size ? size : 1));
}

void *allocate_aligned(size_t size) {
    size = round_up(size ? size : 1, CACHE_LINE);
    return memset(require(aligned_alloc(CACHE_LINE, size)), 0, size);
}

void *reallocate(void *memory, size_t count, size_t size) {
    return require(reallocarray(memory, count ? count : 1, size));
}

char *copy_text(const char *text) {
    return require(strdup(text));
}

char *format_text(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return require(length < 0 ? NULL : text);
}

void *vector_grow(void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 8;
    return reallocate(items, *capacity, size);
}

double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool fail(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}
