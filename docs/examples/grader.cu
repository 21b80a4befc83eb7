// Marks three kernels by their counters and findings: cusim run --profile --check grader.cu
#include <cstdio>
#include <cusim.h>

constexpr int N = 32;

template <int Padding, bool Barrier> __global__ void transpose(float *matrix) {
    __shared__ float tile[N][N + Padding];
    tile[threadIdx.y][threadIdx.x] = matrix[threadIdx.y * N + threadIdx.x];
    if (Barrier)
        __syncthreads();
    matrix[threadIdx.y * N + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

bool mark(const char *name, void (*kernel)(float *), float *matrix) {
    cusim_forget_findings();
    kernel<<<1, dim3(N, N)>>>(matrix);
    cudaDeviceSynchronize();

    double conflicts = 0;
    cusim_status status = cusim_counter(CUSIM_LAST_LAUNCH, "shared_ld_bank_conflict", &conflicts);
    if (status != CUSIM_OK) {
        fprintf(stderr, "%s\n", cusim_status_text(status));
        return false;
    }
    printf("%s: %.0f bank conflicts", name, conflicts);
    cusim_finding finding;
    for (size_t i = 0; cusim_get_finding(i, &finding) == CUSIM_OK; i++)
        printf(", %s on line %u", finding.kind, finding.line);
    printf("\n");
    return true;
}

int main() {
    float *matrix;
    cudaMalloc(&matrix, N * N * sizeof(float));
    cudaMemset(matrix, 0, N * N * sizeof(float));
    bool marked = mark("plain", transpose<0, true>, matrix) &&
                  mark("hasty", transpose<1, false>, matrix) &&
                  mark("padded", transpose<1, true>, matrix);
    cudaFree(matrix);
    return marked ? 0 : 1;
}
