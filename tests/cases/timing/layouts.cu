// Copies and updates by element size, layout and order.
#include "common.h"

template <typename T> __global__ void copy(const T *in, T *out, int offset) {
    int i = blockIdx.x * blockDim.x + threadIdx.x + offset;
    out[i] = in[i];
}

__global__ void scatter(float *out, int stride) {
    out[(size_t)(blockIdx.x * 256 + threadIdx.x) * stride] = 1;
}

__global__ void gather_at_random(const float *in, float *out, unsigned mask) {
    unsigned i = blockIdx.x * 256 + threadIdx.x, x = i * 2654435761u;
    out[i] = in[((x ^ x >> 15) * 2246822519u >> 4) & mask];
}

struct Body {
    float x, y, z, vx, vy, vz, mass, charge;
};

__global__ void move_bodies(Body *bodies) {
    Body &b = bodies[blockIdx.x * 256 + threadIdx.x];
    b.x += b.vx, b.y += b.vy, b.z += b.vz;
}

__global__ void copy_chunks(const float *in, float *out, int chunk) {
    int first = (blockIdx.x * 256 + threadIdx.x) * chunk;
    for (int i = first; i < first + chunk; i++)
        out[i] = in[i];
}

int main() {
    const int n = 1 << 22;
    float *in = device_zeros<float>(8 * n), *out = device_zeros<float>(8 * n);
    copy<<<n / 256, 256>>>(in, out, 0);
    copy<<<n / 256, 256>>>(in, out, 1);
    copy<<<n / 32, 32>>>(in, out, 0);
    copy<<<n / 1024, 1024>>>(in, out, 0);
    copy<<<n / 1024, 256>>>((float4 *)in, (float4 *)out, 0);
    copy<<<n / 64, 256>>>((char *)in, (char *)out, 0);
    for (int stride : {1, 2, 8})
        scatter<<<n / 256, 256>>>(out, stride);
    for (unsigned size : {1 << 10, 1 << 20, 8 * n})
        gather_at_random<<<n / 256, 256>>>(in, out, size - 1);
    move_bodies<<<n / 1024, 256>>>((Body *)in);
    copy_chunks<<<n / 256 / 32, 256>>>(in, out, 32);
    return finish();
}
