// One table, read from constant memory in two ways, and through a texture.
#include "../course.h"

constexpr int ENTRIES = 32;

__constant__ float table[ENTRIES];

__global__ void same_entry(float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[blockIdx.x % ENTRIES];
}

__global__ void own_entry(float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[i % ENTRIES];
}

// Entry k lies at k + 0.5, so these are the points -1, -0.5, 0, 0.5, 1... of the table.
__global__ void interpolate(cudaTextureObject_t texture, float *out) {
    out[threadIdx.x] = tex1D<float>(texture, threadIdx.x * 0.5f - 0.5f);
}

cudaTextureObject_t make_texture(cudaArray_t array) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaTextureDesc sampling = {};
    sampling.addressMode[0] = cudaAddressModeClamp;
    sampling.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
}

int main() {
    const int n = 8192, threads = 256;
    float entries[ENTRIES], *out = allocate<float>(n);
    for (int k = 0; k < ENTRIES; k++)
        entries[k] = 10 * (k + 1);
    std::vector<float> by_block(n), by_thread(n);
    for (int i = 0; i < n; i++) {
        by_block[i] = entries[i / threads % ENTRIES];
        by_thread[i] = entries[i % ENTRIES];
    }

    CHECK(cudaMemcpyToSymbol(table, entries, sizeof entries));
    same_entry<<<n / threads, threads>>>(out);
    int wrong = verify("same_entry", out, by_block);
    own_entry<<<n / threads, threads>>>(out);
    wrong += verify("own_entry", out, by_thread);

    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    CHECK(cudaMallocArray(&array, &format, ENTRIES));
    CHECK(cudaMemcpy2DToArray(array, 0, 0, entries, sizeof entries, sizeof entries, 1,
                              cudaMemcpyHostToDevice));
    cudaTextureObject_t texture = make_texture(array);
    interpolate<<<1, 7>>>(texture, out);
    for (float value : download(out, 7))
        printf("%g ", value);
    wrong += verify<float>("interpolated", out, {10, 10, 10, 15, 20, 25, 30});

    CHECK(cudaDestroyTextureObject(texture));
    CHECK(cudaFreeArray(array));
    CHECK(cudaFree(out));
    return wrong != 0;
}
