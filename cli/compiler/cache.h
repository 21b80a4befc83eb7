/*
 * The compile cache. A product is named by the hash of its recipe and of the contents of every file
 * that went into it, so a stale one is never found. Beside it, named by the recipe alone, lies the
 * list of those files. Both appear by renaming, so any number of processes may share the cache.
 */
#ifndef CLI_COMPILER_CACHE_H
#define CLI_COMPILER_CACHE_H

#include "sim/options/words.h"

#include <time.h>

/* A private folder in the cache, in which a product is made. */
typedef struct Scratch {
    char *directory;
    struct timespec created;
    Words paths;
} Scratch;

Scratch scratch_create(void);
const char *scratch_path(Scratch *scratch, const char *name); /* lasts as long as the scratch */
void scratch_remove(Scratch *scratch);

/* The product's path, which the caller frees, or null. `inputs` gains what it was made from. */
char *cache_find(const Words *recipe, Words *inputs);

/* Moves a product out of the scratch in which it was made, and returns its new path. */
char *cache_store(const Words *recipe, const Words *inputs, Scratch *scratch, const char *product);

#endif
