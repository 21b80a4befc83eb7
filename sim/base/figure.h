/* Numbers as a report spells them. */
#ifndef SIM_BASE_FIGURE_H
#define SIM_BASE_FIGURE_H

typedef struct Figure {
    char text[40];
} Figure;

Figure figure_count(double count); /* "16,384", or "0.25" for a fraction */
Figure figure_bytes(double bytes);
Figure figure_time(double nanoseconds);
Figure figure_in_unit(double value, const char *unit); /* a Metric's unit */

static inline const char *plural(double count, const char *one, const char *many) {
    return count == 1 ? one : many;
}

#endif
