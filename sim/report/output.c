#include "sim/report/output.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void write_json(FILE *out, const json_t *record) {
    json_dumpf(record, out, JSON_REAL_PRECISION(15));
    fputc('\n', out);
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

/* Returns 0 or an error number. */
static int write_file(const char *path, const char *mode, RecordWriter *write,
                      const json_t *record) {
    FILE *out = fopen(path, mode);
    if (!out)
        return errno;
    write(out, record);
    int cause = ferror(out) ? errno : 0;
    return fclose(out) == 0 ? cause : errno;
}

bool output_write(const char *path, RecordWriter *write, const json_t *record, Error *error) {
    int cause = 0;
    if (is_replaceable(path)) {
        char *draft = format_text("%s.%d.tmp", path, (int)getpid());
        unlink(draft);
        cause = write_file(draft, "wxe", write, record);
        if (cause == 0 && rename(draft, path) != 0)
            cause = errno;
        if (cause)
            unlink(draft);
        free(draft);
    } else {
        /* Reopening /dev/stdout must not truncate what the program has printed. */
        cause = write_file(path, strncmp(path, "/dev/", 5) == 0 ? "ae" : "we", write, record);
    }
    return cause == 0 || cannot_write(path, cause, error);
}
