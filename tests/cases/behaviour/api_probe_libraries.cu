// cuBLAS and cuRAND, with arguments at the edges. Each routine is called with one thing changed.
// flags: -std=c++17 -lcublas -lcurand
// needs: cublas
#include "probe.h"
#include <cmath>
#include <cublas_v2.h>
#include <curand.h>
#include <fcntl.h>

constexpr int Room = 16;
static float *memory;
static cublasHandle_t handle;

struct Arguments {
    cublasHandle_t h = handle;
    int m = 2, n = 2, k = 2, kl = 0, ku = 1, lda = 2, ldb = 2, ldc = 2, incx = 1, incy = 1,
        batches = 2;
    cublasOperation_t transa = CUBLAS_OP_N, transb = CUBLAS_OP_N;
    cublasFillMode_t uplo = CUBLAS_FILL_MODE_LOWER;
    cublasDiagType_t diag = CUBLAS_DIAG_NON_UNIT;
    cublasSideMode_t side = CUBLAS_SIDE_LEFT;
    float factors[2] = {2, 3}, answer = -1, *alpha = factors, *beta = factors + 1,
          *result = &answer;
    float *A = memory, *B = A + Room, *C = B + Room, *X = C + Room, *Y = X + Room;
    float values[5][Room];
};

// A change applies to the routines whose call names its first word.
struct Change {
    const char *text;
    void (*make)(Arguments &);
};

#define CHANGE(...)                                                                                \
    {                                                                                              \
#__VA_ARGS__, [](Arguments & is) { is.__VA_ARGS__; }                                       \
    }
#define NAN_IN(index) is.values[index][0] = NAN
static const Change changes[] = {
    CHANGE(h = handle),
    CHANGE(h = nullptr),
    CHANGE(m = 0),
    CHANGE(m = -1),
    CHANGE(n = 0),
    CHANGE(n = -1),
    CHANGE(k = 0),
    CHANGE(k = -1),
    CHANGE(kl = -1),
    CHANGE(ku = 2),
    CHANGE(lda = 1),
    CHANGE(ldb = 1),
    CHANGE(ldc = 1),
    CHANGE(lda = is.ldb = is.ldc = is.m = is.n = is.k = 0),
    CHANGE(lda = 1, is.n = 0),
    CHANGE(incx = 0),
    CHANGE(incx = -1),
    CHANGE(incy = -1),
    CHANGE(incy = 0, is.n = is.m = 1),
    CHANGE(incx = is.n = 0),
    CHANGE(batches = 0),
    CHANGE(batches = -1),
    CHANGE(transa = CUBLAS_OP_C),
    CHANGE(transa = (cublasOperation_t)3),
    CHANGE(transb = (cublasOperation_t)3),
    CHANGE(uplo = CUBLAS_FILL_MODE_FULL),
    CHANGE(diag = (cublasDiagType_t)2),
    CHANGE(side = (cublasSideMode_t)2),
    CHANGE(alpha = nullptr, is.n = 0),
    CHANGE(alpha[0] = 0, NAN_IN(0), NAN_IN(1), NAN_IN(3)),
    CHANGE(beta[0] = 0, NAN_IN(2), NAN_IN(4)),
    CHANGE(result[0] = -1, NAN_IN(3)),
    CHANGE(result[0] = -1, is.values[3][1] = NAN),
};

// NVIDIA's library complains on standard output, where cusim makes a finding.
template <class Call> int quietly(Call call) {
    int output = dup(1), nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, 1);
    int status = call();
    fflush(stdout);
    dup2(output, 1);
    close(output);
    close(nowhere);
    return status;
}

static int call(const Change &change, cublasStatus_t (*routine)(Arguments &)) {
    Arguments is;
    for (int i = 0; i < 5 * Room; i++)
        is.values[i / Room][i % Room] = 1 << (i * 7 + i / Room) % 3;
    change.make(is);
    float before[5][Room];
    memcpy(before, is.values, sizeof before);
    cudaMemcpy(memory, before, sizeof before, cudaMemcpyHostToDevice);
    int status = quietly([&] { return routine(is); });
    cudaMemcpy(is.values, memory, sizeof before, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 5 * Room; i++) {
        float now = is.values[i / Room][i % Room], was = before[i / Room][i % Room];
        if (now != was && !(now != now && was != was))
            note(now == now ? " %c%d=%g" : " %c%d=nan", "ABCXY"[i / Room], i % Room, now + 0.0f);
    }
    if (is.answer != -1)
        note(is.answer == is.answer ? " result %.4g" : " result nan", is.answer);
    return status;
}

// Where NVIDIA's library departs from what it documents, and cusim does not.
static bool is_open(const char *question) {
    for (const char *start :
         {"cublasSgemv, incx = 0", "cublasSgemv, incy = 0", "cublasSgemv, transa = (",
          "cublasSgbmv, alpha[0]", "cublasSsymv, alpha[0]", "cublasSsymm, alpha[0]",
          "cublasSsyrk, alpha[0]", "cublasStrmm, alpha[0]", "cublasStrsm, alpha[0]"})
        if (strncmp(question, start, strlen(start)) == 0)
            return true;
    return false;
}

static void vary(const char *name, const char *arguments, cublasStatus_t (*routine)(Arguments &)) {
    for (const Change &change : changes)
        if (strstr(arguments, text(" %.*s,", (int)strcspn(change.text, " ["), change.text)) &&
            !is_open(text("%s, %s", name, change.text)))
            ASK_AS(text("%s, %s", name, change.text), call(change, routine));
}

#define VARY(name, ...)                                                                            \
    vary(#name, " h, " #__VA_ARGS__ ",", [](Arguments &is) {                                       \
        auto &[h, m, n, k, kl, ku, lda, ldb, ldc, incx, incy, batches, transa, transb, uplo, diag, \
               side, factors, answer, alpha, beta, result, A, B, C, X, Y, values] = is;            \
        return name(h, __VA_ARGS__);                                                               \
    })

template <class Find>
cublasStatus_t position(Find find, cublasHandle_t h, int n, float *x, int incx, float *result) {
    int found = -1;
    cublasStatus_t status = find(h, n, x, incx, result ? &found : nullptr);
    if (result)
        *result = found;
    return status;
}

#define Isamax(...) position(cublasIsamax, __VA_ARGS__)
#define Isamin(...) position(cublasIsamin, __VA_ARGS__)

static void routines() {
    VARY(Isamax, n, X, incx, result);
    VARY(Isamin, n, X, incx, result);
    VARY(cublasSasum, n, X, incx, result);
    VARY(cublasSnrm2, n, X, incx, result);
    VARY(cublasSdot, n, X, incx, Y, incy, result);
    VARY(cublasSaxpy, n, alpha, X, incx, Y, incy);
    VARY(cublasScopy, n, X, incx, Y, incy);
    VARY(cublasSscal, n, alpha, X, incx);
    VARY(cublasSgemv, transa, m, n, alpha, A, lda, X, incx, beta, Y, incy);
    VARY(cublasSgbmv, transa, m, n, kl, ku, alpha, A, lda, X, incx, beta, Y, incy);
    VARY(cublasSsymv, uplo, n, alpha, A, lda, X, incx, beta, Y, incy);
    VARY(cublasStrmv, uplo, transa, diag, n, A, lda, X, incx);
    VARY(cublasStrsv, uplo, transa, diag, n, A, lda, X, incx);
    VARY(cublasSger, m, n, alpha, X, incx, Y, incy, C, lda);
    VARY(cublasSsyr, uplo, n, alpha, X, incx, C, lda);
    VARY(cublasSgemm, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc);
    VARY(cublasSgemmStridedBatched, transa, transb, m, n, k, alpha, A, lda, 4, B, ldb, 0, beta, C,
         ldc, 4, batches);
    VARY(cublasSsymm, side, uplo, m, n, alpha, A, lda, B, ldb, beta, C, ldc);
    VARY(cublasSsyrk, uplo, transa, n, k, alpha, A, lda, beta, C, ldc);
    VARY(cublasStrmm, side, uplo, transa, diag, m, n, alpha, A, lda, B, ldb, C, ldc);
    VARY(cublasStrsm, side, uplo, transa, diag, m, n, alpha, A, lda, C, ldb);
    VARY(cublasSgeam, transa, transb, m, n, alpha, A, lda, beta, B, ldb, C, ldc);
    VARY(cublasSdgmm, side, m, n, A, lda, X, incx, C, ldc);
    VARY(cublasSswap, n, X, 1, Y, incy);
    VARY(cublasSrot, n, X, 1, Y, incy, alpha, beta);
}

static cublasStatus_t typed(int in, int out, int compute, int leading = 4, int offset = 0,
                            int algorithm = -1) {
    const double zero[2] = {}, one[2] = {1.0000001};
    return cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 2, one, (char *)memory + offset,
                        (cudaDataType)in, leading, memory, (cudaDataType)in, 4, zero, memory + 128,
                        (cudaDataType)out, 4, (cublasComputeType_t)compute,
                        (cublasGemmAlgo_t)algorithm);
}

static void settings() {
    float host[8] = {};
    int n;
    cudaStream_t stream;
    cublasMath_t math;
    for (int compute : {64, 68, 70, 72, 74, 77, 99})
        for (int in : {CUDA_R_16F, CUDA_R_16BF, CUDA_R_8I, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F})
            ASK_AS(text("compute %d from %d", compute, in), [&] {
                for (int out :
                     {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32I, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F})
                    note(" %d", typed(in, out, compute));
                return 0;
            }());
    ASK(typed(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 6));
    ASK(typed(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 4, 1));
    ASK(typed(CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F, 3));
    for (int algorithm : {-2, 23, 24, 99, 115, 116, 999})
        ASK_AS(text("algorithm %d", algorithm), quietly([&] {
                   return typed(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F, 4, 0, algorithm);
               }));
    ASK(cublasCreate(nullptr));
    ASK(cublasDestroy(nullptr));
    ASK(cublasGetVersion(nullptr, &n));
    ASK(cublasGetVersion(handle, nullptr));
    ASK(cublasSetStream(nullptr, 0));
    ASK(cublasGetStream(nullptr, &stream));
    ASK(cublasGetStream(handle, nullptr));
    ASK(cublasGetPointerMode(handle, nullptr));
    ASK(cublasGetMathMode(handle, nullptr));
    ASK(cublasGetAtomicsMode(handle, nullptr));
    ASK(cublasSetAtomicsMode(handle, (cublasAtomicsMode_t)2));
    for (int mode : {1, 2, 3, 4, 5, 8, 9, 16, 19, 32, 0})
        GET(math, (note(" %d", cublasSetMathMode(handle, (cublasMath_t)mode)),
                   cublasGetMathMode(handle, &math)));
    for (int count : {0, 2})
        for (int step : {-1, 0, 1, 2}) {
            ASK_AS(text("set %d by %d", count, step),
                   cublasSetVector(count, 4, host, step, memory, 1));
            ASK_AS(text("get %d rows of %d", count, step),
                   cublasGetMatrix(count, 2, 4, memory, step, host, 2));
        }
    ASK(cublasSetVector(2, 0, host, 1, memory, 1));
    ASK(cublasSetVector(2, 4, nullptr, 1, memory, 1));
    ASK(cublasSetVector(2, 4, host, 1, host + 4, 1));
    ASK(cublasGetVector(2, 4, host, 1, memory, 1));
    ASK(cublasSetMatrix(2, 1, 4, host, 1, memory, 1));
    ASK(cublasSetMatrix(2, 2, -4, host, 2, memory, 2));
    ASK(cublasSetWorkspace(nullptr, memory, 256));
    ASK(cublasSetWorkspace(handle, memory + 1, 256));
    ASK(cublasSetWorkspace(handle, nullptr, 256));
    ASK(cublasSetWorkspace(handle, nullptr, 0));
    for (int status : {0, 1, 2, 3, 7, 8, 11, 13, 14, 15, 16, 17})
        ASK_AS(text("%s: %s", cublasGetStatusName((cublasStatus_t)status),
                    cublasGetStatusString((cublasStatus_t)status)),
               status);
}

static void random_numbers() {
    curandGenerator_t g;
    unsigned *words = (unsigned *)memory;
    ASK(curandCreateGenerator(nullptr, CURAND_RNG_PSEUDO_DEFAULT));
    ASK(curandCreateGenerator(&g, (curandRngType_t)7));
    ASK(curandCreateGeneratorHost(&g, (curandRngType_t)7));
    ASK(curandDestroyGenerator(nullptr));
    ASK(curandSetStream(nullptr, 0));
    ASK(curandSetPseudoRandomGeneratorSeed(nullptr, 1));
    ASK(curandSetGeneratorOffset(nullptr, 1));
    ASK(curandSetGeneratorOrdering(nullptr, CURAND_ORDERING_QUASI_DEFAULT));
    ASK(curandSetQuasiRandomGeneratorDimensions(nullptr, 1));
    ASK(curandGenerateSeeds(nullptr));
    ASK(curandGenerate(nullptr, words, 2));
    ASK(curandGeneratePoisson(nullptr, words, 2, -1));
    for (auto type :
         {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
        auto next = [&] {
            unsigned word = 0;
            curandGenerate(g, words, 1);
            return cudaMemcpy(&word, words, 4, cudaMemcpyDeviceToHost), word;
        };
        curandCreateGenerator(&g, type);
        GET(next(), curandGenerate(g, nullptr, 0));
        GET(next(), curandGenerateUniform(g, memory, 3));
        GET(next(), curandGenerateNormal(g, memory, 0, 0, 1));
        GET(next(), curandGenerateNormal(g, memory, 3, 0, 1));
        GET(next(), curandGenerateNormal(g, memory, 2, 0, -1));
        GET(next(), curandGenerateLogNormalDouble(g, (double *)memory, 1, 0, 1));
        GET(next(), curandSetPseudoRandomGeneratorSeed(g, 0));
        GET(next(), curandSetGeneratorOffset(g, 0));
        GET(next(), curandGenerateSeeds(g));
        GET(next(), curandSetGeneratorOffset(g, 1ull << 40));
        for (double mean : {-1.0, 0.0, 1e-9, 400000.0, 400001.0})
            ASK_AS(text("Poisson with mean %g", mean), curandGeneratePoisson(g, words, 2, mean));
        ASK(curandSetQuasiRandomGeneratorDimensions(g, 1));
        for (int order : {0, 100, 101, 102, 103, 104, 105, 201})
            ASK_AS(text("ordering %d", order),
                   curandSetGeneratorOrdering(g, (curandOrdering_t)order));
        ASK(curandDestroyGenerator(g));
    }
}

static void questions() {
    cudaMalloc(&memory, 4096);
    cublasCreate(&handle);
    routines();
    settings();
    random_numbers();
    cublasDestroy(handle);
}
