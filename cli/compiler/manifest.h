/* The state of the files that decided a build, and a quick way to find it again. */
#ifndef CLI_COMPILER_MANIFEST_H
#define CLI_COMPILER_MANIFEST_H

#include "sim/options/words.h"

#include <time.h>
#include <xxhash.h>

typedef XXH128_hash_t Hash;

void hash_mix(Hash *hash, const void *bytes, size_t size);
void hash_mix_text(Hash *hash, const char *text); /* which may be null */
Hash hash_file(const char *path);                 /* zero if it cannot be read */

/* What a product was made from, beside its recipe. */
typedef struct Origins {
    Words read;
    /* Where a tool may have looked, and found a file or none. With a final slash, a whole folder.
     */
    Words sought;
    bool unknown; /* something else counts too, such as the time of day */
} Origins;

void origins_free(Origins *origins);

typedef struct Manifest {
    char *bytes; /* with a NUL after them */
    size_t size;
} Manifest;

/*
 * Also mixes the paths' state into the key. False if that need not be the state which the build
 * saw: the origins are unknown, or a file has changed since the build began.
 */
bool manifest_create(Manifest *manifest, const Origins *origins, struct timespec began, Hash *key);

/* Mixes the paths' present state into the key. Both of these bear any bytes. */
void manifest_mix_state(const Manifest *manifest, Hash *key);
void manifest_list_read(const Manifest *manifest, Words *read);

#endif
