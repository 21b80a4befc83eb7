// Texture and surface references, which CUDA 12 removed. The output is worked out from the source.
// hardware: skip
#include <cstdio>

texture<int, 1, cudaReadModeElementType> numbers;
texture<float, cudaTextureType2D> image;
static texture<uchar2, 2, cudaReadModeNormalizedFloat> bytes;
surface<void, 2> canvas;

__global__ void fetch(int skipped) {
    printf("%d %d\n", tex1Dfetch(numbers, skipped), tex1Dfetch(numbers, skipped + 2));
}

__global__ void paint() {
    surf2Dwrite(10.0f * threadIdx.x + threadIdx.y, canvas, 4 * threadIdx.x, threadIdx.y);
}

__global__ void sample() {
    printf("%g %g\n", tex2D(image, 1.25f, 0.5f), tex2D(bytes, 0, 0).y);
}

int main() {
    int values[] = {0x3300, 11, 22, 33, 44, 55}, *memory;
    size_t offset;
    cudaMalloc(&memory, sizeof values);
    cudaMemcpy(memory, values, sizeof values, cudaMemcpyHostToDevice);
    cudaBindTexture(nullptr, numbers, memory);
    fetch<<<1, 1>>>(0);
    cudaBindTexture(&offset, numbers, memory + 3, 3 * sizeof(int));
    fetch<<<1, 1>>>(offset / sizeof(int));
    cudaUnbindTexture(numbers);

    cudaArray *array;
    cudaMallocArray(&array, &image.channelDesc, 2, 2, cudaArraySurfaceLoadStore);
    cudaBindSurfaceToArray(canvas, array);
    cudaBindTextureToArray(image, array);
    cudaBindTexture2D(nullptr, bytes, memory, 2, 1, 32);
    paint<<<1, dim3(2, 2)>>>();
    sample<<<1, 1>>>();
    image.filterMode = cudaFilterModeLinear;
    sample<<<1, 1>>>();
    cudaFreeArray(array);
    cudaFree(memory);
}
