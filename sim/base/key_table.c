#include "sim/base/key_table.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

void table_grow(KeyTable *table) {
    KeyTable old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->slots = allocate(table->capacity, sizeof *table->slots);
    table->era = 1;
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].era == old.era)
            *table_probe(table, old.slots[i].key) =
                (KeyEntry){old.slots[i].key, old.slots[i].number, table->era};
    free(old.slots);
}

void table_clear(KeyTable *table) {
    if (table->count && ++table->era == 0)
        table_free(table);
    table->count = 0;
}

void table_free(KeyTable *table) {
    free(table->slots);
    *table = (KeyTable){0};
}
