/* The ways of accessing memory that the checker tells apart. */
#ifndef SIM_CHECK_ANALYSIS_ROLE_H
#define SIM_CHECK_ANALYSIS_ROLE_H

#include "sim/check/journal/touch.h"

/* What an access is for. This decides which others it may meet without being ordered. */
typedef enum AccessRole {
    ROLE_READ,
    ROLE_VOLATILE_READ,
    ROLE_TEST,        /* a volatile read whose value is compared */
    ROLE_POLL,        /* one whose value ends a loop */
    ROLE_ATOMIC_READ, /* also a plain read that only supplies atomicCAS with its first guess */
    ROLE_WRITE,
    ROLE_VOLATILE_WRITE,
    ROLE_SIGNAL, /* a volatile write that follows a fence; known only at run time */
    ROLE_ATOMIC,
} AccessRole;

static inline bool role_writes(AccessRole role) {
    return role >= ROLE_WRITE;
}

/* Strong accesses go to the memory that all threads see, and can carry synchronisation. */
static inline bool role_is_strong(AccessRole role) {
    return role != ROLE_READ && role != ROLE_WRITE;
}

static inline Touch role_touch(AccessRole role) {
    if (role == ROLE_ATOMIC)
        return TOUCH_ATOMIC;
    return role_writes(role) ? TOUCH_WRITE : TOUCH_READ;
}

#endif
