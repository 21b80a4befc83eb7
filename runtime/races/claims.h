/* For each byte of an allocation, the latest task of one stream that touched it in one way. */
#ifndef RUNTIME_RACES_CLAIMS_H
#define RUNTIME_RACES_CLAIMS_H

#include "sim/gpu/gpu.h"

/* Who touched the bytes. It outlives the task. */
typedef struct Author {
    uint64_t task, stream;
    const char *name;
    const void *site;
    bool is_kernel, in_own_stream;
} Author;

typedef struct Claim {
    uint64_t offset, end;
    SourceLine source;
    Author author;
} Claim;

typedef VECTOR(Claim) Claims; /* sorted and disjoint */

/* The index of the first claim that ends after the offset, or the count. */
size_t claims_from(const Claims *claims, uint64_t offset);

/* The spans are sorted and disjoint, and replace whatever they overlap. */
void claims_add(Claims *claims, const Span *spans, size_t count, Author author);

#endif
