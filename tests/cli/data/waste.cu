// One kernel for each kind of waste, named after the pattern that explains it, and good kernels.
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

struct Body {
    float x, y, z, mass;
};

__constant__ float table[32];

__global__ void stride(const float *in, float *out, int gap) {
    out[THREAD] = in[THREAD * gap];
}

__global__ void misaligned(const float *in, float *out) {
    out[THREAD] = in[THREAD + 1];
}

__global__ void structures(const Body *in, float *out) {
    out[THREAD] = in[THREAD].mass;
}

__global__ void column(const float *in, float *out, int n) {
    for (int k = 0; k < n; k++)
        out[THREAD * n + k] = in[k * n + THREAD];
}

__global__ void scattered(const int *where, float *out) {
    out[where[THREAD]] = 1;
}

template <int PAD> __device__ void transpose(float *out) {
    __shared__ float tile[32][32 + PAD];
    tile[threadIdx.y][threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void column_of_tile(float *out) {
    transpose<0>(out);
}

__global__ void stride_in_banks(float *out) {
    __shared__ float part[256];
    part[2 * threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = part[0];
}

__global__ void serialised(float *out) {
    out[THREAD] = table[threadIdx.x % 32];
}

__global__ void collisions(const float *in, float *out) {
    atomicAdd(out, in[THREAD]);
}

__global__ void local(float *out, int n) {
    float own[32];
    for (int k = 0; k < n; k++)
        own[k] = k;
    out[THREAD] = own[threadIdx.x % n];
}

__global__ void divergence(float *out, int n) {
    float x = 1;
    if (threadIdx.x % 2)
        for (int k = 0; k < n; k++)
            x = x * x + 1;
    out[THREAD] = x;
}

__global__ void divergence_in_loop(float *out) {
    float x = 0;
    for (int k = 0; k < threadIdx.x % 32 * 8; k++)
        x = x * x + 1;
    out[THREAD] = x;
}

__global__ void good_tile(float *out) {
    transpose<1>(out);
}

__global__ void good_ragged(const float *in, float *out, int n) {
    if (THREAD < n)
        out[THREAD] = in[THREAD] + table[3];
}

__global__ void good_stencil(const float *in, float *out, int n) {
    int i = THREAD;
    if (i > 0 && i < n - 1)
        out[i] = in[i - 1] + in[i] + in[i + 1];
}

__global__ void good_product(const float *a, float *out, int n) {
    int row = blockIdx.y * 16 + threadIdx.y, col = THREAD;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * a[k * n + col];
    out[row * n + col] = sum;
}

__global__ void good_sum(const float *in, float *out) {
    __shared__ float part[256];
    part[threadIdx.x] = in[THREAD];
    for (int gap = 128; gap > 0; gap /= 2) {
        __syncthreads();
        if (threadIdx.x < gap)
            part[threadIdx.x] += part[threadIdx.x + gap];
    }
    if (threadIdx.x == 0)
        atomicAdd(out, part[0]);
}

__global__ void good_count(int *out) {
    atomicAdd(out, 1);
}

int main() {
    const int n = 64, count = n * n;
    float *in, *out;
    int *where, places[256];
    cudaMalloc(&in, count * sizeof *in);
    cudaMalloc(&out, count * sizeof *out);
    cudaMalloc(&where, sizeof places);
    cudaMemset(in, 0, count * sizeof *in);
    for (int i = 0; i < 256; i++)
        places[i] = i * (i + 1) / 2 % count;
    cudaMemcpy(where, places, sizeof places, cudaMemcpyHostToDevice);
    stride<<<4, 128>>>(in, out, 2);
    misaligned<<<4, 128>>>(in, out);
    structures<<<4, 128>>>((Body *)in, out);
    column<<<1, n>>>(in, out, n);
    scattered<<<2, 128>>>(where, out);
    column_of_tile<<<1, dim3(32, 32)>>>(out);
    stride_in_banks<<<1, 128>>>(out);
    serialised<<<4, 128>>>(out);
    collisions<<<4, 128>>>(in, out);
    local<<<4, 128>>>(out, 32);
    divergence<<<4, 128>>>(out, 100);
    divergence_in_loop<<<4, 128>>>(out);
    good_tile<<<1, dim3(32, 32)>>>(out);
    good_ragged<<<4, 128>>>(in, out, 389);
    good_stencil<<<4, 128>>>(in, out, 512);
    good_product<<<dim3(4, 4), dim3(16, 16)>>>(in, out, n);
    good_sum<<<16, 256>>>(in, out);
    good_count<<<4, 128>>>(where);
    good_ragged<<<100, 4>>>(in, out, 389);
    cudaFree(in);
    cudaFree(out);
    cudaFree(where);
}
