/* Moves values between rows and memory: eight lanes at once wherever their addresses allow. */
#include "sim/exec/vector/build.h"

static inline uint32_t octet_lanes(const Shape *shape, uint32_t octet) {
    return shape->pattern.lanes.warp[octet / 4] >> octet % 4 * OCTET_LANES & 0xff;
}

/* `consecutive` names the octets whose elements, not only whose accesses, adjoin. */
#define DEFINE_GATHER(name, Element, Cell)                                                         \
    static void name(const Shape *restrict shape, uint32_t consecutive,                            \
                     const uint8_t *restrict origin, uint8_t *restrict row) {                      \
        const int32_t *offset = shape->pattern.offset;                                             \
        Cell *cell = (Cell *)row;                                                                  \
        EACH_BIT(octet, consecutive) {                                                             \
            size_t first = (size_t)octet * OCTET_LANES;                                            \
            Element values[OCTET_LANES];                                                           \
            memcpy(values, origin + offset[first], sizeof values);                                 \
            for (size_t lane = 0; lane < OCTET_LANES; lane++)                                      \
                cell[first + lane] = (Cell)values[lane];                                           \
        }                                                                                          \
        EACH_BIT(octet, shape->pattern.same) {                                                     \
            size_t first = (size_t)octet * OCTET_LANES;                                            \
            Cell value = (Cell) * (const Element *)(origin + offset[first]);                       \
            for (size_t lane = 0; lane < OCTET_LANES; lane++)                                      \
                cell[first + lane] = value;                                                        \
        }                                                                                          \
        EACH_BIT(octet, shape->octets & ~(consecutive | shape->pattern.same)) {                    \
            size_t first = (size_t)octet * OCTET_LANES;                                            \
            uint32_t lanes = octet_lanes(shape, octet);                                            \
            if (lanes == 0xff)                                                                     \
                for (size_t lane = first; lane < first + OCTET_LANES; lane++)                      \
                    cell[lane] = (Cell) * (const Element *)(origin + offset[lane]);                \
            else                                                                                   \
                EACH_BIT(lane, lanes)                                                              \
                    cell[first + lane] =                                                           \
                        (Cell) * (const Element *)(origin + offset[first + lane]);                 \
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

void BUILT(load)(const Instruction *load, const Shape *shape, const uint8_t *origin,
                 uint8_t *registers) {
    const MemoryOperation *memory = &load->memory;
    uint32_t consecutive = load->outputs == 1 ? shape->pattern.consecutive : 0;
    for (unsigned n = 0; n < load->outputs; n++, origin += memory->element_bytes) {
        uint8_t *row = registers + load->out[n].offset;
        if (!load->out[n].step)
            fill_row(row, read_uniform(memory, origin), load->out[n].bytes);
        else if (memory->element_bytes == 4)
            gather_32(shape, consecutive, origin, row);
        else if (memory->element_bytes == 8)
            gather_64(shape, consecutive, origin, row);
        else if (memory->element_bytes == 2)
            (memory->signed_element ? gather_s16 : gather_u16)(shape, consecutive, origin, row);
        else
            (memory->signed_element ? gather_s8 : gather_u8)(shape, consecutive, origin, row);
    }
}

/* A uniform row is read as its first octet over and over: `varying` is then 0, else all ones. */
#define DEFINE_SCATTER(name, Element, Cell)                                                        \
    static void name(const Shape *restrict shape, uint32_t consecutive, uint8_t *restrict origin,  \
                     const uint8_t *restrict row, uint32_t varying) {                              \
        EACH_BIT(octet, consecutive) {                                                             \
            const Cell *cell = (const Cell *)row + (size_t)(octet & varying) * OCTET_LANES;        \
            Element values[OCTET_LANES];                                                           \
            for (size_t lane = 0; lane < OCTET_LANES; lane++)                                      \
                values[lane] = (Element)cell[lane];                                                \
            memcpy(origin + shape->pattern.offset[(size_t)octet * OCTET_LANES], values,            \
                   sizeof values);                                                                 \
        }                                                                                          \
        EACH_BIT(octet, shape->octets & ~consecutive) {                                            \
            const Cell *cell = (const Cell *)row + (size_t)(octet & varying) * OCTET_LANES;        \
            const int32_t *offset = shape->pattern.offset + (size_t)octet * OCTET_LANES;           \
            uint32_t lanes = octet_lanes(shape, octet);                                            \
            if (lanes == 0xff)                                                                     \
                for (size_t lane = 0; lane < OCTET_LANES; lane++)                                  \
                    *(Element *)(origin + offset[lane]) = (Element)cell[lane];                     \
            else                                                                                   \
                EACH_BIT(lane, lanes)                                                              \
                    *(Element *)(origin + offset[lane]) = (Element)cell[lane];                     \
        }                                                                                          \
    }
DEFINE_SCATTER(scatter_8, uint8_t, uint32_t)
DEFINE_SCATTER(scatter_16, uint16_t, uint32_t)
DEFINE_SCATTER(scatter_32, uint32_t, uint32_t)
DEFINE_SCATTER(scatter_64, uint64_t, uint64_t)

void BUILT(store)(const Instruction *store, const Shape *shape, uint8_t *origin,
                  const uint8_t *registers) {
    unsigned size = store->memory.element_bytes;
    uint32_t consecutive = store->inputs == DATA + 1 ? shape->pattern.consecutive : 0;
    for (unsigned n = DATA; n < store->inputs; n++, origin += size) {
        const uint8_t *row = registers + store->in[n].offset;
        uint32_t varying = store->in[n].step ? UINT32_MAX : 0;
        if (size == 4)
            scatter_32(shape, consecutive, origin, row, varying);
        else if (size == 8)
            scatter_64(shape, consecutive, origin, row, varying);
        else
            (size == 2 ? scatter_16 : scatter_8)(shape, consecutive, origin, row, varying);
    }
}
