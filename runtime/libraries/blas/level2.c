/* Matrices with vectors. */
#include "runtime/libraries/blas/call.h"

#define MATRIX at[A], is->lda
#define TIMES_VECTOR alpha, MATRIX, at[X], is->incx, beta, at[Y], is->incy
#define OUTER_PRODUCT CblasColMajor, is->m, is->n, alpha, at[X], is->incx, at[Y], is->incy, MATRIX

static void stepped_vector(BlasCall *call, BlasRole role, int count, unsigned use) {
    require(call, (role == X ? call->is.incx : call->is.incy) != 0, "an increment is 0");
    require(call, count >= 0, "a dimension is negative");
    vector(call, role, count, use);
}

/* y = alpha op(A) x + beta y, but for A itself. */
static void describe_product(BlasCall *call, const BlasArguments *is) {
    bool plain = is->transa == CUBLAS_OP_N;
    scalar(call, ALPHA, is->type);
    scalar(call, BETA, is->type);
    stepped_vector(call, X, plain ? is->n : is->m, USE_READ | TIMES_ALPHA);
    stepped_vector(call, Y, plain ? is->m : is->n, is->m && is->n ? USE_UPDATE | TIMES_BETA : 0);
}

static void describe_gemv(BlasCall *call, BlasArguments *is) {
    if (is->m <= 0 || is->n <= 0)
        return;
    describe_product(call, is);
    matrix(call, A, is->m, is->n, USE_READ | TIMES_ALPHA);
}

static void gemv(const BlasArguments *is, void *const *at) {
    CBLAS(gemv, CblasColMajor, transposition(is->transa), is->m, is->n, TIMES_VECTOR)
}

static void describe_gbmv(BlasCall *call, BlasArguments *is) {
    describe_product(call, is);
    require(call, is->kl >= 0 && is->ku >= 0, "the number of diagonals is negative");
    matrix(call, A, is->kl + is->ku + 1, is->n, USE_READ | USE_PARTLY);
}

static void gbmv(const BlasArguments *is, void *const *at) {
    CBLAS(gbmv, CblasColMajor, transposition(is->transa), is->m, is->n, is->kl, is->ku,
          TIMES_VECTOR)
}

static void describe_symv(BlasCall *call, BlasArguments *is) {
    is->m = is->n;
    describe_product(call, is);
    if (is->n)
        matrix(call, A, is->n, is->n, USE_READ | USE_PARTLY);
}

static void symv(const BlasArguments *is, void *const *at) {
    REAL_CBLAS(symv, CblasColMajor, half_of(is), is->n, TIMES_VECTOR)
    COMPLEX_CBLAS(hemv, CblasColMajor, half_of(is), is->n, TIMES_VECTOR)
}

static void describe_triangular(BlasCall *call, BlasArguments *is) {
    matrix(call, A, is->n, is->n, USE_READ | USE_PARTLY);
    stepped_vector(call, X, is->n, USE_UPDATE);
}

static void trmv(const BlasArguments *is, void *const *at) {
    CBLAS(trmv, CblasColMajor, TRIANGLE(is), is->n, MATRIX, at[X], is->incx)
}

static void trsv(const BlasArguments *is, void *const *at) {
    CBLAS(trsv, CblasColMajor, TRIANGLE(is), is->n, MATRIX, at[X], is->incx)
}

static void describe_ger(BlasCall *call, BlasArguments *is) {
    scalar(call, ALPHA, is->type);
    stepped_vector(call, X, is->m, USE_READ);
    stepped_vector(call, Y, is->n, USE_READ);
    matrix(call, A, is->m, is->n, USE_UPDATE);
}

static void ger(const BlasArguments *is, void *const *at) {
    REAL_CBLAS(ger, OUTER_PRODUCT)
    COMPLEX_CBLAS(geru, OUTER_PRODUCT)
}

static void gerc(const BlasArguments *is, void *const *at) {
    COMPLEX_CBLAS(gerc, OUTER_PRODUCT)
}

static void describe_syr(BlasCall *call, BlasArguments *is) {
    scalar(call, ALPHA, is->type);
    stepped_vector(call, X, is->n, USE_READ);
    matrix(call, A, is->n, is->n, USE_UPDATE | USE_PARTLY);
}

static void syr(const BlasArguments *is, void *const *at) {
    REAL_CBLAS(syr, CblasColMajor, half_of(is), is->n, alpha, at[X], is->incx, MATRIX)
}

const Routine blas_gemv = {describe_gemv, gemv};
const Routine blas_gbmv = {describe_gbmv, gbmv};
const Routine blas_symv = {describe_symv, symv};
const Routine blas_trmv = {describe_triangular, trmv};
const Routine blas_trsv = {describe_triangular, trsv};
const Routine blas_ger = {describe_ger, ger};
const Routine blas_gerc = {describe_ger, gerc};
const Routine blas_syr = {describe_syr, syr};
