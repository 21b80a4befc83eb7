/* Vectors with vectors. With a count of zero or less these do nothing, and a result is zero. */
#include "runtime/libraries/blas/call.h"

#define X_AND_Y at[X], is->incx, at[Y], is->incy

/* The routines of one vector take an increment of zero or less as no elements. */
static void one_vector(BlasCall *call, BlasArguments *is, unsigned use) {
    is->n = is->incx > 0 ? is->n : 0;
    vector(call, X, is->n, use);
}

static void describe_index(BlasCall *call, BlasArguments *is) {
    one_vector(call, is, USE_READ);
    scalar(call, RESULT, CUDA_R_32I);
}

/* Counts from 1, as Fortran does, and passes over NaNs. The size of a complex number is |re| + |im|
 * here. */
static void find_extreme(const BlasArguments *is, void *const *at, double direction) {
    int found = 0;
    double best = 0;
    for (int i = 0; i < is->n; i++) {
        cuDoubleComplex value = element_at(is->type, at[X], (ptrdiff_t)i * is->incx);
        double score = direction * (fabs(value.x) + fabs(value.y));
        if (!found || score > best || (isnan(best) && !isnan(score))) {
            found = i + 1;
            best = score;
        }
    }
    *(int *)at[RESULT] = found;
}

static void amax(const BlasArguments *is, void *const *at) {
    find_extreme(is, at, 1);
}

static void amin(const BlasArguments *is, void *const *at) {
    find_extreme(is, at, -1);
}

static void describe_norm(BlasCall *call, BlasArguments *is) {
    one_vector(call, is, USE_READ);
    scalar(call, RESULT, real_part(is->type));
}

#define NORM(name)                                                                                 \
    static void name(const BlasArguments *is, void *const *at) {                                   \
        double norm = is->type == CUDA_R_32F   ? cblas_s##name(is->n, at[X], is->incx)             \
                      : is->type == CUDA_R_64F ? cblas_d##name(is->n, at[X], is->incx)             \
                      : is->type == CUDA_C_32F ? cblas_sc##name(is->n, at[X], is->incx)            \
                                               : cblas_dz##name(is->n, at[X], is->incx);           \
        set_element(real_part(is->type), at[RESULT], 0, make_cuDoubleComplex(norm, 0));            \
    }
NORM(asum)
NORM(nrm2)

static void describe_dot(BlasCall *call, BlasArguments *is) {
    vector(call, X, is->n, USE_READ);
    vector(call, Y, is->n, USE_READ);
    scalar(call, RESULT, is->type);
}

static void dot(const BlasArguments *is, void *const *at) {
    if (is->type == CUDA_R_32F)
        *(float *)at[RESULT] = cblas_sdot(is->n, X_AND_Y);
    if (is->type == CUDA_R_64F)
        *(double *)at[RESULT] = cblas_ddot(is->n, X_AND_Y);
    COMPLEX_CBLAS(dotu_sub, is->n, X_AND_Y, at[RESULT])
}

static void dotc(const BlasArguments *is, void *const *at) {
    COMPLEX_CBLAS(dotc_sub, is->n, X_AND_Y, at[RESULT])
}

static void describe_axpy(BlasCall *call, BlasArguments *is) {
    scalar(call, ALPHA, is->type);
    vector(call, X, is->n, USE_READ);
    vector(call, Y, is->n, USE_UPDATE);
}

static void axpy(const BlasArguments *is, void *const *at) {
    CBLAS(axpy, is->n, alpha, X_AND_Y)
}

static void describe_copy(BlasCall *call, BlasArguments *is) {
    vector(call, X, is->n, USE_READ | USE_PARTLY);
    vector(call, Y, is->n, USE_WRITE);
}

static void copy(const BlasArguments *is, void *const *at) {
    CBLAS(copy, is->n, X_AND_Y)
}

static void describe_swap(BlasCall *call, BlasArguments *is) {
    vector(call, X, is->n, USE_UPDATE | USE_PARTLY);
    vector(call, Y, is->n, USE_UPDATE | USE_PARTLY);
}

static void swap(const BlasArguments *is, void *const *at) {
    CBLAS(swap, is->n, X_AND_Y)
}

static void describe_scal(BlasCall *call, BlasArguments *is) {
    scalar(call, ALPHA, is->type);
    one_vector(call, is, USE_UPDATE | USE_PARTLY);
}

/* A CBLAS may take a factor of 0 as an order to clear the vector, NaNs included. */
static void scal(const BlasArguments *is, void *const *at) {
    cuDoubleComplex factor = element_at(is->type, at[ALPHA], 0);
    for (ptrdiff_t i = 0; i < (ptrdiff_t)is->n * is->incx; i += is->incx)
        set_element(is->type, at[X], i, product(is->type, factor, element_at(is->type, at[X], i)));
}

static void describe_real_scal(BlasCall *call, BlasArguments *is) {
    scalar(call, ALPHA, real_part(is->type));
    one_vector(call, is, USE_UPDATE);
}

static void real_scal(const BlasArguments *is, void *const *at) {
    double factor = element_at(real_part(is->type), at[ALPHA], 0).x;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)is->n * is->incx; i += is->incx) {
        cuDoubleComplex value = element_at(is->type, at[X], i);
        set_element(is->type, at[X], i, make_cuDoubleComplex(factor * value.x, factor * value.y));
    }
}

/* alpha is the cosine and beta the sine. */
static void describe_rot(BlasCall *call, BlasArguments *is) {
    scalar(call, ALPHA, is->type);
    scalar(call, BETA, is->type);
    vector(call, X, is->n, USE_UPDATE);
    vector(call, Y, is->n, USE_UPDATE);
}

static void rot(const BlasArguments *is, void *const *at) {
    REAL_CBLAS(rot, is->n, X_AND_Y, alpha, beta)
}

const Routine blas_amax = {describe_index, amax};
const Routine blas_amin = {describe_index, amin};
const Routine blas_asum = {describe_norm, asum};
const Routine blas_nrm2 = {describe_norm, nrm2};
const Routine blas_dot = {describe_dot, dot};
const Routine blas_dotc = {describe_dot, dotc};
const Routine blas_axpy = {describe_axpy, axpy};
const Routine blas_copy = {describe_copy, copy};
const Routine blas_swap = {describe_swap, swap};
const Routine blas_scal = {describe_scal, scal};
const Routine blas_real_scal = {describe_real_scal, real_scal};
const Routine blas_rot = {describe_rot, rot};
