/* Moves values between rows and memory: many lanes at once wherever their addresses allow. */
#include "sim/fast/vector/build.h"

/* Runs the statements for each run, with its `first` lane, and its `length` as a constant. */
#define EACH_RUN(runs, ...)                                                                        \
    do {                                                                                           \
        if ((runs).lanes == WARP_LANES)                                                            \
            EACH_RUN_OF(runs, WARP_LANES, __VA_ARGS__)                                             \
        else if ((runs).lanes == 2 * OCTET_LANES)                                                  \
            EACH_RUN_OF(runs, 2 * OCTET_LANES, __VA_ARGS__)                                        \
        else                                                                                       \
            EACH_RUN_OF(runs, OCTET_LANES, __VA_ARGS__)                                            \
    } while (0)

#define EACH_RUN_OF(runs, lanes, ...)                                                              \
    EACH_BIT(octet, (runs).starts) {                                                               \
        enum { length = (lanes) };                                                                 \
        size_t first = (size_t)octet * OCTET_LANES;                                                \
        __VA_ARGS__                                                                                \
    }

/* Runs the statement for each active `lane`, the `nth` of the octet that begins at `first`. */
#define EACH_LANE_OF(vector, first, ...)                                                           \
    {                                                                                              \
        uint32_t lanes =                                                                           \
            (vector)->pattern.lanes.warp[(first) / WARP_LANES] >> (first) % WARP_LANES;            \
        if ((lanes & 0xff) == 0xff)                                                                \
            for (size_t nth = 0; nth < OCTET_LANES; nth++) {                                       \
                size_t lane = (first) + nth;                                                       \
                __VA_ARGS__                                                                        \
            }                                                                                      \
        else                                                                                       \
            EACH_BIT(nth, lanes & 0xff) {                                                          \
                size_t lane = (first) + nth;                                                       \
                __VA_ARGS__                                                                        \
            }                                                                                      \
    }

/* Consecutive lanes' elements adjoin only if the access is of a `single` element. */
#define DEFINE_GATHER(name, Element, Cell)                                                         \
    static void name(const VectorPattern *restrict vector, bool single,                            \
                     const uint8_t *restrict origin, uint8_t *restrict row) {                      \
        const int32_t *offset = vector->pattern.offset;                                            \
        Cell *cell = (Cell *)row;                                                                  \
        uint32_t rest = vector->octets & ~(single ? vector->pattern.consecutive : 0);              \
        if (single)                                                                                \
            EACH_RUN(vector->consecutive, {                                                        \
                const Element *element = (const Element *)(origin + offset[first]);                \
                LANES_ARE_INDEPENDENT for (size_t lane = 0; lane < length; lane++)                 \
                    cell[first + lane] = (Cell)element[lane];                                      \
            });                                                                                    \
        if (!rest)                                                                                 \
            return;                                                                                \
        EACH_RUN(vector->same, {                                                                   \
            const Element *element = (const Element *)(origin + offset[first]);                    \
            Cell value = (Cell)*element;                                                           \
            for (size_t lane = 0; lane < length; lane++)                                           \
                cell[first + lane] = value;                                                        \
        });                                                                                        \
        EACH_BIT(octet, rest & ~vector->pattern.same) {                                            \
            size_t first = (size_t)octet * OCTET_LANES;                                            \
            EACH_LANE_OF(vector, first, {                                                          \
                const Element *element = (const Element *)(origin + offset[lane]);                 \
                cell[lane] = (Cell)*element;                                                       \
            })                                                                                     \
        }                                                                                          \
    }
DEFINE_GATHER(gather_u8, uint8_t, uint32_t)
DEFINE_GATHER(gather_s8, int8_t, int32_t)
DEFINE_GATHER(gather_u16, uint16_t, uint32_t)
DEFINE_GATHER(gather_s16, int16_t, int32_t)
DEFINE_GATHER(gather_32, uint32_t, uint32_t)
DEFINE_GATHER(gather_64, uint64_t, uint64_t)

/* The value repeated through eight bytes, as a row holds it. */
static uint64_t read_uniform(const MemoryOperation *memory, const uint8_t *at) {
    uint64_t bits = read_element(at, memory->element_bytes);
    if (memory->element_bytes == 8)
        return bits;
    return (uint32_t)extend_bits(bits, memory->element_bytes, memory->signed_element) *
           (uint64_t)0x100000001;
}

void BUILT(load)(const Instruction *load, const VectorPattern *vector, const uint8_t *origin,
                 uint8_t *registers) {
    const MemoryOperation *memory = &load->memory;
    bool single = load->outputs == 1;
    for (unsigned n = 0; n < load->outputs; n++, origin += memory->element_bytes) {
        uint8_t *row = registers + load->out[n].offset;
        if (!load->out[n].step)
            fill_row(row, read_uniform(memory, origin), load->out[n].bytes);
        else if (memory->element_bytes == 4)
            gather_32(vector, single, origin, row);
        else if (memory->element_bytes == 8)
            gather_64(vector, single, origin, row);
        else if (memory->element_bytes == 2)
            (memory->signed_element ? gather_s16 : gather_u16)(vector, single, origin, row);
        else
            (memory->signed_element ? gather_s8 : gather_u8)(vector, single, origin, row);
    }
}

/* The lanes of a run, whose values are at `cells`. */
#define SCATTER_RUN(Element, cells, length)                                                        \
    do {                                                                                           \
        Element *element = (Element *)(origin + offset[first]);                                    \
        LANES_ARE_INDEPENDENT for (size_t nth = 0; nth < (length); nth++) element[nth] =           \
            (Element)(cells)[nth];                                                                 \
    } while (0)

/*
 * Lanes store in their order, as they may overlap. A uniform row is one warp long, so `varying` is
 * then 0, and otherwise all ones.
 */
#define DEFINE_SCATTER(name, Element, Cell)                                                        \
    static void name(const VectorPattern *restrict vector, bool single, uint8_t *restrict origin,  \
                     const uint8_t *restrict row, size_t varying) {                                \
        const int32_t *offset = vector->pattern.offset;                                            \
        const Cell *cells = (const Cell *)row;                                                     \
        uint32_t consecutive = single ? vector->pattern.consecutive : 0;                           \
        if (consecutive == vector->octets) {                                                       \
            EACH_RUN(vector->consecutive,                                                          \
                     SCATTER_RUN(Element, cells + (first & varying), length););                    \
            return;                                                                                \
        }                                                                                          \
        EACH_BIT(octet, vector->octets) {                                                          \
            size_t first = (size_t)octet * OCTET_LANES;                                            \
            const Cell *cell = cells + (first & varying);                                          \
            if (consecutive >> octet & 1)                                                          \
                SCATTER_RUN(Element, cell, OCTET_LANES);                                           \
            else                                                                                   \
                EACH_LANE_OF(vector, first,                                                        \
                             *(Element *)(origin + offset[lane]) = (Element)cell[nth];)            \
        }                                                                                          \
    }
DEFINE_SCATTER(scatter_8, uint8_t, uint32_t)
DEFINE_SCATTER(scatter_16, uint16_t, uint32_t)
DEFINE_SCATTER(scatter_32, uint32_t, uint32_t)
DEFINE_SCATTER(scatter_64, uint64_t, uint64_t)

void BUILT(store)(const Instruction *store, const VectorPattern *vector, uint8_t *origin,
                  const uint8_t *registers) {
    unsigned size = store->memory.element_bytes;
    bool single = store->inputs == DATA + 1;
    for (unsigned n = DATA; n < store->inputs; n++, origin += size) {
        const uint8_t *row = registers + store->in[n].offset;
        size_t varying = store->in[n].step ? SIZE_MAX : 0;
        if (size == 4)
            scatter_32(vector, single, origin, row, varying);
        else if (size == 8)
            scatter_64(vector, single, origin, row, varying);
        else
            (size == 2 ? scatter_16 : scatter_8)(vector, single, origin, row, varying);
    }
}
