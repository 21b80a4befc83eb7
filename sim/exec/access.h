/*
 * What happens around an access to memory, whichever executor moves its values: blocks take turns,
 * clocks advance, observers count and check it, and a seed may switch to other lanes.
 */
#ifndef SIM_EXEC_ACCESS_H
#define SIM_EXEC_ACCESS_H

#include "sim/exec/spin.h"

/* Parts of the functions below, which few accesses need. */
bool access_prepare_signal(Gang *gang, const Access *access);
void access_advance_clocks(Gang *gang, const Access *access);
bool store_changes_memory(const Access *store);
void atomic_exclude_workers(Grid *grid);

/* Blocks whose atomics commute take no turns, so their workers share one lock instead. */
static inline bool atomic_needs_lock(const Grid *grid, const Access *access) {
    return access->instruction->opcode == OP_ATOMIC && access->region->allocation &&
           grid->workers > 1 && !grid->program->order_matters;
}

/* Before the values move. False if the launch stops instead. */
static inline bool access_begin(Gang *gang, const Access *access) {
    const Instruction *instruction = access->instruction;
    BlockSlot *slot = slot_of(gang);
    if (instruction->memory.order != ORDER_PLAIN && !access_prepare_signal(gang, access))
        return false;
    if (slot->block.program->uses_clock)
        access_advance_clocks(gang, access);
    NOTIFY(slot, before_access, access);
    /* A store may end a spin. Only a loop that has long been polling is worth the comparison. */
    if (instruction->opcode == OP_STORE && !instruction->memory.call_frame)
        slot->changes +=
            gang->laps < LAPS_BETWEEN_LOOKS || !slot->has_polled || store_changes_memory(access);
    else if (atomic_needs_lock(slot->grid, access))
        atomic_exclude_workers(slot->grid);
    return true;
}

/* After they have. */
static inline void access_end(Gang *gang, const Access *access) {
    BlockSlot *slot = slot_of(gang);
    if (atomic_needs_lock(slot->grid, access))
        atomic_store_explicit(&slot->grid->updating, false, memory_order_release);
    NOTIFY(slot, after_access, access);
}

/* Under a seed, after an instruction's last Access. Returns as go_to() does. */
const Instruction *access_maybe_switch(Gang *gang, const Instruction *instruction, Space space);

#endif
