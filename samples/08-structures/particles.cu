// The same particles in three layouts. Two kernels read one field, and two read all four.
#include "../course.h"

struct Particle {
    float x, y, z, mass;
};

struct alignas(16) AlignedParticle {
    float x, y, z, mass;
};

struct Particles {
    float *x, *y, *z, *mass;
};

__global__ void field_of_structures(const Particle *particles, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = particles[i].mass;
}

__global__ void field_of_arrays(Particles particles, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = particles.mass[i];
}

__global__ void whole_structure(const Particle *particles, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Particle p = particles[i];
    out[i] = p.mass * (p.x + p.y + p.z);
}

__global__ void whole_aligned(const AlignedParticle *particles, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    AlignedParticle p = particles[i];
    out[i] = p.mass * (p.x + p.y + p.z);
}

int main() {
    const int n = 8192, threads = 256;
    std::vector<float> x = random_numbers<float>(n, 100), y = random_numbers<float>(n, 100);
    std::vector<float> z = random_numbers<float>(n, 100), mass = random_numbers<float>(n, 100);
    std::vector<Particle> plain(n);
    std::vector<AlignedParticle> aligned(n);
    std::vector<float> moment(n);
    for (int i = 0; i < n; i++) {
        plain[i] = {x[i], y[i], z[i], mass[i]};
        aligned[i] = {x[i], y[i], z[i], mass[i]};
        moment[i] = mass[i] * (x[i] + y[i] + z[i]);
    }
    Particle *d_plain = upload(plain);
    AlignedParticle *d_aligned = upload(aligned);
    Particles arrays = {upload(x), upload(y), upload(z), upload(mass)};
    float *out = allocate<float>(n);

    field_of_structures<<<n / threads, threads>>>(d_plain, out);
    int wrong = verify("field_of_structures", out, mass);
    field_of_arrays<<<n / threads, threads>>>(arrays, out);
    wrong += verify("field_of_arrays", out, mass);
    whole_structure<<<n / threads, threads>>>(d_plain, out);
    wrong += verify("whole_structure", out, moment);
    whole_aligned<<<n / threads, threads>>>(d_aligned, out);
    wrong += verify("whole_aligned", out, moment);

    CHECK(cudaFree(d_plain));
    CHECK(cudaFree(d_aligned));
    for (float *array : {arrays.x, arrays.y, arrays.z, arrays.mass, out})
        CHECK(cudaFree(array));
    return wrong != 0;
}
