#include "sim/report/output.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void write_json(FILE *out, const json_t *record) {
    char *text = json_spelling(record);
    fprintf(out, "%s\n", text);
    free(text);
}

static bool cannot_write(const char *path, int cause, Error *error) {
    return fail(error, "cannot write %s: %s", path, strerror(cause));
}

/* A device, a pipe or a link such as /dev/stdout is written through, never replaced. */
static bool is_replaceable(const char *path) {
    struct stat status;
    return lstat(path, &status) != 0 || S_ISREG(status.st_mode);
}

bool output_check(const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return cannot_write(path, EISDIR, error);
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return cannot_write(path, errno, error);
    if (!is_replaceable(path))
        return true;
    char *copy = copy_text(path);
    bool ok = access(dirname(copy), W_OK | X_OK) == 0 || cannot_write(path, errno, error);
    free(copy);
    return ok;
}

bool output_is_file(const char *path) {
    return path && is_replaceable(path);
}

void output_remove(const char *path) {
    if (output_is_file(path))
        unlink(path);
}

bool output_open(Output *output, const char *path, Error *error) {
    *output = (Output){.path = path};
    if (is_replaceable(path)) {
        output->draft = format_text("%s.%d.tmp", path, (int)getpid());
        unlink(output->draft);
        output->out = fopen(output->draft, "wxe");
    } else {
        /* Reopening /dev/stdout must not truncate what the program has printed. */
        output->out = fopen(path, strncmp(path, "/dev/", strlen("/dev/")) == 0 ? "ae" : "we");
    }
    if (output->out)
        return true;
    cannot_write(path, errno, error);
    free(output->draft);
    return false;
}

bool output_close(Output *output, Error *error) {
    int cause = ferror(output->out) ? errno : 0;
    if (fclose(output->out) != 0)
        cause = errno;
    if (cause == 0 && output->draft && rename(output->draft, output->path) != 0)
        cause = errno;
    if (cause && output->draft)
        unlink(output->draft);
    free(output->draft);
    return cause == 0 || cannot_write(output->path, cause, error);
}

bool output_write(const char *path, RecordWriter *write, const json_t *record, Error *error) {
    Output output;
    if (!output_open(&output, path, error))
        return false;
    write(output.out, record);
    return output_close(&output, error);
}
