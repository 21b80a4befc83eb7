#include "runtime/core/monitor.h"

#include "runtime/core/runtime.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define QUIET_SECONDS 2.0 /* a launch shorter than this gets no progress bar */

enum { TICK_NANOSECONDS = 100 * 1000 * 1000, BAR_CELLS = 24, NAME_COLUMNS = 28 };

static struct {
    pthread_mutex_t lock;
    sem_t wake;
    atomic_int signal_number;
    LaunchControl control;

    const char *kernel; /* that is running, or null */
    uint64_t blocks;
    double began;
    atomic_bool bar_shown;
} monitor = {.lock = PTHREAD_MUTEX_INITIALIZER};

void monitor_hide_progress(void) {
    if (atomic_exchange(&monitor.bar_shown, false))
        dprintf(STDERR_FILENO, "\r\033[K");
}

static void show_progress(double seconds) {
    uint64_t started = atomic_load(&monitor.control.blocks_started);
    double done = started ? (double)(started - 1) / (double)monitor.blocks : 0;
    char bar[BAR_CELLS + 1] = "";
    for (int cell = 0; cell < BAR_CELLS; cell++)
        bar[cell] = cell + 1 <= done * BAR_CELLS ? '#' : '.';
    char *name = readable_name(monitor.kernel);
    atomic_store(&monitor.bar_shown, true);
    dprintf(STDERR_FILENO, "\rcusim: %.*s [%s] %3.0f%% %.0f s\033[K", NAME_COLUMNS, name, bar,
            100 * (done < 1 ? done : 1), seconds);
    free(name);
}

static void report_stop_in_host_code(void) {
    char *message = monitor_signal()
                        ? copy_text("the program is interrupted while no kernel runs")
                        : format_text("the time limit of %g s runs out while no kernel runs",
                                      runtime.options.timeout);
    record_finding(runtime.record,
                   &(Finding){.kind = FINDING_STOPPED, .message = message, .count = 1});
    free(message);
}

/* A running launch stops by itself, says where its warps are, and ends the run. */
static void try_to_stop(void) {
    atomic_store(&monitor.control.interrupt, true);
    pthread_mutex_lock(&runtime.lock);
    pthread_mutex_lock(&monitor.lock);
    if (!monitor.kernel) {
        report_stop_in_host_code();
        stop_run();
    }
    pthread_mutex_unlock(&monitor.lock);
    pthread_mutex_unlock(&runtime.lock);
}

static void sleep_a_tick(void) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += TICK_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    sem_timedwait(&monitor.wake, &until);
}

static void *watch(void *unused) {
    const char *terminal = getenv("TERM");
    bool draws = isatty(STDERR_FILENO) && !runtime.options.quiet &&
                 !(terminal && strcmp(terminal, "dumb") == 0);
    double began = wall_seconds(), limit = runtime.options.timeout;
    for (;;) {
        sleep_a_tick();
        double now = wall_seconds();
        if (monitor_signal() || (limit > 0 && now - began >= limit))
            try_to_stop();
        pthread_mutex_lock(&monitor.lock);
        if (draws && monitor.kernel && now - monitor.began >= QUIET_SECONDS)
            show_progress(now - monitor.began);
        pthread_mutex_unlock(&monitor.lock);
    }
    return unused;
}

void monitor_start(void) {
    sem_init(&monitor.wake, 0, 0);
    runtime_spawn(watch);
}

LaunchControl *monitor_begin_launch(const char *kernel, uint64_t blocks) {
    pthread_mutex_lock(&monitor.lock);
    monitor.kernel = kernel;
    monitor.blocks = blocks;
    monitor.began = wall_seconds();
    atomic_store(&monitor.control.blocks_started, 0);
    pthread_mutex_unlock(&monitor.lock);
    return &monitor.control;
}

void monitor_end_launch(void) {
    pthread_mutex_lock(&monitor.lock);
    monitor.kernel = NULL;
    monitor_hide_progress();
    pthread_mutex_unlock(&monitor.lock);
}

void monitor_interrupt(int signal_number) {
    atomic_store(&monitor.signal_number, signal_number);
    sem_post(&monitor.wake);
}

int monitor_signal(void) {
    return atomic_load(&monitor.signal_number);
}
