// What a .cu file may use without including it, and the headers that host and device share.
// hardware: skip (the host's lines are recorded; the device's repeat them, or are worked out)
#include <algorithm>
#include <complex>
#include <cuComplex.h>
#include <cuda/cmath>
#include <cuda/functional>
#include <cuda/std/array>
#include <cuda/std/complex>
#include <cuda/std/functional>
#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda/std/utility>
#include <device_launch_parameters.h>
#include <math_constants.h>

using namespace std;

struct Counted {
    int value;
    __device__ Counted(int start = 7) : value(start) {}
};

__host__ __device__ void both_sides(const char *side, float x, int n) {
    float sine, cosine;
    sincospif(x, &sine, &cosine);
    printf("%s: %d %u %lld %g %g %d\n", side, min(n, 2), max(3U, n), min(-1LL, (long long)n),
           max(x, 0.125), min(x, NAN), (int)sizeof min((short)n, (short)1));
    printf("%s: %.5f %.5f %.5f %.5f %.5f\n", side, rsqrtf(x), rcbrt((double)x), sinpif(x), sine, cosine);
    printf("%s: %.5f %.5f %.5f %.5f %.5f\n", side, erfinvf(x), erfcinv(x), erfcx(x), normcdf(x),
           normcdfinv(x));
    printf("%s: %.5f %.5f %.5f %.5f %d%d%d\n", side, std::sqrt(n), std::pow(x, n), abs(-x), std::exp(x),
           (int)std::isnan(x), (int)isinf(1 / (x - x)), (int)isfinite(x));

    cuComplex z = make_cuComplex(3, 4 * x), w = cuCdivf(cuCmulf(z, z), cuConjf(z));
    cuDoubleComplex huge = make_cuDoubleComplex(3e200, 4e200);
    printf("%s: %.4f %.4f %g %.4f\n", side, cuCrealf(w), cuCimagf(w), cuCabs(huge),
           cuCreal(cuCfma(cuCdiv(huge, huge), cuComplexFloatToDouble(z), cuComplexFloatToDouble(z))));

    cuda::std::array<int, 3> three = {n, 5, 6};
    cuda::std::swap(three[0], three[2]);
    auto pair = cuda::std::make_tuple(x, three.back());
    cuda::std::complex<float> c(x, 2), quotient = c * c / (c + 1.0f);
    printf("%s: %d %d %d %d %d %.4f %.4f\n", side, three[0], cuda::std::get<1>(pair),
           cuda::ceil_div(10, n), cuda::maximum<>()(n, cuda::std::plus<int>()(n, 1)),
           cuda::std::numeric_limits<short>::max(), quotient.imag(), abs(c));
}

__device__ int table[4] = {10, 20, 30, 40};
__device__ int *third = &table[2];
__device__ const char *greeting = &"hello"[1];

// A struct is aligned further here than its type asks, which says nothing of where it is copied to.
struct Point { int x, y; };
struct Holder { long long first; Point point; };
struct Packed { int first; Point point; };
__device__ Holder holder = {1, {2, 3}};
__device__ __align__(8) Packed packed;

__device__ void copy(Packed *to, const Holder *from) { to->point = from->point; }

__global__ void kernel(float x, int n) {
    both_sides("device", x, n);
    Counted *one = new Counted(n), *many = new Counted[2];
    printf("%d %d %d %s %g %g\n", one->value, many[1].value, *third, greeting, CUDART_PI_F, CUDART_INF);
    delete one;
    delete[] many;
    copy(&packed, &holder);
    assert(packed.point.y == 3);
    dim3 size = blockDim;
    uint3 place = threadIdx;
    printf("%u %u %d\n", size.y, place.z, warpSize);

    __int128 wide = (__int128)-n << 100;
    unsigned __int128 odd = ((unsigned __int128)n << 70) + 1;
    printf("%lld %lld %llu %llu\n", (long long)(wide / (__int128)odd), (long long)(wide % (__int128)odd),
           (unsigned long long)(odd / 1000), (unsigned long long)(odd % 1000));
    printf("%g %g %lld %llu\n", (double)wide, (float)odd, (long long)((__int128)(x * -1e30) >> 64),
           (unsigned long long)((unsigned __int128)(x * 1e30f) >> 64));
}

int main() {
    assert(time(nullptr) > 0 && clock() >= 0 && isdigit('1') && strlen("ab") < INT_MAX);
    free(malloc(1));
    both_sides("host", 0.25f, 3);
    kernel<<<1, 1>>>(0.25f, 3);
    return cudaDeviceSynchronize();
}
