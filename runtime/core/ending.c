#include "runtime/core/ending.h"

#include "runtime/core/monitor.h"
#include "runtime/kernels/output.h"
#include "runtime/memory/allocations.h"
#include "runtime/memory/residency.h"
#include "runtime/queue/queue.h"
#include "sim/record/host_lines.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    SIGNALLED = 128,       /* a shell adds this to the number of a fatal signal */
    PATIENCE_SECONDS = 20, /* for a record that is written from a wrecked process */
};

static pid_t process;

static int finish(int program_status) {
    signal(SIGPIPE, SIG_IGN); /* the reader of standard output may have gone */
    monitor_hide_progress();
    errors_report_ignored();
    residency_report_all();
    return record_finish(runtime.record, program_status);
}

/* Other threads may hold the locks of streams, so only standard output is flushed. */
static _Noreturn void leave(int status) {
    if (ftrylockfile(stdout) == 0)
        fflush(stdout);
    _exit(status);
}

void stop_run(void) {
    int signal_number = monitor_signal();
    if (signal_number)
        end_by_signal(signal_number);
    leave(finish(0));
}

void cannot_run(const char *reason, ...) {
    Error error;
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(error.text, sizeof error.text, reason, arguments);
    va_end(arguments);

    HostLines *lines = host_lines_create();
    SourceLine source = host_lines_find(lines, call_site());
    fflush(stdout);
    finish(EXIT_CANNOT_RUN);
    if (source.line)
        fprintf(stderr, "cusim: %s:%u: %s\n", source.file, source.line, error.text);
    else
        fprintf(stderr, "cusim: %s\n", error.text);
    leave(EXIT_CANNOT_RUN);
}

void end_by_signal(int signal_number) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, signal_number);
    sigaddset(&signals, SIGALRM);
    signal(SIGALRM, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    alarm(PATIENCE_SECONDS);
    if (getpid() == process)
        finish(SIGNALLED + signal_number);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
    _exit(SIGNALLED + signal_number);
}

/* Registered before the program's own code runs, so its destructors have freed what they will. */
static void at_exit(int status, void *unused) {
    (void)unused;
    if (getpid() != process)
        return;
    API_ENTER("exit", NULL);
    if (!current_call.in_callback && current_call.depth == 1)
        queue_finish();
    /* A program that gives up is not expected to tidy up. */
    bool gave_up = status != 0 || runtime.sticky;
    output_report_unawaited(gave_up);
    if (!gave_up && runtime.options.check_bounds)
        allocations_report_leaks();
    int verdict = finish(status);
    if (verdict != status) {
        fflush(NULL);
        _exit(verdict);
    }
}

static const void *faulting_instruction(const ucontext_t *context) {
#if defined(__x86_64__)
    return (const void *)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return (const void *)context->uc_mcontext.pc;
#else
    (void)context;
    return NULL;
#endif
}

static void on_fault(int signal_number, siginfo_t *info, void *context) {
    if (signal_number == SIGSEGV && info->si_code > 0 && getpid() == process) {
        const char *instruction = faulting_instruction(context);
        alarm(PATIENCE_SECONDS);
        allocations_explain_fault((uintptr_t)info->si_addr,
                                  instruction ? host_call_site(instruction + 1) : NULL);
    }
    end_by_signal(signal_number);
}

static void on_request_to_stop(int signal_number, siginfo_t *info, void *context) {
    (void)info;
    (void)context;
    if (getpid() == process)
        monitor_interrupt(signal_number);
    else
        raise(signal_number);
}

/* Each handler runs once, so a second Ctrl-C ends the process at once. */
static void handle(int signal_number, void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction before, action = {.sa_sigaction = handler};
    action.sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_RESETHAND);
    if (sigaction(signal_number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(signal_number, &action, NULL);
}

void ending_prepare(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPIPE};
    static const int requests[] = {SIGINT, SIGTERM, SIGHUP, SIGXCPU};
    static char spare_stack[256 * 1024]; /* for when the program's own has overflowed */

    process = getpid();
    on_exit(at_exit, NULL);
    monitor_start();
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        handle(faults[i], on_fault);
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        handle(requests[i], on_request_to_stop);
}
