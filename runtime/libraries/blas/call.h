/*
 * One call of a cuBLAS routine. When it is made, the routine's `describe` says what memory it
 * touches. When its turn comes in the stream, that memory is found and `compute` runs.
 */
#ifndef RUNTIME_LIBRARIES_BLAS_CALL_H
#define RUNTIME_LIBRARIES_BLAS_CALL_H

#include "runtime/include/cublas_v2.h"
#include "runtime/libraries/job.h"

#include <cblas.h>

struct cublasContext {
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    cublasAtomicsMode_t atomics_mode;
};

/* Every parameter that any routine has, named as in cusim/blas_routines.h. */
typedef struct BlasArguments {
    cudaDataType type; /* the precision in the routine's name */
    int m, n, k, kl, ku, batches;
    const void *alpha, *beta, *a, *b, *c, *x, *y;
    void *result;
    int lda, ldb, ldc, incx, incy;
    long long a_stride, b_stride, c_stride;
    cudaDataType a_type, b_type, c_type;
    cublasOperation_t transa, transb;
    cublasFillMode_t uplo;
    cublasDiagType_t diag;
    cublasSideMode_t side;
    cublasComputeType_t compute;
    cublasGemmAlgo_t algorithm;
} BlasArguments;

/* The scalars come first, because a factor of zero means that its matrix is not read. */
typedef enum BlasRole { ALPHA, BETA, RESULT, A, B, C, X, Y, ROLES } BlasRole;

enum { SCALARS = RESULT + 1 };

/* Further flags for Area.use. */
enum { TIMES_ALPHA = 8, TIMES_BETA = 16 };

typedef struct Routine Routine;

typedef struct BlasCall {
    const Routine *routine;
    BlasArguments is;
    Area areas[ROLES];
    long long batch_bytes[ROLES]; /* from one matrix of a batch to the next */
    bool listed;                  /* A, B and C are lists of pointers, one for each of the batch */
    bool scalars_on_host;
    cuDoubleComplex held[SCALARS]; /* the values of the host's scalars */
    void *host_result;
    double operations;
    cublasStatus_t status;
    char complaint[128];
} BlasCall;

struct Routine {
    void (*describe)(BlasCall *call, BlasArguments *is);
    void (*compute)(const BlasArguments *is, void *const *at); /* `at` is by Role */
};

#define CUSIM_ROUTINE(name, type, T, R, suffix, routine, PARAMETERS)                               \
    extern const Routine blas_##routine;
CUSIM_BLAS_ROUTINES /* NOLINT(readability-redundant-declaration) */
#undef CUSIM_ROUTINE

    size_t
    type_bytes(cudaDataType type); /* 0 if it is not supported */

static inline bool is_complex(cudaDataType type) {
    return type == CUDA_C_32F || type == CUDA_C_64F;
}

static inline cudaDataType real_part(cudaDataType type) {
    return type == CUDA_C_32F ? CUDA_R_32F : type == CUDA_C_64F ? CUDA_R_64F : type;
}

cuDoubleComplex element_at(cudaDataType type, const void *elements, ptrdiff_t index);
void set_element(cudaDataType type, void *elements, ptrdiff_t index, cuDoubleComplex value);
cuDoubleComplex product(cudaDataType type, cuDoubleComplex a, cuDoubleComplex b);

/* What `describe` is made of. Matrices lie column after column. */
void require(BlasCall *call, bool holds, const char *complaint);
void lacks(BlasCall *call, bool lacking, const char *complaint);
void scalar(BlasCall *call, BlasRole role, cudaDataType type);
void vector(BlasCall *call, BlasRole role, int count, unsigned use);
void matrix(BlasCall *call, BlasRole role, int rows, int columns, unsigned use);

static inline enum CBLAS_TRANSPOSE transposition(cublasOperation_t operation) {
    return operation == CUBLAS_OP_N   ? CblasNoTrans
           : operation == CUBLAS_OP_T ? CblasTrans
                                      : CblasConjTrans;
}

static inline enum CBLAS_UPLO half_of(const BlasArguments *is) {
    return is->uplo == CUBLAS_FILL_MODE_UPPER ? CblasUpper : CblasLower;
}

#define TRIANGLE(is)                                                                               \
    half_of(is), transposition((is)->transa),                                                      \
        (is)->diag == CUBLAS_DIAG_UNIT ? CblasUnit : CblasNonUnit

/*
 * Calls the CBLAS function of the precision is->type. The arguments may name `alpha` and `beta`,
 * which a real function takes by value and a complex one by address.
 */
#define CBLAS_CASE(precision, Scalar, reach, function, ...)                                        \
    if (is->type == (precision)) {                                                                 \
        __attribute__((unused)) Scalar alpha = reach at[ALPHA], beta = reach at[BETA];             \
        function(__VA_ARGS__);                                                                     \
    }
#define REAL_CBLAS(name, ...)                                                                      \
    CBLAS_CASE(CUDA_R_32F, float, *(float *), cblas_s##name, __VA_ARGS__)                          \
    CBLAS_CASE(CUDA_R_64F, double, *(double *), cblas_d##name, __VA_ARGS__)
#define COMPLEX_CBLAS(name, ...)                                                                   \
    CBLAS_CASE(CUDA_C_32F, __typeof__(void *), , cblas_c##name, __VA_ARGS__)                       \
    CBLAS_CASE(CUDA_C_64F, __typeof__(void *), , cblas_z##name, __VA_ARGS__)
#define CBLAS(...) REAL_CBLAS(__VA_ARGS__) COMPLEX_CBLAS(__VA_ARGS__)

#endif
