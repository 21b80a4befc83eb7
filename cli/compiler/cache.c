#include "cli/compiler/cache.h"

#include "cli/system/files.h"
#include "cli/system/installation.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define SCRATCH_PREFIX "scratch-"

enum { MOST_BYTES = 512 << 20, ABANDONED_SECONDS = 24 * 60 * 60, NAME_LENGTH = 32 };

static char *cache_directory;

static char *preferred_directory(void) {
    const char *places[][2] = {
        {"CUSIM_CACHE", ""}, {"XDG_CACHE_HOME", "/cusim"}, {"HOME", "/.cache/cusim"}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *value = getenv(places[i][0]);
        if (value && *value)
            return format_text("%s%s", value, places[i][1]);
    }
    return NULL;
}

/* For a user without a home. Others can write beside it, so it must be this user's alone. */
static char *temporary_directory(void) {
    const char *parent = getenv("TMPDIR");
    char *path = format_text("%s/cusim-%u", parent && *parent ? parent : P_tmpdir, geteuid());
    struct stat status;
    if (!directory_create(path) || lstat(path, &status) != 0)
        fatal("cannot create the cache %s: %s", path, strerror(errno));
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & S_IRWXO))
        fatal("the cache %s is not private; name another in CUSIM_CACHE", path);
    return path;
}

static void open_cache(void) {
    char *path = preferred_directory();
    if (!path || !directory_create(path) || access(path, W_OK) != 0) {
        free(path);
        path = temporary_directory();
    }
    cache_directory = realpath(path, NULL);
    if (!cache_directory)
        fatal("cannot open the cache %s: %s", path, strerror(errno));
    free(path);
}

static const char *cache(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_cache);
    return cache_directory;
}

Scratch scratch_create(void) {
    Scratch scratch = {.directory = format_text("%s/" SCRATCH_PREFIX "XXXXXX", cache())};
    if (!mkdtemp(scratch.directory))
        fatal("cannot write in the cache %s: %s", cache(), strerror(errno));
    clock_gettime(CLOCK_REALTIME, &scratch.created);
    return scratch;
}

const char *scratch_path(Scratch *scratch, const char *name) {
    char *path = format_text("%s/%s", scratch->directory, name);
    words_adopt(&scratch->paths, path);
    return path;
}

void scratch_remove(Scratch *scratch) {
    directory_remove(scratch->directory);
    free(scratch->directory);
    words_free(&scratch->paths);
}

typedef XXH128_hash_t Hash;

static void mix(Hash *hash, const void *bytes, size_t size) {
    Hash both[] = {*hash, XXH3_128bits(bytes, size)};
    *hash = XXH3_128bits(both, sizeof both);
}

static void mix_text(Hash *hash, const char *text) {
    mix(hash, text, text ? strlen(text) : 0);
}

static void mix_file(Hash *hash, const char *path) {
    size_t size = 0;
    char *bytes = file_read(path, &size);
    mix_text(hash, path);
    mix(hash, bytes, bytes ? size + 1 : 0);
    free(bytes);
}

/* Every recipe also depends on the tools, and on the variables that tell clang where to look. */
static Hash hash_recipe(const Words *recipe) {
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                            "LIBRARY_PATH"};
    Hash hash = {0};
    struct stat clang = {0};
    stat(installation()->clang, &clang);
    mix(&hash, &clang.st_mtim, sizeof clang.st_mtim);
    mix_text(&hash, installation()->clang);
    mix_file(&hash, installation()->compiler);
    mix_file(&hash, installation()->ir_tool);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        mix_text(&hash, getenv(variables[i]));
    EACH(word, *recipe)
        mix_text(&hash, *word);
    return hash;
}

static char *path_of(Hash hash) {
    return format_text("%s/%016" PRIx64 "%016" PRIx64, cache(), hash.high64, hash.low64);
}

static Hash with_inputs(Hash hash, const Words *inputs) {
    mix_text(&hash, "product");
    EACH(input, *inputs)
        mix_file(&hash, *input);
    return hash;
}

/* The time of modification says when an entry was last used. False if there is no such entry. */
static bool touch(const char *path) {
    return utimensat(AT_FDCWD, path, NULL, 0) == 0;
}

char *cache_find(const Words *recipe, Words *inputs) {
    Hash hash = hash_recipe(recipe);
    Words listed = {0};
    char *list = path_of(hash), *product = NULL;
    if (touch(list) && file_read_lines(list, &listed))
        product = path_of(with_inputs(hash, &listed));
    if (product && touch(product)) {
        words_merge(inputs, &listed);
    } else {
        free(product);
        product = NULL;
    }
    free(list);
    words_free(&listed);
    return product;
}

typedef struct Entry {
    char *path;
    struct stat status;
} Entry;

static int newest_first(const void *left, const void *right) {
    time_t a = ((const Entry *)left)->status.st_mtime, b = ((const Entry *)right)->status.st_mtime;
    return (a < b) - (a > b);
}

static bool is_scratch(const char *name) {
    return strncmp(name, SCRATCH_PREFIX, strlen(SCRATCH_PREFIX)) == 0;
}

static bool is_entry(const char *name) {
    return strlen(name) == NAME_LENGTH && strspn(name, "0123456789abcdef") == NAME_LENGTH;
}

/* Removes what was used longest ago, and what an interrupted build left. Other files stay. */
static void trim_cache(void) {
    VECTOR(Entry) entries = {0};
    DIR *directory = opendir(cache());
    if (!directory)
        return;
    for (struct dirent *file; (file = readdir(directory));) {
        Entry entry = {0};
        if ((is_entry(file->d_name) || is_scratch(file->d_name)) &&
            fstatat(dirfd(directory), file->d_name, &entry.status, AT_SYMLINK_NOFOLLOW) == 0) {
            entry.path = format_text("%s/%s", cache(), file->d_name);
            PUSH(entries, entry);
        }
    }
    closedir(directory);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof(Entry), newest_first);
    off_t total = 0;
    EACH(entry, entries) {
        total += entry->status.st_size;
        if (is_scratch(path_name(entry->path))
                ? time(NULL) - entry->status.st_mtime > ABANDONED_SECONDS
                : total > MOST_BYTES)
            directory_remove(entry->path);
        free(entry->path);
    }
    free(entries.items);
}

static bool changed_since(const Words *files, struct timespec time) {
    struct stat status;
    EACH(file, *files)
        if (stat(*file, &status) != 0 || !S_ISREG(status.st_mode) ||
            (status.st_ctim.tv_sec == time.tv_sec ? status.st_ctim.tv_nsec > time.tv_nsec
                                                  : status.st_ctim.tv_sec > time.tv_sec))
            return true;
    return false;
}

static void move_into_cache(const char *from, const char *to) {
    if (rename(from, to) != 0)
        fatal("cannot write in the cache %s: %s", cache(), strerror(errno));
}

static void store_list(Hash hash, const Words *inputs, Scratch *scratch) {
    const char *draft = scratch_path(scratch, "inputs");
    char *list = path_of(hash), *text = words_interleave(inputs, "\n");
    file_write_text(draft, text);
    move_into_cache(draft, list);
    free(text);
    free(list);
}

char *cache_store(const Words *recipe, const Words *inputs, Scratch *scratch, const char *product) {
    trim_cache();
    Hash hash = hash_recipe(recipe), whole = with_inputs(hash, inputs);
    /* What an edit overtook may hold either version, so it gets a name that no search will ask. */
    if (changed_since(inputs, scratch->created))
        mix_text(&whole, scratch->directory);
    char *path = path_of(whole);
    move_into_cache(product, path);
    store_list(hash, inputs, scratch);
    return path;
}
