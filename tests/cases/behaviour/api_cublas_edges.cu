// cuBLAS with zero factors, infinities and NaNs, and arguments that it refuses.
// flags: -lcublas
// needs: cublas
#include <cmath>
#include <cstdio>
#include <cublas_v2.h>

float *x, *y, *A;

void fill(float *to, float a, float b, float c, float d) {
    const float values[] = {a, b, c, d};
    cudaMemcpy(to, values, sizeof values, cudaMemcpyHostToDevice);
}

void show(const char *what, cublasStatus_t status) {
    float values[4] = {};
    cudaMemcpy(values, y, sizeof values, cudaMemcpyDeviceToHost);
    printf("%s: %s,", what, cublasGetStatusName(status));
    for (float value : values)
        printf(value != value ? " nan" : " %g", value);
    printf("\n");
    fill(x, 1, 2, 3, 4);
    fill(y, 10, 20, 30, 40);
    fill(A, 1, 2, 3, 4);
}

int main() {
    const cublasOperation_t N = CUBLAS_OP_N;
    const float zero = 0, one = 1, two = 2;
    const int int_zero = 0, int_one = 1;
    cublasHandle_t h;
    cublasCreate(&h);
    cudaMalloc(&x, 256);
    cudaMalloc(&y, 256);
    cudaMalloc(&A, 256);

    fill(y, NAN, 2, INFINITY, 4);
    show("scal by 0", cublasSscal(h, 4, &zero, y, 1));
    show("axpy of nothing", cublasSaxpy(h, 0, nullptr, x, 1, y, 1));
    fill(x, INFINITY, 2, 3, 4);
    show("dgmm with infinity", cublasSdgmm(h, CUBLAS_SIDE_LEFT, 2, 2, A, 2, x, 1, y, 2));
    show("geam in place, two pitches", cublasSgeam(h, N, N, 1, 2, &one, y, 1, &one, x, 2, y, 2));
    show("int8 with lda 3",
         cublasGemmEx(h, N, N, 3, 3, 3, &int_one, A, CUDA_R_8I, 3, x, CUDA_R_8I, 3, &int_zero,
                      y + 16, CUDA_R_32I, 3, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
    show("no such math mode", cublasSetMathMode(h, (cublasMath_t)77));
    show("no such pointer mode", cublasSetPointerMode(h, (cublasPointerMode_t)5));
    cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
    show("gemm with alpha 0, no A or B",
         cublasSgemm(h, N, N, 2, 2, 2, &zero, nullptr, 2, nullptr, 2, &two, y, 2));

    cublasDestroy(h);
    cudaFree(x);
    cudaFree(y);
    cudaFree(A);
    return 0;
}
