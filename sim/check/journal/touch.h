/* The three ways of touching a byte. */
#ifndef SIM_CHECK_JOURNAL_TOUCH_H
#define SIM_CHECK_JOURNAL_TOUCH_H

#include <stdbool.h>

typedef enum Touch { TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC, TOUCHES } Touch;

/* Whether a touch may race with a set of others by other threads. */
static inline bool touches_clash(unsigned others, Touch touch) {
    return (touch == TOUCH_WRITE ? others : others & ~(1U << touch)) != 0;
}

#endif
