#include "cli/system/process.h"

#include "sim/os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128, NEW_FILE_MODE = 0666 };

static bool is_overridden(const char *entry, const Words *settings) {
    for (size_t i = 0; settings && i < settings->count; i++)
        if (strncmp(entry, settings->items[i], strcspn(settings->items[i], "=") + 1) == 0)
            return true;
    return false;
}

static Words environment_with(const Words *settings) {
    Words environment = {.items = allocate(1, sizeof(char *)), .capacity = 1};
    for (char **entry = environ; *entry; entry++)
        if (!is_overridden(*entry, settings))
            words_add(&environment, *entry);
    if (settings)
        words_extend(&environment, settings);
    return environment;
}

/* Destroys the actions. */
static pid_t spawn(const char *file, const Words *command, const Words *settings,
                   posix_spawn_file_actions_t *actions) {
    Words environment = environment_with(settings);
    pid_t child = 0;
    int cause = posix_spawnp(&child, file, actions, NULL, command->items, environment.items);
    if (cause)
        fatal("cannot run %s: %s", file, strerror(cause));
    words_free(&environment);
    posix_spawn_file_actions_destroy(actions);
    return child;
}

pid_t process_start(const char *file, const Words *command, const Words *settings,
                    Streams streams) {
    const int writing = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (streams.input)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, streams.input, O_RDONLY, 0);
    if (streams.output)
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams.output, writing,
                                         NEW_FILE_MODE);
    if (streams.errors)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams.errors, writing,
                                         NEW_FILE_MODE);
    return spawn(file, command, settings, &actions);
}

int process_wait(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            fatal("cannot wait for a child process: %s", strerror(errno));
    return WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}

void process_exec(const char *file, const Words *command, const Words *settings) {
    Words environment = environment_with(settings);
    execve(file, command->items, environment.items);
    fatal("cannot run %s: %s", file, strerror(errno));
}

Captured process_capture(const Words *command) {
    int errors = os_memory_file();
    if (errors < 0)
        fatal("cannot run %s: %s", command->items[0], strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    return (Captured){spawn(command->items[0], command, NULL, &actions), errors};
}

int process_collect(Captured captured, char **errors) {
    int status = process_wait(captured.child);
    size_t size = (size_t)lseek(captured.errors, 0, SEEK_END);
    *errors = allocate(size + 1, 1);
    if (pread(captured.errors, *errors, size, 0) < 0)
        fatal("cannot read the messages of a child process: %s", strerror(errno));
    close(captured.errors);
    return status;
}
