#include "cli/compiler/manifest.h"

#include "cli/system/files.h"
#include "cli/system/installation.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A file written twice within the grain of its file system's clock has one stamp. */
enum { CLOCK_GRAIN_SECONDS = 2 };

/*
 * A manifest is a row of these, each followed by its path and a NUL. The stamp is that of the file,
 * or of the folder which lacks it. While it stays the same, so does the state. Zero is no stamp.
 */
typedef struct Observation {
    Hash state; /* zero if nothing has the path */
    uint64_t stamp;
    uint64_t was_read;
} Observation;

void hash_mix(Hash *hash, const void *bytes, size_t size) {
    Hash both[] = {*hash, XXH3_128bits(bytes, size)};
    *hash = XXH3_128bits(both, sizeof both);
}

void hash_mix_text(Hash *hash, const char *text) {
    hash_mix(hash, text, text ? strlen(text) + 1 : 0);
}

Hash hash_file(const char *path) {
    size_t size = 0;
    char *bytes = file_read(path, &size);
    Hash hash = bytes ? XXH3_128bits(bytes, size) : (Hash){0};
    free(bytes);
    return hash;
}

void origins_free(Origins *origins) {
    words_free(&origins->read);
    words_free(&origins->sought);
}

/* Every write sets the time of status change, and no call sets it back. */
static uint64_t stamp_of(const struct stat *status) {
    const uint64_t parts[] = {status->st_dev,
                              status->st_ino,
                              (uint64_t)status->st_size,
                              (uint64_t)status->st_mtim.tv_sec,
                              (uint64_t)status->st_mtim.tv_nsec,
                              (uint64_t)status->st_ctim.tv_sec,
                              (uint64_t)status->st_ctim.tv_nsec};
    return XXH3_64bits(parts, sizeof parts) | 1;
}

/* `status` is zero if nothing has that path. */
static Hash state_of(const char *path, const struct stat *status, const Observation *before) {
    if (S_ISREG(status->st_mode))
        return before->stamp == stamp_of(status) ? before->state : hash_file(path);
    bool lists = status->st_mode && !*path_name(path);
    return (Hash){.low64 = status->st_mode & S_IFMT, .high64 = lists ? stamp_of(status) : 0};
}

static struct stat status_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

/* Paths are sorted, so one folder is asked about many times in a row. */
typedef struct Folder {
    char *path;
    struct stat status;
} Folder;

static const struct stat *status_of_folder(Folder *last, const char *path) {
    char *folder = path_directory(path);
    if (!last->path || strcmp(last->path, folder) != 0)
        last->status = status_of(folder);
    free(last->path);
    last->path = folder;
    return &last->status;
}

/* What has the stamp of a path. A dangling link may come to life while its folder stays as it is.
 */
static struct stat witness_of(const char *path, struct stat status) {
    if (status.st_mode || lstat(path, &status) == 0)
        return S_ISREG(status.st_mode) ? status : (struct stat){0};
    char *folder = path_directory(path);
    status = status_of(folder);
    free(folder);
    return status;
}

static void mix_observation(Hash *key, const char *path, const Observation *observation) {
    hash_mix_text(key, path);
    hash_mix(key, (Hash[]){observation->state, {.low64 = observation->was_read}}, 2 * sizeof(Hash));
}

static bool is_later(struct timespec a, struct timespec b) {
    return a.tv_sec == b.tv_sec ? a.tv_nsec > b.tv_nsec : a.tv_sec > b.tv_sec;
}

typedef struct ManifestWriter {
    FILE *stream;
    struct timespec began;
    Hash *key;
    bool overtaken; /* by an edit, so the product may hold either version */
} ManifestWriter;

static void observe(ManifestWriter *writer, const char *path, bool was_read) {
    struct stat status = status_of(path);
    Observation observation = {.was_read = was_read};
    observation.state = state_of(path, &status, &observation);
    struct stat witness = witness_of(path, status);
    if (witness.st_mode && witness.st_ctime + CLOCK_GRAIN_SECONDS < writer->began.tv_sec)
        observation.stamp = stamp_of(&witness);
    status = status_of(path); /* an edit may also overtake the hashing */
    writer->overtaken |=
        S_ISREG(status.st_mode) ? is_later(status.st_ctim, writer->began) : was_read;
    mix_observation(writer->key, path, &observation);
    fwrite(&observation, sizeof observation, 1, writer->stream);
    fwrite(path, strlen(path) + 1, 1, writer->stream);
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

bool manifest_create(Manifest *manifest, const Origins *origins, struct timespec began, Hash *key) {
    if (origins->unknown)
        return false;
    ManifestWriter writer = {open_memstream(&manifest->bytes, &manifest->size), began, key, false};
    EACH(path, origins->read)
        observe(&writer, *path, true);
    Words sought = {0};
    WORDS_ADD(&sought, installation()->compiler, installation()->ir_tool);
    words_extend(&sought, &origins->sought);
    qsort(sought.items, sought.count, sizeof *sought.items, compare_paths);
    EACH(path, sought)
        if ((path == sought.items || strcmp(path[-1], *path) != 0) &&
            !words_contain(&origins->read, *path))
            observe(&writer, *path, false);
    words_free(&sought);
    fclose(writer.stream);
    return !writer.overtaken;
}

/* Returns the path, or null at the end. */
static const char *next_observation(const Manifest *manifest, size_t *at, Observation *next) {
    if (*at + sizeof *next >= manifest->size)
        return NULL;
    memcpy(next, manifest->bytes + *at, sizeof *next);
    const char *path = manifest->bytes + *at + sizeof *next;
    *at += sizeof *next + strlen(path) + 1;
    return path;
}

void manifest_mix_state(const Manifest *manifest, Hash *key) {
    Observation observation;
    Folder folder = {0};
    size_t at = 0;
    for (const char *path; (path = next_observation(manifest, &at, &observation));) {
        bool stays_absent = XXH128_isEqual(observation.state, (Hash){0}) &&
                            observation.stamp == stamp_of(status_of_folder(&folder, path));
        if (!stays_absent) {
            struct stat status = status_of(path);
            observation.state = state_of(path, &status, &observation);
        }
        mix_observation(key, path, &observation);
    }
    free(folder.path);
}

void manifest_list_read(const Manifest *manifest, Words *read) {
    Observation observation;
    size_t at = 0;
    for (const char *path; (path = next_observation(manifest, &at, &observation));)
        if (observation.was_read && !words_contain(read, path))
            words_add(read, path);
}
