// Particles, fields, equations and text.
// inexact: 2 l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum 496
#include "common.h"

struct Atom {
    float x, y, z, charge;
};

struct Sphere {
    float r, g, b, radius, x, y, z;
};

__global__ void potential(const Atom *atoms, float *out, int count) {
    extern __shared__ Atom near[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int base = 0; base < count; base += blockDim.x) {
        near[threadIdx.x] = atoms[base + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < blockDim.x; j++) {
            float dx = near[j].x - i, dy = near[j].y, dz = near[j].z;
            sum += near[j].charge * rsqrtf(dx * dx + dy * dy + dz * dz + 1);
        }
        __syncthreads();
    }
    out[i] = sum;
}

__global__ void gravity(const float *x, const float *y, float *out, int count) {
    __shared__ float xs[64], ys[64];
    int i = blockIdx.x * 64 + threadIdx.x;
    float pull = 0;
    for (int base = 0; base < count; base += 64) {
        xs[threadIdx.x] = x[base + threadIdx.x];
        ys[threadIdx.x] = y[base + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 64; j++) {
            float dx = xs[j] - x[i], dy = ys[j] - y[i], square = dx * dx + dy * dy + 1;
            pull += dx / (square * sqrtf(square));
        }
        __syncthreads();
    }
    out[i] = pull;
}

__global__ void trace(const Sphere *spheres, float *out) {
    __shared__ Sphere scene[20];
    int t = threadIdx.y * 16 + threadIdx.x;
    if (t < 20)
        scene[t] = spheres[t];
    __syncthreads();
    float nearest = -1, shade = 0;
    for (int s = 0; s < 20; s++) {
        float dx = threadIdx.x - scene[s].x, dy = threadIdx.y - scene[s].y;
        if (dx * dx + dy * dy < scene[s].radius * scene[s].radius && scene[s].z > nearest) {
            nearest = scene[s].z;
            shade = scene[s].r + scene[s].g + scene[s].b;
        }
    }
    out[t] = shade;
}

__global__ void march_planes(const float *in, float *out, int side) {
    __shared__ float plane[16][16];
    int x = threadIdx.x, y = threadIdx.y, i = y * side + x, step = side * side;
    float behind = in[i], here = in[i + step];
    for (int z = 1; z < side - 1; z++) {
        float ahead = in[i + (z + 1) * step];
        plane[y][x] = here;
        __syncthreads();
        if (x > 0 && y > 0 && x < side - 1 && y < side - 1)
            out[i + z * step] = behind + ahead + plane[y][x - 1] + plane[y][x + 1] +
                                plane[y - 1][x] + plane[y + 1][x] - 6 * plane[y][x];
        __syncthreads();
        behind = here, here = ahead;
    }
}

__global__ void red_black(float *grid, int side, int colour) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, i = y * side + x;
    if (x > 0 && y > 0 && x < side - 1 && y < side - 1 && (x + y) % 2 == colour)
        grid[i] = grid[i - 1] + grid[i + 1] + grid[i - side] + grid[i + side];
}

__global__ void derivative(const float *in, float *out) {
    __shared__ float line[4][64 + 8];
    int x = threadIdx.x + 4, y = threadIdx.y, i = (blockIdx.x * 4 + y) * 64 + threadIdx.x;
    line[y][x] = in[i];
    __syncthreads();
    if (threadIdx.x < 4) {
        line[y][x - 4] = line[y][x + 60];
        line[y][x + 64] = line[y][x];
    }
    __syncthreads();
    float sum = 0;
    for (int k = 1; k <= 4; k++)
        sum += k * (line[y][x + k] - line[y][x - k]);
    out[i] = sum;
}

__global__ void cyclic_reduction(const float *in, float *out) {
    __shared__ float a[128], b[128];
    int t = threadIdx.x;
    a[t] = in[t], b[t] = in[128 + t];
    for (int gap = 1; gap < 16; gap *= 2) {
        __syncthreads();
        int low = max(t - gap, 0), high = min(t + gap, 127);
        float next_a = a[low] - a[high], next_b = b[t] + b[low] - b[high];
        __syncthreads();
        a[t] = next_a, b[t] = next_b;
    }
    out[t] = a[t] + b[t];
}

__global__ void binomial_tree(const float *in, float *out, int steps) {
    __shared__ float value[129];
    int t = threadIdx.x;
    for (int i = t; i <= steps; i += blockDim.x)
        value[i] = in[blockIdx.x * 129 + i];
    for (int live = steps; live > 0; live--) {
        __syncthreads();
        float next = t < live ? fmaxf(value[t], value[t + 1] - 1) : 0;
        __syncthreads();
        if (t < live)
            value[t] = next;
    }
    if (t == 0)
        out[blockIdx.x] = value[0];
}

__global__ void find_word(const char *text, const char *word, int length, int *found) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, k = 0;
    while (k < length && text[i + k] == word[k])
        k++;
    found[i] = k;
}

__global__ void median_of_nine(const float *in, float *out, int side) {
    int x = threadIdx.x + 1, y = blockIdx.x * 4 + threadIdx.y + 1;
    float window[9];
    for (int k = 0; k < 9; k++)
        window[k] = in[(y + k / 3 - 1) * side + x + k % 3 - 1];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++)
            if (window[j] < window[i]) {
                float held = window[i];
                window[i] = window[j], window[j] = held;
            }
    out[y * side + x] = window[4];
}

__global__ void split_by_bit(const int *in, int *out) {
    __shared__ int ones[128], keys[128];
    int t = threadIdx.x, key = in[blockIdx.x * 128 + t];
    for (int bit = 0; bit < 4; bit++) {
        int own = key >> bit & 1;
        ones[t] = own;
        __syncthreads();
        for (int gap = 1; gap < 128; gap <<= 1) {
            int left = t >= gap ? ones[t - gap] : 0;
            __syncthreads();
            ones[t] += left;
            __syncthreads();
        }
        keys[own ? 128 - ones[127] + ones[t] - 1 : t - ones[t]] = key;
        __syncthreads();
        key = keys[t];
    }
    out[blockIdx.x * 128 + t] = key;
}

__global__ void scan_in_fours(const int *in, int *out) {
    __shared__ int s[512], totals[128];
    int t = threadIdx.x;
    for (int i = t; i < 512; i += 128)
        s[i] = in[blockIdx.x * 512 + i];
    __syncthreads();
    for (int k = 1; k < 4; k++)
        s[4 * t + k] += s[4 * t + k - 1];
    totals[t] = s[4 * t + 3];
    __syncthreads();
    int before = 0;
    for (int j = 0; j < t; j++)
        before += totals[j];
    for (int k = 0; k < 4; k++)
        s[4 * t + k] += before;
    __syncthreads();
    for (int i = t; i < 512; i += 128)
        out[blockIdx.x * 512 + i] = s[i];
}

__global__ void least_and_most(const float *in, float2 *out) {
    __shared__ float2 range[128];
    int t = threadIdx.x;
    range[t] = make_float2(in[blockIdx.x * 128 + t], in[blockIdx.x * 128 + t]);
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap) {
            range[t].x = fminf(range[t].x, range[t + gap].x);
            range[t].y = fmaxf(range[t].y, range[t + gap].y);
        }
    }
    if (t == 0)
        out[blockIdx.x] = range[0];
}

__global__ void cosine_transform(const float *in, const float *basis, float *out, int side) {
    __shared__ float block[8][8], half[8][8], cosines[8][8];
    int x = threadIdx.x, y = threadIdx.y, i = (blockIdx.y * 8 + y) * side + blockIdx.x * 8 + x;
    block[y][x] = in[i];
    cosines[y][x] = basis[y * 8 + x];
    __syncthreads();
    half[y][x] = 0;
    for (int k = 0; k < 8; k++)
        half[y][x] += cosines[y][k] * block[k][x];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 8; k++)
        sum += half[y][k] * cosines[x][k];
    out[i] = sum;
}

int main() {
    const int side = 64, n = side * side;
    float *a = device_random<float>(n, 12), *b = device_random<float>(n, 5),
          *out = device_zeros<float>(n);
    int *keys = device_random<int>(1024, 16), *whole = device_zeros<int>(1024);
    char *text = device_random<char>(1100, 2);
    potential<<<2, 64, 64 * sizeof(Atom)>>>((Atom *)a, out, 128);
    report("potential", out, 128, 0.1);
    gravity<<<2, 64>>>(a, b, out, 128);
    report("gravity", out, 128, 0.1);
    trace<<<1, dim3(16, 16)>>>((Sphere *)a, out);
    report("trace", out, 256);
    march_planes<<<1, dim3(16, 16)>>>(a, out, 16);
    report("march_planes", out, n);
    red_black<<<dim3(2, 8), dim3(32, 8)>>>(a, side, 1);
    report("red_black", a, n);
    derivative<<<16, dim3(64, 4)>>>(a, out);
    report("derivative", out, n);
    cyclic_reduction<<<1, 128>>>(b, out);
    report("cyclic_reduction", out, 128);
    binomial_tree<<<2, 128>>>(a, out, 128);
    report("binomial_tree", out, 2);
    find_word<<<4, 256>>>(text, text + 1050, 6, whole);
    report("find_word", whole, 1024);
    median_of_nine<<<4, dim3(62, 4)>>>(a, out, side);
    report("median_of_nine", out, n);
    split_by_bit<<<2, 128>>>(keys, whole);
    report("split_by_bit", whole, 256);
    scan_in_fours<<<2, 128>>>(keys, whole);
    report("scan_in_fours", whole, 1024);
    least_and_most<<<4, 128>>>(a, (float2 *)out);
    report("least_and_most", out, 8);
    cosine_transform<<<dim3(4, 4), dim3(8, 8)>>>(a, b, out, side);
    report("cosine_transform", out, n);
    free_all();
}
