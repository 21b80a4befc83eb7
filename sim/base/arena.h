/* Memory that is released all at once, so that an error can abandon work half done. */
#ifndef SIM_BASE_ARENA_H
#define SIM_BASE_ARENA_H

#include "sim/base/base.h"

typedef struct Arena {
    VECTOR(void *) chunks;
    char *next;
    size_t room;
} Arena;

void *arena_allocate(Arena *arena, size_t count, size_t size); /* zeroed */
char *arena_text(Arena *arena, const char *text, size_t length);
void arena_free(Arena *arena);

/* PUSH, for a VECTOR whose items live in the arena. */
#define ARENA_PUSH(arena, vector, ...)                                                             \
    ((vector).items = arena_grow(arena, (vector).items, (vector).count, &(vector).capacity,        \
                                 sizeof(__typeof__(*(vector).items))),                             \
     (void)((vector).items[(vector).count++] = (__VA_ARGS__)))

void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size);

#endif
