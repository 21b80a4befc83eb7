// Barriers, occupancy, local memory and uneven work.
#include "common.h"

__global__ void scan(const float *in, float *out) {
    __shared__ float s[1024];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    s[t] = in[i];
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        __syncthreads();
        float left = t >= gap ? s[t - gap] : 0;
        __syncthreads();
        s[t] += left;
    }
    out[i] = s[t];
}

__global__ void bitonic(float *data) {
    __shared__ float s[512];
    int t = threadIdx.x;
    s[t] = data[blockIdx.x * 512 + t] + t * 37 % 101;
    __syncthreads();
    for (int size = 2; size <= 512; size *= 2)
        for (int gap = size / 2; gap; gap /= 2) {
            if ((t ^ gap) > t && (s[t] > s[t ^ gap]) == !(t & size)) {
                float held = s[t];
                s[t] = s[t ^ gap];
                s[t ^ gap] = held;
            }
            __syncthreads();
        }
    data[blockIdx.x * 512 + t] = s[t];
}

__global__ void scale(const float *in, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 2 * in[i];
}

__global__ void own_table(float *out, int step) {
    float table[64];
    for (int k = 0; k < 64; k++)
        table[k] = k + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < 64; k++)
        sum += table[(k * 5 + threadIdx.x * step + blockIdx.x) % 64];
    out[blockIdx.x * 256 + threadIdx.x] = sum;
}

__global__ void mandelbrot(float *out, int n) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, k = 0;
    float cr = 3.0f * x / n - 2, ci = 3.0f * y / n - 1.5f, r = 0, i = 0;
    for (; k < 512 && r * r + i * i < 4; k++) {
        float next = r * r - i * i + cr;
        i = 2 * r * i + ci;
        r = next;
    }
    out[y * n + x] = k;
}

template <bool TILED> __global__ void forces(const float4 *bodies, float *out, int n) {
    __shared__ float4 tile[128];
    float4 own = bodies[blockIdx.x * 128 + threadIdx.x];
    float sum = 0;
    for (int base = 0; base < n; base += 128) {
        if (TILED) {
            __syncthreads();
            tile[threadIdx.x] = bodies[base + threadIdx.x];
            __syncthreads();
        }
        for (int j = 0; j < 128; j++) {
            float4 other = TILED ? tile[j] : bodies[base + j];
            float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            sum += other.w * dx * inverse * inverse * inverse;
        }
    }
    out[blockIdx.x * 128 + threadIdx.x] = sum;
}

__global__ void serial_sum(const float *in, float *out, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[i];
    *out = sum;
}

int main() {
    const int n = 1 << 21;
    float *in = device_zeros<float>(n), *out = device_zeros<float>(n);
    scan<<<n / 128, 128>>>(in, out);
    scan<<<n / 1024, 1024>>>(in, out);
    bitonic<<<1024, 512>>>(out);
    scale<<<n / 64, 64>>>(in, out);
    scale<<<n / 64, 64, 48 << 10>>>(in, out);
    own_table<<<1024, 256>>>(out, 0);
    own_table<<<1024, 256>>>(out, 1);
    mandelbrot<<<dim3(48, 48), dim3(16, 16)>>>(out, 768);
    forces<false><<<32, 128>>>((float4 *)in, out, 4096);
    forces<true><<<32, 128>>>((float4 *)in, out, 4096);
    serial_sum<<<1, 1>>>(in, out, 1 << 16);
    return finish();
}
