/*
 * Numbers 64-bit keys 0, 1, 2... in the order that they are first seen, so that a vector can hold
 * what belongs to them. It is on the path of every checked access, and is emptied at every barrier
 * in constant time, which is why it is not a uthash.
 */
#ifndef SIM_BASE_KEY_TABLE_H
#define SIM_BASE_KEY_TABLE_H

#include "sim/base/base.h"

typedef struct KeyEntry {
    uint64_t key;
    uint32_t number;
    uint32_t era; /* the slot is empty unless this is the table's */
} KeyEntry;

/* Empty when zeroed. */
typedef struct KeyTable {
    KeyEntry *slots;
    uint32_t capacity, count, era;
} KeyTable;

void table_grow(KeyTable *table);
void table_clear(KeyTable *table);
void table_free(KeyTable *table);

/* Neighbouring keys share a cache line; the rest of the key scatters the lines. */
static inline KeyEntry *table_probe(const KeyTable *table, uint64_t key) {
    for (uint64_t at = ((key >> 2) * 0x9e3779b97f4a7c15U >> 32 << 2) + key % 4;; at += 5) {
        KeyEntry *slot = &table->slots[at & (table->capacity - 1)];
        if (slot->era != table->era || slot->key == key)
            return slot;
    }
}

/* The key's number. A new key gets the count of those before it. */
static inline uint32_t table_number(KeyTable *table, uint64_t key) {
    if (table->count >= table->capacity / 2)
        table_grow(table);
    KeyEntry *slot = table_probe(table, key);
    if (slot->era != table->era)
        *slot = (KeyEntry){key, table->count++, table->era};
    return slot->number;
}

static inline bool table_find(const KeyTable *table, uint64_t key, uint32_t *number) {
    if (!table->count)
        return false;
    const KeyEntry *slot = table_probe(table, key);
    *number = slot->number;
    return slot->era == table->era;
}

#endif
