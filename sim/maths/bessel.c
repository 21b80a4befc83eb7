/* Bessel functions, by the formulas in chapter 9 of Abramowitz and Stegun. */
#include "sim/maths/scalar.h"
#include "sim/maths/special.h"

static const double EULER = 0.57721566490153286061;

/* From here on Hankel's expansion is accurate; below TINY, a series' first term is. */
static const double FAR = 25, TINY = 0x1p-30;

/* J and Y of orders 0 and 1, from which a recurrence gives the rest. */
typedef struct LowOrders {
    double j[2], y[2];
} LowOrders;

static LowOrders by_hankel(double x) {
    double p[2] = {0}, q[2] = {0};
    for (int order = 0; order < 2; order++) {
        double term = 1;
        for (int k = 0; k < 24; k++) {
            (k % 2 ? q : p)[order] += k % 4 < 2 ? term : -term;
            term *= (4 * order - (2 * k + 1) * (2 * k + 1)) / (8 * (k + 1) * x);
        }
    }
    double sine = SCALAR(sin)(x), cosine = SCALAR(cos)(x), scale = 1 / (SQRT_PI * sqrt(x));
    double along = (sine + cosine) * scale, across = (sine - cosine) * scale;
    return (LowOrders){{p[0] * along - q[0] * across, p[1] * across + q[1] * along},
                       {p[0] * across + q[0] * along, q[1] * across - p[1] * along}};
}

/* J of one order, with the sums over all orders that give Y. */
typedef struct Descent {
    double wanted, j0, j1, even_sum, odd_sum;
} Descent;

/* Miller's method: recur downwards from an arbitrary start, then scale so the even orders sum to 1.
 */
static Descent descend(int order, double x) {
    double reach = fmax(order, x), above = 0, here = 1, total = 0;
    double wanted = 0, even_sum = 0, odd_sum = 0;
    for (int n = (int)(reach + 20 + 8 * sqrt(reach)); n > 0; n--) {
        int k = n / 2;
        double alternating = k % 2 ? -here : here;
        if (n == order)
            wanted = here;
        if (n % 2 == 0) {
            total += 2 * here;
            even_sum += alternating / k;
        } else if (k > 0) {
            odd_sum += alternating * n / (k * (k + 1.0));
        }
        double below = 2 * n / x * here - above, scale = fabs(below) > 0x1p500 ? 0x1p-500 : 1;
        above = here * scale;
        here = below * scale;
        total *= scale, wanted *= scale, even_sum *= scale, odd_sum *= scale;
    }
    total += here;
    return (Descent){(order ? wanted : here) / total, here / total, above / total, even_sum / total,
                     odd_sum / total};
}

static LowOrders by_neumann(double x) {
    Descent d = x < TINY ? (Descent){.j0 = 1, .j1 = x / 2} : descend(0, x);
    double logarithm = SCALAR(log)(x) - M_LN2 + EULER;
    return (LowOrders){{d.j0, d.j1},
                       {M_2_PI * (logarithm * d.j0 - 2 * d.even_sum),
                        M_2_PI * ((logarithm - 1) * d.j1 - d.j0 / x - d.odd_sum)}};
}

/* Stable for Y, and for J while the order is below x. */
static double ascend(const double low[2], int order, double x) {
    double here = low[0], next = low[1];
    for (int n = 1; n <= order && !isinf(here); n++) {
        double after = 2 * n / x * next - here;
        here = next;
        next = after;
    }
    return here;
}

static double first_term(int order, double x) {
    double term = 1;
    for (int n = 1; n <= order && term != 0; n++)
        term *= x / (2 * n);
    return term;
}

double maths_jn(int32_t order, double x) {
    if (order < 0 || order > MATHS_MAX_ORDER || isnan(x))
        return NAN;
    if (signbit(x))
        return (order % 2 ? -1 : 1) * maths_jn(order, -x);
    if (isinf(x))
        return 0;
    if (x < TINY)
        return first_term(order, x);
    if (x < FAR || x <= order)
        return descend(order, x).wanted;
    LowOrders low = by_hankel(x);
    return ascend(low.j, order, x);
}

double maths_yn(int32_t order, double x) {
    if (order < 0 || order > MATHS_MAX_ORDER || isnan(x) || x < 0)
        return NAN;
    if (x == 0 || isinf(x))
        return x == 0 ? -INFINITY : 0;
    LowOrders low = x < FAR ? by_neumann(x) : by_hankel(x);
    return ascend(low.y, order, x);
}

double maths_cyl_bessel_i(int32_t order, double x) {
    double term = first_term(order, x), sum = term;
    for (int k = 1; fabs(term) > 0x1p-56 * fabs(sum); k++) {
        term *= x / (2 * k) * (x / (2 * (k + order)));
        sum += term;
    }
    return isnan(x) ? x : sum;
}
