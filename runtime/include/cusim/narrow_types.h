/* Part of narrow.h: the two classes. */

struct __align__(2) CUSIM_NARROW {
    unsigned short __x;

    CUSIM_NARROW() = default;

    __host__ __device__ CUSIM_INLINE constexpr CUSIM_NARROW(CUSIM_NARROW_RAW raw) : __x(raw.x) {}

#define CUSIM_FROM(Number, Held, holds, type)                                                      \
    __host__ __device__ CUSIM_INLINE CUSIM_NARROW(Number value) : __x(nearest(value)) {}           \
    CUSIM_HOST_DEVICE unsigned short nearest(Number value) {                                       \
        CUSIM_RETURN_PTX(unsigned short, "h", "cvt.rn." CUSIM_NARROW_PTX type " %0, %1;",          \
                         CUSIM_NARROW_FORMAT::round(value), holds((Held)value));                   \
    }
    CUSIM_FROM(float, float, "f", ".f32")
    CUSIM_FROM(double, double, "d", ".f64")
    CUSIM_FROM(int, int, "r", ".s32")
    CUSIM_FROM(unsigned, unsigned, "r", ".u32")
    CUSIM_FROM(long, long long, "l", ".s64")
    CUSIM_FROM(unsigned long, unsigned long long, "l", ".u64")
    CUSIM_FROM(long long, long long, "l", ".s64")
    CUSIM_FROM(unsigned long long, unsigned long long, "l", ".u64")
#undef CUSIM_FROM

#if CUSIM_NARROW_FRACTION_BITS == 7
    __host__ __device__ CUSIM_INLINE explicit CUSIM_NARROW(__half value)
        : __x(nearest((float)value)) {}
#endif

    /* Exact, so every other arithmetic type is reached through it. */
    __host__ __device__ CUSIM_INLINE operator float() const {
        CUSIM_RETURN_PTX(float, "f", "cvt.f32." CUSIM_NARROW_PTX " %0, %1;",
                         CUSIM_NARROW_FORMAT::widen(__x), "h"(__x));
    }

    __host__ __device__ CUSIM_INLINE operator CUSIM_NARROW_RAW() const volatile {
        return {__x};
    }

    /* A template, so that it is not chosen for an object that is not volatile. */
    template <class = void>
    __host__ __device__ CUSIM_INLINE void operator=(const CUSIM_NARROW &value) volatile {
        __x = value.__x;
    }
};

struct __align__(4) CUSIM_NARROW_PAIR {
    CUSIM_NARROW x, y;

    CUSIM_NARROW_PAIR() = default;

    __host__ __device__ CUSIM_INLINE constexpr CUSIM_NARROW_PAIR(CUSIM_NARROW low,
                                                                 CUSIM_NARROW high)
        : x(low), y(high) {}

    __host__ __device__ CUSIM_INLINE constexpr CUSIM_NARROW_PAIR(CUSIM_NARROW_PAIR_RAW raw)
        : x(CUSIM_NARROW_RAW{raw.x}), y(CUSIM_NARROW_RAW{raw.y}) {}

    __host__ __device__ CUSIM_INLINE operator CUSIM_NARROW_PAIR_RAW() const {
        return {x.__x, y.__x};
    }
};
