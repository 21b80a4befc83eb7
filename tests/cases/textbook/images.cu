// Image filters on bytes, packed pixels and floats.
#include "common.h"

__constant__ float weights[9] = {1, 2, 3, 4, 5, 4, 3, 2, 1};

__global__ void grey_bytes(const unsigned char *rgb, unsigned char *grey, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) {
        int i = y * w + x;
        grey[i] = (2 * rgb[3 * i] + 5 * rgb[3 * i + 1] + rgb[3 * i + 2]) / 8;
    }
}

__global__ void grey_packed(const uchar4 *rgba, unsigned char *grey, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        uchar4 p = rgba[i];
        grey[i] = (2 * p.x + 5 * p.y + p.z) / 8;
    }
}

__global__ void invert(uchar4 *rgba, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        uchar4 p = rgba[i];
        rgba[i] = make_uchar4(255 - p.x, 255 - p.y, 255 - p.z, p.w);
    }
}

__global__ void swap_channels(uchar3 *rgb, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        uchar3 p = rgb[i];
        rgb[i] = make_uchar3(p.z, p.y, p.x);
    }
}

__global__ void box_blur(const unsigned char *in, unsigned char *out, int w, int h, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h)
        return;
    int sum = 0, count = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            if (y + dy >= 0 && y + dy < h && x + dx >= 0 && x + dx < w) {
                sum += in[(y + dy) * w + x + dx];
                count++;
            }
    out[y * w + x] = sum / count;
}

__global__ void sobel(const unsigned char *in, unsigned char *out, int w, int h) {
    __shared__ unsigned char tile[18][18];
    int tx = threadIdx.x, ty = threadIdx.y;
    for (int i = ty * 16 + tx; i < 18 * 18; i += 256) {
        int x = min(max((int)blockIdx.x * 16 + i % 18 - 1, 0), w - 1);
        int y = min(max((int)blockIdx.y * 16 + i / 18 - 1, 0), h - 1);
        tile[i / 18][i % 18] = in[y * w + x];
    }
    __syncthreads();
    int gx = tile[ty][tx + 2] + 2 * tile[ty + 1][tx + 2] + tile[ty + 2][tx + 2] - tile[ty][tx] -
             2 * tile[ty + 1][tx] - tile[ty + 2][tx];
    int gy = tile[ty + 2][tx] + 2 * tile[ty + 2][tx + 1] + tile[ty + 2][tx + 2] - tile[ty][tx] -
             2 * tile[ty][tx + 1] - tile[ty][tx + 2];
    out[(blockIdx.y * 16 + ty) * w + blockIdx.x * 16 + tx] = min(abs(gx) + abs(gy), 255);
}

__global__ void convolve_row(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < 9; k++)
        if (i + k - 4 >= 0 && i + k - 4 < n)
            sum += in[i + k - 4] * weights[k];
    out[i] = sum;
}

__global__ void convolve_tiled(const float *in, const float *mask, float *out, int n, int width) {
    extern __shared__ float window[];
    int first = blockIdx.x * blockDim.x - width / 2;
    for (int i = threadIdx.x; i < blockDim.x + width - 1; i += blockDim.x)
        window[i] = first + i >= 0 && first + i < n ? in[first + i] : 0;
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < width; k++)
        sum += window[threadIdx.x + k] * mask[k];
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void max_pool(const float *in, float *out, int w) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float best = -1;
    for (int dy = 0; dy < 2; dy++)
        for (int dx = 0; dx < 2; dx++)
            best = fmaxf(best, in[(2 * y + dy) * w + 2 * x + dx]);
    out[y * (w / 2) + x] = best;
}

__global__ void heat_step(const double *in, double *out, int w, int h) {
    __shared__ double tile[18][18];
    int tx = threadIdx.x + 1, ty = threadIdx.y + 1;
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, i = y * w + x;
    tile[ty][tx] = in[i];
    if (tx == 1)
        tile[ty][0] = x > 0 ? in[i - 1] : 0;
    if (tx == 16)
        tile[ty][17] = x < w - 1 ? in[i + 1] : 0;
    if (ty == 1)
        tile[0][tx] = y > 0 ? in[i - w] : 0;
    if (ty == 16)
        tile[17][tx] = y < h - 1 ? in[i + w] : 0;
    __syncthreads();
    out[i] = tile[ty - 1][tx] + tile[ty + 1][tx] + tile[ty][tx - 1] + tile[ty][tx + 1] -
             4 * tile[ty][tx];
}

__global__ void unfold(const float *in, float *columns, int w, int h, int size) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, out_w = w - size + 1,
        count = out_w * (h - size + 1);
    if (i < count)
        for (int dy = 0; dy < size; dy++)
            for (int dx = 0; dx < size; dx++)
                columns[(dy * size + dx) * count + i] = in[(i / out_w + dy) * w + i % out_w + dx];
}

int main() {
    const int w = 64, h = 48, n = w * h;
    unsigned char *bytes = device_random<unsigned char>(4 * n, 256),
                  *grey = device_zeros<unsigned char>(n);
    float *in = device_random<float>(n, 10), *out = device_zeros<float>(9 * n);
    double *field = device_random<double>(n, 10), *next = device_zeros<double>(n);
    dim3 grid(w / 16, h / 16), block(16, 16);
    grey_bytes<<<grid, block>>>(bytes, grey, w, h);
    report("grey_bytes", grey, n);
    grey_packed<<<n / 256, 256>>>((uchar4 *)bytes, grey, n);
    report("grey_packed", grey, n);
    invert<<<n / 256, 256>>>((uchar4 *)bytes, n);
    report("invert", bytes, 4 * n);
    swap_channels<<<n / 256, 256>>>((uchar3 *)bytes, n);
    report("swap_channels", bytes, 4 * n);
    box_blur<<<grid, block>>>(bytes, grey, w, h, 2);
    report("box_blur", grey, n);
    sobel<<<grid, block>>>(bytes, grey, w, h);
    report("sobel", grey, n);
    convolve_row<<<n / 256, 256>>>(in, out, n);
    report("convolve_row", out, n);
    convolve_tiled<<<n / 256, 256, 270 * sizeof(float)>>>(in, in, out, n, 15);
    report("convolve_tiled", out, n);
    max_pool<<<dim3(1, 3), dim3(32, 8)>>>(in, out, w);
    report("max_pool", out, n / 4);
    heat_step<<<grid, block>>>(field, next, w, h);
    report("heat_step", next, n);
    unfold<<<n / 256, 256>>>(in, out, w, h, 3);
    report("unfold", out, 9 * n);
    free_all();
}
