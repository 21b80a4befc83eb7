/*
 * Linear-scan allocation of the register file. Registers whose lifetimes do not overlap share a
 * row, which keeps the file within the host's first-level cache. One that does not vary has a row
 * of one warp, and is computed once for the whole gang.
 */
#include "sim/fast/code.h"

#include <stdlib.h>

/* Rows a multiple of 4 KB apart would look like one address to the host's store buffer. */
enum { ROW_PADDING = 64 };

/*
 * Rows are shared only within a class. A temporary's row is its own in every lane, so writing it
 * needs no mask; no temporary outlives a basic block, so all functions share theirs.
 */
typedef enum RowClass { ROW_KEPT, ROW_TEMPORARY, ROW_UNIFORM, ROW_CLASSES } RowClass;

typedef struct SharedRow {
    uint32_t offset;
    const Lifetime *holder; /* the latest */
} SharedRow;

typedef VECTOR(SharedRow) SharedRows;

static uint32_t new_row(Program *program, const Register *reg) {
    uint32_t offset = program->register_file_bytes, bytes = reg->bytes;
    program->register_file_bytes +=
        reg->uniformity == VARIES ? bytes * GANG_LANES + ROW_PADDING : bytes * WARP_LANES;
    return offset;
}

static RowClass class_of(const Register *reg) {
    return reg->uniformity == UNIFORM     ? ROW_UNIFORM
           : reg->lifetime.crosses_blocks ? ROW_KEPT
                                          : ROW_TEMPORARY;
}

static bool is_free(const SharedRow *row, const Register *reg) {
    return row->holder->function == reg->lifetime.function ? row->holder->end < reg->lifetime.start
                                                           : class_of(reg) == ROW_TEMPORARY;
}

static uint32_t shared_row(Program *program, SharedRows *rows, const Register *reg) {
    EACH(row, *rows)
        if (is_free(row, reg)) {
            row->holder = &reg->lifetime;
            return row->offset;
        }
    PUSH(*rows, ((SharedRow){new_row(program, reg), &reg->lifetime}));
    return rows->items[rows->count - 1].offset;
}

/* Function by function, the long rows together, and then as lifetimes begin. */
static int in_scan_order(const void *left, const void *right) {
    const Register *a = *(Register *const *)left, *b = *(Register *const *)right;
    const uint32_t keys[][2] = {{a->lifetime.function, b->lifetime.function},
                                {a->uniformity, b->uniformity},
                                {a->lifetime.start, b->lifetime.start},
                                {a->row.reg, b->row.reg}};
    size_t key = 0;
    while (key + 1 < COUNT_OF(keys) && keys[key][0] == keys[key][1])
        key++;
    return (keys[key][0] > keys[key][1]) - (keys[key][0] < keys[key][1]);
}

void assign_rows(Program *program, const FastCode *code) {
    VECTOR(Register *) order = {0};
    EACH(reg, program->registers)
        if (reg->lifetime.used)
            PUSH(order, reg);
    if (order.count)
        qsort((void *)order.items, order.count, sizeof(Register *), in_scan_order);

    SharedRows rows[ROW_CLASSES][2] = {0}; /* of 4 bytes a lane, and of 8 */
    EACH(item, order) {
        Register *reg = *item;
        bool alone =
            reg->uniformity == INVARIANT || code->affine[reg->row.reg].class != AFFINE_NONE;
        reg->row.offset = alone ? new_row(program, reg)
                                : shared_row(program, &rows[class_of(reg)][reg->bytes == 8], reg);
        reg->row.step = (uint16_t)(reg->uniformity == VARIES ? reg->bytes * WARP_LANES : 0);
    }
    program_bind_rows(program);
    for (RowClass class = 0; class < ROW_CLASSES; class += 1) {
        free(rows[class][0].items);
        free(rows[class][1].items);
    }
    free((void *)order.items);
}
