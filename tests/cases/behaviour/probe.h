// Asks the API one question at a time, and prints each answer on a line.
//
// A new question may crash the host or fault the GPU. With -DISOLATE the program runs in a child,
// which starts again without a question that did; its line then says so.
#pragma once

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct Progress {
    int answered, current;
    bool fatal[1 << 14];
};

static Progress *progress;
static int asked;
static bool settles = true; // whether each question is followed by a wait
static char remarks[4096];

// Adds to the line of the current question.
static void note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remarks + strlen(remarks), sizeof remarks - strlen(remarks), format, arguments);
    va_end(arguments);
}

static void describe(cudaError_t status) {
    const char *name = cudaGetErrorName(status);
    printf("%s", status ? name + strlen("cudaError") : "ok");
    cudaError_t last = cudaGetLastError();
    if (last != status)
        printf(" (last error %d)", last);
}

static void describe(int status) {
    printf("%d", status);
}

static bool begin_question(const char *text) {
    int number = progress->current = asked++;
    remarks[0] = 0;
    if (progress->fatal[number])
        return false;
    if (number >= progress->answered)
        printf("%s -> ", text);
    fflush(stdout);
    return true;
}

template <class Status> void end_question(Status status) {
    if (progress->current >= progress->answered) {
        describe(status);
        printf("%s\n", remarks);
        fflush(stdout);
        progress->answered = progress->current + 1;
    }
    if (settles && cudaDeviceSynchronize() / 100 == 7)
        _exit(7);
    cudaGetLastError();
}

#define ASK_AS(text, ...) (begin_question(text) ? end_question((__VA_ARGS__)) : (void)0)
#define ASK(...) ASK_AS(#__VA_ARGS__, __VA_ARGS__)

// Shows a number too, as it is after the call.
#define GET(value, ...)                                                                            \
    do {                                                                                           \
        if (begin_question(#__VA_ARGS__)) {                                                        \
            auto status_ = (__VA_ARGS__);                                                          \
            note(", %s is %lld", #value, (long long)(value));                                      \
            end_question(status_);                                                                 \
        }                                                                                          \
    } while (0)

static const char *text(const char *format, ...) {
    static char buffer[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer, sizeof buffer, format, arguments);
    va_end(arguments);
    return buffer;
}

static void questions();

int main() {
    progress = (Progress *)mmap(nullptr, sizeof *progress, PROT_READ | PROT_WRITE,
                                MAP_SHARED | MAP_ANONYMOUS, -1, 0);
#ifdef ISOLATE
    for (int status; fork();) {
        wait(&status);
        if (!status || progress->fatal[progress->current] ||
            progress->current + 1 < progress->answered)
            return status != 0;
        progress->fatal[progress->current] = true;
        progress->answered = progress->current + 1;
        printf(WIFSIGNALED(status) ? "CRASHES\n" : "FAULTS\n");
        fflush(stdout);
    }
#endif
    questions();
    cudaDeviceReset();
    return 0;
}
