#include "sim/record/host_lines.h"

#include "config.h"
#include "sim/record/record.h"
#include "sim/record/sources.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>
#include <uthash.h>

#ifndef CUSIM_SYMBOLIZER
#define CUSIM_SYMBOLIZER "llvm-symbolizer"
#endif

enum { MAX_FRAMES = 32 }; /* Thrust reaches the runtime some twenty calls below the user's */

typedef struct Frames {
    const void *addresses[MAX_FRAMES]; /* innermost first, up to the first null */
} Frames;

/* Call sites last as long as the process: there are no more than its code has paths. */
typedef struct CallSite {
    Frames frames;
    const void *self;
    UT_hash_handle by_frames, by_self;
} CallSite;

static CallSite *sites_by_frames, *sites_by_self;
static pthread_mutex_t sites_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

typedef struct Unwinding {
    const void *first;
    Frames frames;
    size_t count;
} Unwinding;

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *data) {
    Unwinding *unwinding = data;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    address += interrupted != 0;
    if (unwinding->count || address == (uintptr_t)unwinding->first)
        unwinding->frames.addresses[unwinding->count++] = (const void *)address;
    return unwinding->count == MAX_FRAMES ? _URC_END_OF_STACK : _URC_NO_REASON;
}

const void *host_call_site(const void *return_address) {
    Unwinding unwinding = {.first = return_address};
    _Unwind_Backtrace(note_frame, &unwinding);
    if (unwinding.count < 2)
        return return_address;
    size_t size = unwinding.count * sizeof(void *);
    CallSite *site = NULL;
    pthread_mutex_lock(&sites_lock);
    HASH_FIND(by_frames, sites_by_frames, &unwinding.frames, size, site);
    if (!site) {
        site = allocate(1, sizeof *site);
        site->frames = unwinding.frames;
        site->self = site;
        HASH_ADD(by_frames, sites_by_frames, frames, size, site);
        HASH_ADD(by_self, sites_by_self, self, sizeof site->self, site);
    }
    pthread_mutex_unlock(&sites_lock);
    return site;
}

static Frames frames_of(const void *address) {
    CallSite *site = NULL;
    pthread_mutex_lock(&sites_lock);
    HASH_FIND(by_self, sites_by_self, &address, sizeof address, site);
    pthread_mutex_unlock(&sites_lock);
    return site ? site->frames : (Frames){{address}};
}

typedef enum Depth { INNERMOST, OUTSIDE_HEADERS, DEPTHS } Depth;

typedef struct Frame {
    const void *address;
    const struct link_map *module; /* null once there is nothing more to ask about it */
    char *files[DEPTHS];           /* of the user's lines among the calls inlined here */
    uint32_t lines[DEPTHS];
    UT_hash_handle hh;
} Frame;

struct HostLines {
    Frame *frames;
    char *problem;
};

HostLines *host_lines_create(void) {
    return allocate(1, sizeof(HostLines));
}

void host_lines_destroy(HostLines *lines) {
    Frame *frame = lines->frames;
    HASH_CLEAR(hh, lines->frames);
    while (frame) {
        Frame *next = frame->hh.next;
        free(frame->files[INNERMOST]);
        free(frame->files[OUTSIDE_HEADERS]);
        free(frame);
        frame = next;
    }
    free(lines->problem);
    free(lines);
}

const char *host_lines_problem(const HostLines *lines) {
    return lines->problem;
}

static const struct link_map *users_module_at(const void *address) {
    Dl_info info;
    struct link_map *module = NULL;
    if (!dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) || !module)
        return NULL;
    bool ours = strstr(module->l_name, "/libcusim.") || strstr(module->l_name, "/libcudart.");
    return ours || !is_users_file(module->l_name) ? NULL : module;
}

static Frame *frame_at(HostLines *lines, const void *address) {
    Frame *frame = NULL;
    HASH_FIND_PTR(lines->frames, &address, frame);
    if (!frame) {
        frame = allocate(1, sizeof *frame);
        frame->address = address;
        frame->module = users_module_at(address);
        HASH_ADD_PTR(lines->frames, address, frame);
    }
    return frame;
}

void host_lines_want(HostLines *lines, const void *address) {
    Frames frames = frames_of(address);
    for (size_t i = 0; i < MAX_FRAMES && frames.addresses[i]; i++)
        frame_at(lines, frames.addresses[i]);
}

/* Returns 0 or an error number. Both files are in memory, so neither side waits for the other. */
static int run_symbolizer(const struct link_map *module, int questions, int answers) {
    char *object = module->l_name[0] ? format_text("--obj=%s", module->l_name)
                                     : format_text("--obj=/proc/%d/exe", (int)getpid());
    char *arguments[] = {CUSIM_SYMBOLIZER, object, "--functions=none", "--inlines", NULL};
    /* The rest of the environment could change its output, or send it to a debuginfod server. */
    const char *libraries = getenv("LD_LIBRARY_PATH");
    char *environment[] = {libraries ? format_text("LD_LIBRARY_PATH=%s", libraries) : NULL, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, questions, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, answers, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int status = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environment);
    while (status == 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    posix_spawn_file_actions_destroy(&actions);
    free(environment[0]);
    free(object);
    return status;
}

static bool is_header(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (dot[1] == 'h' || strcmp(dot, ".cuh") == 0);
}

/* An answer is "FILE:LINE:COLUMN" for each inlined call, innermost first, then an empty line. */
static void read_answer(Frame *frame, FILE *answers) {
    char *text = NULL;
    size_t capacity = 0;
    while (getline(&text, &capacity, answers) > 1) {
        char *column = strrchr(text, ':');
        char *line = column ? memrchr(text, ':', (size_t)(column - text)) : NULL;
        if (!line)
            continue;
        *line = 0;
        uint32_t number = (uint32_t)strtoul(line + 1, NULL, 10);
        for (Depth depth = 0; depth < DEPTHS && number && is_users_file(text); depth++) {
            if (frame->lines[depth] || (depth == OUTSIDE_HEADERS && is_header(text)))
                continue;
            frame->files[depth] = copy_text(text);
            frame->lines[depth] = number;
        }
    }
    free(text);
}

static FILE *scratch_file(void) {
    return fdopen(memfd_create("cusim", MFD_CLOEXEC), "w+");
}

/* Looks up every wanted frame of the module. */
static void symbolize(HostLines *lines, const struct link_map *module) {
    FILE *questions = scratch_file(), *answers = scratch_file();
    int status = questions && answers ? 0 : EMFILE;
    if (status == 0) {
        /* The call lies just before the address to which it returns. */
        for (Frame *frame = lines->frames; frame; frame = frame->hh.next)
            if (frame->module == module)
                fprintf(questions, "0x%zx\n", (uintptr_t)frame->address - 1 - module->l_addr);
        rewind(questions);
        status = run_symbolizer(module, fileno(questions), fileno(answers));
        rewind(answers);
    }
    if (status && !lines->problem)
        lines->problem = format_text("Lines of host code are missing: cannot run %s: %s.",
                                     CUSIM_SYMBOLIZER, strerror(status));
    for (Frame *frame = lines->frames; frame; frame = frame->hh.next) {
        if (frame->module != module)
            continue;
        if (status == 0)
            read_answer(frame, answers);
        frame->module = NULL;
    }
    if (questions)
        fclose(questions);
    if (answers)
        fclose(answers);
}

static SourceLine line_at(HostLines *lines, const void *address, Depth depth) {
    Frames frames = frames_of(address);
    for (size_t i = 0; i < MAX_FRAMES && frames.addresses[i]; i++) {
        Frame *frame = frame_at(lines, frames.addresses[i]);
        if (frame->module)
            symbolize(lines, frame->module);
        if (frame->lines[depth])
            return (SourceLine){frame->files[depth], frame->lines[depth], 0};
    }
    return (SourceLine){0};
}

SourceLine host_lines_find(HostLines *lines, const void *address) {
    return line_at(lines, address, INNERMOST);
}

SourceLine host_lines_caller(HostLines *lines, const void *address) {
    SourceLine inner = line_at(lines, address, INNERMOST);
    return inner.line && is_header(inner.file) ? line_at(lines, address, OUTSIDE_HEADERS)
                                               : (SourceLine){0};
}
