/* What generated kernels call, and the program that launches them. It follows host_gpu.h. */

enum { TABLE = 64, MAX_THREADS = 1024, SLOTS = 4, TOTALS = 8 };

struct Tables {
    bool bools[TABLE];
    i8 i8s[TABLE];
    u8 u8s[TABLE];
    i16 i16s[TABLE];
    u16 u16s[TABLE];
    i32 i32s[TABLE];
    u32 u32s[TABLE];
    i64 i64s[TABLE];
    u64 u64s[TABLE];
    i128 i128s[TABLE];
    u128 u128s[TABLE];
    f32 f32s[TABLE];
    f64 f64s[TABLE];
};

struct Results {
    u64 hashes[MAX_THREADS], sums[TOTALS];
    u32 words[SLOTS * MAX_THREADS], flips[TOTALS];
    u16 halves[SLOTS * MAX_THREADS];
    u8 bytes[SLOTS * MAX_THREADS];
    i32 highs[TOTALS], lows[TOTALS];
};

/* A table's first element is at index FAR[n] from its pointer n, where 32-bit indices wrap. */
const i64 FAR[] = {-0x80000000LL, 0x80000000LL - TABLE, 0x80000000LL, 0x100000000LL - TABLE};

struct Far {
    const i8 *i8s[4];
    const u32 *u32s[4];
};

union Pieces {
    u64 u64s[1];
    i32 i32s[2];
    u16 u16s[4];
    i8 i8s[8];
};

__constant__ Tables constants;

#define HELPER template <class To, class From> __host__ __device__ __forceinline__ To

HELPER bits_as(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

/* Compilers and processors differ in which NaN they make, so the bits of none are looked at. */
HELPER bits_of(From real) {
    return real == real ? bits_as<To>(real) : 1;
}

HELPER real_of(From bits) {
    To real = bits_as<To>(bits);
    return real == real ? real : 1;
}

/* Hidden in a call, since g++ 12 takes `float(n) * 0` for zero though n may round to infinity. */
HELPER converted(From number) {
    return number;
}

HELPER truncated(From real, f64 below, f64 above) {
    return real > below && real < above ? To(real) : 0;
}

HELPER quotient(From a, From b, From least) {
    return b == 0 || (a == least && b == From(-1)) ? a : a / b;
}

HELPER modulo(From a, From b, From least) {
    return b == 0 || (a == least && b == From(-1)) ? a : a % b;
}

HELPER folded(From wide) {
    return To(wide) + 3 * To(wide >> 64);
}

#define RANK(place, shape) ((place.z * shape.y + place.y) * shape.x + place.x)
#define SEE(bits) (hash = (hash << 7 | hash >> 57) + u64(bits))

static Tables tables, *device_tables;
static Results *device_results;
static Far far;

/* Half are random, and half lie beside the ends of the signed and the unsigned range. */
template <class T> void fill(T (&table)[TABLE]) {
    for (u32 i = 0; i < TABLE; i++) {
        const u128 random = u128(mix(i + 1)) << 64 | mix(i + 99);
        const u128 end = u128(i >> 1 & 1) << (8 * sizeof(T) - 1);
        table[i] = T(i % 2 ? random >> i / 2 % 4 * 41 : end + i / 4 % 5 - 2);
    }
}

template <class T> void fill(T (&table)[TABLE], T least, T normal, T largest) {
    const T edges[] = {0,   least, normal, largest, T(INFINITY), T(NAN), 1,      0.5,
                       1.5, 2.5,   255.5,  0x1p24,  0x1p31,      0x1p32, 0x1p63, 0x1p64};
    for (u32 i = 0; i < TABLE; i++)
        table[i] =
            i % 2 ? ldexp(i64(mix(i)), int(i % 9 * i % 48) - 70) : edges[i / 4] * (i & 2 ? -1 : 1);
}

static void begin() {
    Tables &t = tables;
    fill(t.bools), fill(t.i8s), fill(t.u8s), fill(t.i16s), fill(t.u16s), fill(t.i32s);
    fill(t.u32s), fill(t.i64s), fill(t.u64s), fill(t.i128s), fill(t.u128s);
    fill(t.f32s, 0x1p-149F, 0x1p-126F, 0x1.fffffep127F);
    fill(t.f64s, 0x1p-1074, 0x1p-1022, 0x1.fffffffffffffp1023);
    cudaMalloc(&device_tables, sizeof tables);
    cudaMalloc(&device_results, sizeof(Results));
    cudaMemcpy(device_tables, &tables, sizeof tables, cudaMemcpyDefault);
    cudaMemcpyToSymbol(constants, &tables, sizeof tables);
    cudaMemset(device_results, 0, sizeof(Results));
    for (int n = 0; n < 4; n++) {
        far.i8s[n] = (const i8 *)(u64(device_tables->i8s) - FAR[n]);
        far.u32s[n] = (const u32 *)(u64(device_tables->u32s) - FAR[n] * sizeof(u32));
    }
}

/* With VERBOSE in the environment, each word of the results that is not zero gets a line. */
static void report(int seed) {
    static u64 words[sizeof(Results) / sizeof(u64)];
    const bool verbose = getenv("VERBOSE");
    u64 digest = 0;
    cudaMemcpy(words, device_results, sizeof words, cudaMemcpyDefault);
    cudaMemset(device_results, 0, sizeof(Results));
    for (u32 i = 0; i < sizeof words / sizeof *words; i++) {
        digest = mix(digest + words[i] + 1);
        if (verbose && words[i])
            printf("%d word %u %016llx\n", seed, i, words[i]);
    }
    printf("%d %016llx\n", seed, digest);
}

static void run_all();

int main() {
    begin();
    run_all();
    cudaFree(device_tables);
    cudaFree(device_results);
    return cudaDeviceSynchronize();
}
