// A grid in two dimensions paints each pixel with its block's letter; one in three fills a volume.
#include "../course.h"

__global__ void paint(char *image, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        image[y * width + x] = 'a' + blockIdx.y * gridDim.x + blockIdx.x;
}

__global__ void label(int *volume, int width, int height, int depth) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < width && y < height && z < depth)
        volume[(z * height + y) * width + x] = 10000 * z + 100 * y + x;
}

int blocks_for(int elements, int threads) {
    return (elements + threads - 1) / threads;
}

int main() {
    const int width = 20, height = 6, depth = 5;
    char *image = allocate<char>(width * height);
    int *volume = allocate<int>(width * height * depth);

    dim3 tile(8, 4);
    dim3 tiles(blocks_for(width, tile.x), blocks_for(height, tile.y));
    paint<<<tiles, tile>>>(image, width, height);
    std::vector<char> pixels = download(image, width * height);
    for (int y = 0; y < height; y++)
        printf("%.*s\n", width, &pixels[y * width]);

    dim3 brick(8, 4, 2);
    dim3 bricks(blocks_for(width, brick.x), blocks_for(height, brick.y),
                blocks_for(depth, brick.z));
    label<<<bricks, brick>>>(volume, width, height, depth);
    std::vector<int> expected;
    for (int z = 0; z < depth; z++)
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                expected.push_back(10000 * z + 100 * y + x);
    int wrong = verify("label", volume, expected);

    CHECK(cudaFree(image));
    CHECK(cudaFree(volume));
    return wrong != 0;
}
