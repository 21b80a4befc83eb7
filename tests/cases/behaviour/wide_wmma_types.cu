// wmma on every element type: the product, and which element each lane's fragment holds.
#include <cuda_bf16.h>
#include <mma.h>

using namespace nvcuda::wmma;

template <class Element, class Stored, class Sum, int M, int N, int K, class Layout>
__global__ void multiply() {
    __shared__ __align__(32) Stored a[32 * 32], b[32 * 32];
    __shared__ __align__(32) Sum c[M * N];
    for (int i = threadIdx.x; i < 32 * 32; i += 32) {
        a[i] = (Stored)(float)(i * 7 % 13);
        b[i] = (Stored)(float)(i * 5 % 11);
    }
    for (int i = threadIdx.x; i < M * N; i += 32)
        c[i] = (Sum)(float)i;
    __syncthreads();
    fragment<matrix_a, M, N, K, Element, Layout> left;
    fragment<matrix_b, M, N, K, Element, col_major> right;
    fragment<accumulator, M, N, K, Sum> sum;
    load_matrix_sync(left, a, 32);
    load_matrix_sync(right, b, 32);
    load_matrix_sync(sum, c, N, mem_row_major);
    int held = (int)(float)sum.x[sum.num_elements - 1];
    mma_sync(sum, left, right, sum);
    store_matrix_sync(c, sum, M, mem_col_major);
    __syncthreads();
    unsigned digest = 0;
    for (int i = 0; i < M * N; i++)
        digest = digest * 31 + (unsigned)(float)c[i];
    if (threadIdx.x == 13)
        printf("%dx%dx%d: %08x, fragments of %d, %d and %d, the last being element %d\n", M, N, K,
               digest, left.num_elements, right.num_elements, sum.num_elements, held);
}

int main() {
    multiply<half, half, float, 16, 16, 16, col_major><<<1, 32>>>();
    multiply<half, half, half, 32, 8, 16, row_major><<<1, 32>>>();
    multiply<nv_bfloat16, nv_bfloat16, float, 8, 32, 16, row_major><<<1, 32>>>();
    multiply<precision::tf32, float, float, 16, 16, 8, row_major><<<1, 32>>>();
    multiply<signed char, signed char, int, 16, 16, 16, row_major><<<1, 32>>>();
    multiply<double, double, double, 8, 8, 4, col_major><<<1, 32>>>();
    return cudaDeviceSynchronize();
}
