#include "sim/base/arena.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 32 * 1024, ALIGNMENT = 16 };

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    size_t bytes = round_up(count * size + 1, ALIGNMENT);
    if (bytes > arena->room) {
        arena->room = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        arena->next = allocate(arena->room, 1);
        PUSH(arena->chunks, arena->next);
    }
    void *memory = arena->next;
    arena->next += bytes;
    arena->room -= bytes;
    return memory;
}

char *arena_text(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_allocate(arena, length + 1, 1), text, length);
}

void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    void *larger = arena_allocate(arena, *capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void arena_free(Arena *arena) {
    EACH(chunk, arena->chunks)
        free(*chunk);
    free(arena->chunks.items);
    *arena = (Arena){0};
}
