/* Allocation, growing arrays and error messages, for every part of cusim. */
#ifndef SIM_BASE_H
#define SIM_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

enum { EXIT_CANNOT_RUN = 2, EXIT_FINDINGS = 66 };

enum { EXIT_SIGNALLED = 128 }; /* a shell adds this to the number of a fatal signal */

enum { CACHE_LINE = 64 };

/* Prints "cusim: ..." on standard error and ends the process with EXIT_CANNOT_RUN. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);

/* Hears of a fatal error first, and returns whether it has seen to telling the user. */
typedef bool FatalHook(const char *reason);
void on_fatal(FatalHook *hook);

/* Ends the process by the signal's default action. A signal handler may call it. */
_Noreturn void die_by_signal(int signal_number);

/* None of these returns null: running out of memory is fatal. */
void *allocate(size_t count, size_t size); /* zeroed */
void *allocate_aligned(size_t size);       /* zeroed, and on a cache line */
void *reallocate(void *memory, size_t count, size_t size);
char *copy_text(const char *text);
char *format_text(const char *format, ...) PRINTF_LIKE(1);

/* A growing array, empty when zeroed. Release it with free(vector.items). */
#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Appends a value, which must not refer to the vector itself. */
#define PUSH(vector, ...)                                                                          \
    ((vector).items = vector_grow((vector).items, (vector).count, &(vector).capacity,              \
                                  sizeof(__typeof__(*(vector).items))),                            \
     (void)((vector).items[(vector).count++] = (__VA_ARGS__)))

/* Loops with `item` pointing at each element in turn. */
#define EACH(item, vector)                                                                         \
    for (__typeof__(*(vector).items) *item = (vector).items;                                       \
         item && item < (vector).items + (vector).count; item++)

void *vector_grow(void *items, size_t count, size_t *capacity, size_t size);

/* The host's own clock, in seconds. */
double wall_seconds(void);

/* Why a call failed, as a sentence for the user. */
typedef struct Error {
    char text[1024];
} Error;

/* Fills in the error and returns false. */
bool fail(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* A line of the user's source. Line 0 means none: the file is then a library's, or null. */
typedef struct SourceLine {
    const char *file;
    uint32_t line, column;
} SourceLine;

typedef struct Dim3 {
    uint32_t x, y, z;
} Dim3;

static inline uint64_t dim3_volume(Dim3 size) {
    return (uint64_t)size.x * size.y * size.z;
}

/* The coordinates of the index-th element, x varying fastest. */
static inline Dim3 dim3_at(Dim3 size, uint64_t index) {
    uint64_t row = index / size.x;
    return (Dim3){(uint32_t)(index % size.x), (uint32_t)(row % size.y), (uint32_t)(row / size.y)};
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

#endif
