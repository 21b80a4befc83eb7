// cuBLAS on small whole numbers, whose results are exact in every precision.
// needs: cublas
#include <cstdio>
#include <cublas_v2.h>
#include <cuda_fp16.h>

constexpr int SIZE = 24;
cublasHandle_t handle;
const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
const cublasFillMode_t LOWER = CUBLAS_FILL_MODE_LOWER, UPPER = CUBLAS_FILL_MODE_UPPER;

template <class Real> Real *numbers(int factor) {
    Real values[SIZE], *memory;
    for (int i = 0; i < SIZE; i++)
        values[i] = (Real)(float)((i * factor + 1) % 7 - 3);
    cudaMalloc(&memory, sizeof values);
    cublasSetVector(SIZE, sizeof(Real), values, 1, memory, 1);
    return memory;
}

template <class Real>
void show(const char *label, cublasStatus_t status, Real *memory, int count = 12) {
    Real values[SIZE];
    cublasGetVector(count, sizeof(Real), memory, 1, values, 1);
    printf("%s %s:", label, status ? cublasGetStatusName(status) : "ok");
    for (int i = 0; i < count; i++)
        printf(" %g", (float)values[i] + 0.0);
    printf("\n");
}

// Each call writes to fresh numbers at `c`.
#define TRY(Real, routine, ...)                                                                    \
    do {                                                                                           \
        Real *a = numbers<Real>(2), *b = numbers<Real>(3), *c = numbers<Real>(5);                  \
        Real two = (Real)2.0f, three = (Real)3.0f, zero = (Real)0.0f;                              \
        (void)a, (void)b, (void)two, (void)three, (void)zero;                                      \
        show(#routine, cublas##routine(handle, __VA_ARGS__), c);                                   \
    } while (0)

void level1() {
    float *x = numbers<float>(2), *y = numbers<float>(3), sum, norm, dot;
    int largest, smallest;
    cuComplex plain, conjugated;
    cublasIsamax(handle, 6, x, 2, &largest);
    cublasIsamin(handle, 12, x, 1, &smallest);
    cublasSasum(handle, 12, x, 1, &sum);
    cublasScnrm2(handle, 6, (cuComplex *)x, 1, &norm);
    cublasSdot(handle, 6, x, 2, y, -1, &dot);
    cublasCdotu(handle, 4, (cuComplex *)x, 1, (cuComplex *)y, 1, &plain);
    cublasCdotc(handle, 4, (cuComplex *)x, 1, (cuComplex *)y, 1, &conjugated);
    printf("%d %d %g %.4f %g, %g %g, %g %g\n", largest, smallest, sum, norm, dot, plain.x, plain.y,
           conjugated.x, conjugated.y);
    TRY(float, Saxpy, 5, &two, a, 1, c, 2);
    TRY(double, Dscal, 4, &three, c, 3);
    TRY(float, Scopy, 5, a, -1, c, 1);
    TRY(double, Dswap, 5, a, 2, c, 1);
    TRY(float, Srot, 5, a, 1, c, 1, &two, &three);
    TRY(float, Csscal, 3, &two, (cuComplex *)c, 2);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    TRY(float, Sdot, 5, a, 1, b, 1, c + 1);
    TRY(float, Saxpy, 5, b, a, 1, c, 1);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
}

void level2() {
    TRY(float, Sgemv, N, 3, 4, &two, a, 5, b, 1, &three, c, 2);
    TRY(double, Dgemv, T, 3, 4, &two, a, 3, b, 2, &zero, c, 1);
    TRY(float, Sgbmv, N, 4, 4, 1, 1, &two, a, 3, b, 1, &three, c, 1);
    TRY(float, Ssymv, UPPER, 4, &two, a, 4, b, 1, &three, c, 1);
    TRY(double, Dtrmv, LOWER, T, CUBLAS_DIAG_NON_UNIT, 4, a, 4, c, 1);
    TRY(float, Strsv, UPPER, N, CUBLAS_DIAG_UNIT, 4, a, 4, c, 1);
    TRY(float, Sger, 3, 3, &two, a, 1, b, 2, c, 4);
    TRY(double, Dsyr, LOWER, 3, &two, a, 1, c, 4);
}

template <class Real> Real **listOf(Real *first, Real *second) {
    Real *pointers[] = {first, second}, **list;
    cudaMalloc(&list, sizeof pointers);
    cudaMemcpy(list, pointers, sizeof pointers, cudaMemcpyHostToDevice);
    return list;
}

void level3() {
    const cublasSideMode_t LEFT = CUBLAS_SIDE_LEFT, RIGHT = CUBLAS_SIDE_RIGHT;
    const cuDoubleComplex turn = {0, 1};
    TRY(float, Sgemm, N, T, 3, 2, 4, &two, a, 4, b, 2, &three, c, 5);
    TRY(double, Zgemm, CUBLAS_OP_C, N, 2, 3, 2, &turn, (cuDoubleComplex *)a, 2,
        (cuDoubleComplex *)b, 2, &turn, (cuDoubleComplex *)c, 2);
    TRY(__half, Hgemm, T, N, 3, 2, 4, &two, a, 4, b, 4, &three, c, 4);
    TRY(double, DgemmStridedBatched, N, N, 2, 2, 2, &two, a, 2, 5, b, 2, 0, &zero, c, 2, 4, 3);
    TRY(float, SgemmBatched, N, N, 2, 2, 3, &two, listOf(a, b), 2, listOf(b, a), 3, &three,
        listOf(c + 6, c), 2, 2);
    TRY(float, GemmEx, N, N, 4, 2, 4, &two, numbers<__half>(2), CUDA_R_16F, 4, numbers<__half>(3),
        CUDA_R_16F, 4, &three, c, CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    TRY(int, GemmEx, T, N, 4, 2, 4, &two, numbers<signed char>(2), CUDA_R_8I, 4,
        numbers<signed char>(3), CUDA_R_8I, 4, &zero, c, CUDA_R_32I, 4, CUDA_R_32I,
        CUBLAS_GEMM_DEFAULT);
    TRY(float, Ssymm, RIGHT, LOWER, 2, 3, &two, a, 3, b, 2, &three, c, 2);
    TRY(double, Dsyrk, UPPER, T, 3, 2, &two, a, 2, &three, c, 4);
    TRY(float, Strmm, LEFT, UPPER, N, CUBLAS_DIAG_NON_UNIT, 3, 2, &two, a, 3, b, 3, c, 4);
    TRY(double, Dtrsm, RIGHT, LOWER, T, CUBLAS_DIAG_UNIT, 3, 3, &two, a, 3, c, 4);
    TRY(float, Sgeam, T, N, 3, 4, &two, a, 4, &three, b, 3, c, 3);
    TRY(float, Sgeam, T, N, 3, 4, &two, a, 4, &zero, nullptr, 3, c, 3);
    TRY(double, Ddgmm, RIGHT, 3, 4, a, 3, b, 2, c, 3);
    TRY(float, Sgemm, N, N, 3, 2, 0, &two, a, 3, b, 1, &three, c, 3);
}

void replayed() {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    float *x = numbers<float>(2), *y = numbers<float>(3), factor = 2;
    cudaStreamCreate(&stream);
    cublasSetStream(handle, stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cublasStatus_t status = cublasSaxpy(handle, 12, &factor, x, 1, y, 1);
    cudaStreamEndCapture(stream, &graph);
    factor = 100;
    cudaGraphInstantiate(&exec, graph, 0);
    for (int i = 0; i < 3; i++)
        cudaGraphLaunch(exec, stream);
    show("replayed", status, y);
}

int main() {
    cublasCreate(&handle);
    level1();
    level2();
    level3();
    replayed();
    cublasDestroy(handle);
    cudaDeviceReset();
}
