/*
 * A kernel and everything that it calls, decoded and ready to run.
 *
 * Instructions form one array of basic blocks, each ending in a terminator. Blocks are ordered so
 * that every edge but a loop's back edge points forward, loops are contiguous, and callees precede
 * their callers. Running the lowest waiting instruction first therefore reconverges lanes.
 */
#ifndef SIM_ISA_PROGRAM_H
#define SIM_ISA_PROGRAM_H

#include "sim/base/base.h"
#include "sim/isa/operation.h"

/* A gang is up to eight warps of a block. One dispatch runs an instruction for all of them. */
enum { WARP_LANES = 32, GANG_WARPS = 8, GANG_LANES = GANG_WARPS * WARP_LANES };

typedef enum Opcode {
    OP_COMPUTE,     /* out[0] = operation(in...), lane by lane */
    OP_LOAD,        /* out... = memory[address] */
    OP_STORE,       /* memory[address] = in[DATA...] */
    OP_ATOMIC,      /* out[0], if any, = old; memory[address] = operation(old, in[DATA...]) */
    OP_FENCE,       /* orders this thread's accesses within memory.scope */
    OP_TEXTURE,     /* out... = texture in[0] sampled at in[1...]; `variant` is the geometry */
    OP_CLOCK,       /* out[0] = the warp's clock; nanoseconds if `variant`, else cycles */
    OP_SLEEP,       /* the warp's clock advances by in[0] nanoseconds */
    OP_ACTIVE_MASK, /* out[0] = the lanes of the warp that run together */
    OP_UNDEFINED,   /* out[0] = the value of a variable `text` that nothing has written */
    OP_DECLARE,     /* out[0] = address in[0], tied to the bounds of local variable `variant` */
    OP_SERVICE,     /* out[0] = Service `variant` of in...: printf, malloc and their kin */

    /* Terminators. */
    OP_JUMP,         /* to `target` */
    OP_BRANCH,       /* to `target` where in[0] holds, else to `otherwise` */
    OP_DISPATCH,     /* each lane to the Destination in[0]: a return or indirect call */
    OP_COLLECTIVE,   /* Collective `variant` among lanes in[0] of a warp, then to `target` */
    OP_BARRIER,      /* Barrier `variant` number in[0] for in[1] threads (0: all), then `target` */
    OP_GRID_BARRIER, /* waits for every thread of the grid, then to `target` */
    OP_TRAP,         /* stops the launch with Trap `variant` */
    OP_EXIT,
} Opcode;

/* in[1] is the value; for a shuffle in[2] picks the lane and in[3] holds the clamp and segment. */
typedef enum Collective {
    WARP_SYNC,
    SHUFFLE_INDEX,
    SHUFFLE_UP,
    SHUFFLE_DOWN,
    SHUFFLE_XOR,
    VOTE_ALL,
    VOTE_ANY,
    VOTE_UNIFORM,
    VOTE_BALLOT,
    MATCH_ANY,
    MATCH_ALL,
    WARP_REDUCE, /* with `operation` */
} Collective;

/* The last three reduce predicate in[2] over the block into out[0]. */
typedef enum Barrier {
    BARRIER_SYNC,
    BARRIER_ARRIVE,
    BARRIER_COUNT,
    BARRIER_AND,
    BARRIER_OR,
} Barrier;

typedef enum Service { SERVICE_PRINTF, SERVICE_MALLOC, SERVICE_FREE, SERVICE_ASSERT } Service;

typedef enum Trap { TRAP_REQUESTED, TRAP_STACK_OVERFLOW } Trap;

typedef enum Space {
    SPACE_GENERIC, /* decided by the address */
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_CONSTANT,
    SPACE_PARAMETER, /* the kernel's arguments */
} Space;

typedef enum Scope { SCOPE_BLOCK, SCOPE_DEVICE, SCOPE_SYSTEM } Scope;

typedef enum Order {
    ORDER_PLAIN,
    ORDER_VOLATILE,
    ORDER_RELAXED, /* atomics without a stated order */
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQUIRE_RELEASE, /* and every fence */
} Order;

/* Limits of the encoding of addresses, far above any device's. */
enum { MAX_SHARED_VARIABLES = 2000, MAX_LOCAL_VARIABLES = 65535, MAX_STACK_BYTES = (1 << 20) - 16 };

/* How a register follows from its thread's place in the grid, if it depends on nothing else. */
typedef enum Law {
    LAW_NONE,
    LAW_FIXED,  /* the same in every block */
    LAW_BLOCK,  /* the same in all threads of a block */
    LAW_AFFINE, /* the sum of those two kinds, such as blockIdx.x * blockDim.x + threadIdx.x */
    LAW_TEST,   /* from comparing such sums with bounds: in most blocks all threads agree */
} Law;

/* Where the operands of a load, store or atomic sit in Instruction.in. */
enum { BASE, INDEX, DATA };

/* A lane's address is in[BASE] + in[INDEX] * scale + offset. */
typedef struct MemoryOperation {
    int64_t offset;
    uint32_t scale;   /* 0 if there is no index. The base and the index never both vary. */
    uint32_t site;    /* numbers the program's accesses from 0 */
    uint32_t pattern; /* shared by accesses whose lanes lie alike */
    Law law;          /* of whichever of base and index varies */
    Space space;
    Order order;
    Scope scope;
    uint8_t element_bytes; /* 1, 2, 4 or 8 */
    uint8_t bytes;         /* of all elements: what one lane touches, and its alignment */
    bool signed_index;     /* how a 32-bit index is extended; only a uniform one can be wider */
    bool signed_element;
    bool read_only;     /* ld.global.nc */
    bool asynchronous;  /* half of a cp.async */
    bool surface;       /* suld or sust, which the counters of global memory leave out */
    bool call_frame;    /* moves an argument, a result or a saved register */
    bool repeats_lanes; /* an earlier access of this basic block has measured `pattern` */
} MemoryOperation;

typedef enum Uniformity {
    VARIES,    /* from lane to lane */
    UNIFORM,   /* the same in all lanes that run together */
    INVARIANT, /* the same in the whole block, at all times */
} Uniformity;

/* Where a register gets its value from, if no instruction writes it. */
typedef enum Origin { COMPUTED, FROM_CONSTANT, FROM_PARAMETER, FROM_SPECIAL } Origin;

typedef enum Special {

#define SPECIAL(name, text, uniformity) SPECIAL_##name,
#include "sim/isa/specials.def"
} Special;

/* Predicates are 4 bytes of all ones or all zeros. Above a 16-bit value, a lane holds anything. */
typedef struct Register {
    uint8_t bytes; /* per lane: 4 or 8 */
    Uniformity uniformity;
    Origin origin;
    Law law;
    bool sketched;           /* only addresses and branches use it: see sim/exec/foresight.h */
    uint64_t value;          /* the constant, the parameter's offset, or the Special */
    uint8_t parameter_bytes; /* how much of the parameter to read */
    bool parameter_signed;
    uint32_t offset; /* of its row in a gang's register file */
} Register;

/* Lane l of warp w is element l of the row at offset + w * step. A uniform row has step 0. */
typedef struct Operand {
    uint32_t reg; /* index into Program.registers; 0 is the constant zero */
    uint32_t offset;
    uint16_t step;
    uint8_t bytes;
} Operand;

enum { MAX_OUTPUTS = 4, MAX_INPUTS = 6, UNIFORM_ROW_BYTES = WARP_LANES * 8 };

typedef struct Instruction Instruction;
struct Gang;

/* Runs one instruction, and returns the next or, to let the scheduler choose, null. */
typedef const Instruction *Handler(struct Gang *gang, const Instruction *instruction);

/* Computes `warps` warps, from warp `first` on, into consecutive lanes at `out`. */
typedef void LaneLoop(const Instruction *instruction, const uint8_t *registers, size_t first,
                      size_t warps, void *out);

struct Instruction {
    Handler *run; /* these are bound by sim/exec */
    LaneLoop *loop;
    const Instruction *next[2]; /* a terminator's `target` and `otherwise`; or past a skip */
    Operand out[MAX_OUTPUTS], in[MAX_INPUTS];
    uint8_t outputs, inputs;
    bool temporary; /* no output is live beyond the basic block, so idle lanes may be overwritten */
    bool aligned;   /* a barrier that all threads must reach at this very instruction */
    bool sketched;  /* its result, its address or its condition is */
    uint32_t block_length; /* of its basic block */
    Opcode opcode;
    Rounding rounding;
    uint32_t variant;
    uint32_t basic_block;
    uint32_t target, otherwise; /* basic blocks */
    const Operation *operation;
    MemoryOperation memory;
    SourceLine source;
    const char *text;
};

static inline bool accesses_memory(const Instruction *instruction) {
    return instruction->opcode >= OP_LOAD && instruction->opcode <= OP_ATOMIC;
}

typedef struct BasicBlock {
    uint32_t first, count; /* instructions */
    uint32_t loop_depth;
    bool heads_loop;
    VECTOR(uint32_t) live_uniforms; /* the offsets of the UNIFORM registers live on entry */
    bool polls; /* heads a loop that reads volatile or atomic memory, and so may be waiting */
    VECTOR(uint32_t) steering; /* of a loop's head: the live registers that control flow uses */
} BasicBlock;

/* Dynamic shared memory is one variable of size 0, after all the others. */
typedef struct SharedVariable {
    const char *name; /* in PTX, so mangled */
    uint32_t offset;  /* in the block's arena, as the assembler would place it */
    uint32_t size;
    bool dynamic;
} SharedVariable;

typedef struct LocalVariable {
    const char *name;
    uint32_t size;
    SourceLine source;
} LocalVariable;

/* Where an OP_DISPATCH may go: a function's address, or a number that a call left to return by. */
typedef struct Destination {
    uint64_t token;
    uint32_t basic_block;
} Destination;

/* The laws hold in a gang if no such value wraps around between its lanes, or passes its bound. */
typedef struct Proviso {
    Operand value, bound;
    bool has_bound, is_signed;
} Proviso;

typedef struct Parameter {
    uint32_t offset, size;
    const char *name; /* in the source; null unless cusim-cc wrote the PTX */
} Parameter;

typedef struct Program {
    const char *name; /* mangled */
    VECTOR(Instruction) code;
    VECTOR(BasicBlock) blocks;
    uint32_t entry; /* a basic block */
    VECTOR(Register) registers;
    VECTOR(Destination) destinations; /* by rising token */

    VECTOR(Parameter) parameters;
    uint32_t parameter_bytes;
    uint32_t max_threads; /* from __launch_bounds__, or 0 */
    VECTOR(SharedVariable) shared;
    uint32_t static_shared_bytes;
    VECTOR(LocalVariable) locals;
    uint32_t stack_bytes;       /* per thread, if no function recurses */
    uint32_t register_estimate; /* 32-bit registers that a GPU thread would need */
    uint32_t access_sites, patterns;

    bool recursive;
    bool has_loops;
    bool uses_heap;
    bool uses_printf; /* or assert, which writes to the same buffer */
    bool uses_clock;
    bool uses_grid_barrier;
    bool order_matters; /* the result depends on the order of blocks' atomics */

    uint32_t register_file_bytes;
    uint32_t uniform_offset, uniform_rows; /* of UNIFORM registers, UNIFORM_ROW_BYTES each */
    VECTOR(uint32_t) preset;               /* the registers that are not COMPUTED */

    /* The instructions whose results have a Law. They are skipped where they stand. */
    VECTOR(const Instruction *) once_per_launch, once_per_block;
    VECTOR(Proviso) provisos;
} Program;

void program_free(Program *program);

/*
 * Each shared variable has a megabyte of addresses to itself, so that an overrun cannot land in
 * its neighbour. The low bits are its real offset, which decides banks and alignment.
 */
enum { SHARED_SPREAD_BITS = 20 };

static inline uint32_t shared_address(size_t variable, uint32_t offset) {
    return (uint32_t)(variable + 1) << SHARED_SPREAD_BITS | offset;
}

/* Generic addresses: global ones are unchanged, and the others sit in these windows. */
#define SHARED_WINDOW 0x1000000000000000U
#define PARAMETER_WINDOW 0x2000000000000000U
#define FUNCTION_WINDOW 0x3000000000000000U
#define LOCAL_WINDOW 0x4000000000000000U
#define CONSTANT_WINDOW 0x5000000000000000U
#define WINDOW_MASK 0xf000000000000000U

static inline uint64_t space_window(Space space) {
    static const uint64_t windows[] = {[SPACE_SHARED] = SHARED_WINDOW,
                                       [SPACE_LOCAL] = LOCAL_WINDOW,
                                       [SPACE_CONSTANT] = CONSTANT_WINDOW,
                                       [SPACE_PARAMETER] = PARAMETER_WINDOW};
    return windows[space];
}

#endif
