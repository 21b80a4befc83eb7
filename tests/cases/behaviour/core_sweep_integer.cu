// Integer operators and intrinsics, on edge values.
#include "sweep.h"

#define SIMD1(name) ROW(name##2(x)) ROW(name##4(x))
#define SIMD2(name) ROW(name##2(x, y)) ROW(name##4(x, y))
#define SIGNS(name) SIMD2(name##s) SIMD2(name##u)
#define DIVIDES(n, d, lowest) (d != 0 && (n != lowest || d != -1))

__device__ void evaluate(Table &table, const Operands &in) {
    const unsigned x = in.s32[0], y = in.s32[1], z = in.s32[2];
    const int i = x, j = y, k = z;
    const u64 X = in.s64[0], Y = in.s64[1];
    const s64 I = X, J = Y;
    ROW(x) ROW(y) ROW(z) ROW(X) ROW(Y)

    ROW(x + y) ROW(x - y) ROW(x * y + z) ROW(x << y % 32) ROW(x >> y % 32) ROW(i >> y % 32)
    ROW(X + Y) ROW(X - Y) ROW(X * Y) ROW(X << y % 64) ROW(X >> y % 64) ROW(I >> y % 64)
    ROW(y ? x / y : 0) ROW(y ? x % y : 0) ROW(Y ? X / Y : 0) ROW(Y ? X % Y : 0)
    ROW(DIVIDES(i, j, INT_MIN) ? i / j : 0) ROW(DIVIDES(i, j, INT_MIN) ? i % j : 0)
    ROW(DIVIDES(I, J, LLONG_MIN) ? I / J : 0) ROW(DIVIDES(I, J, LLONG_MIN) ? I % J : 0)
    ROW(i / 7) ROW(i % 16) ROW(x / 10) ROW(I / 1000) ROW(X % 97)
    ROW((s64)i * j) ROW((u64)x * y) ROW((short)i * (short)j) ROW((short)((short)i / 3))
    ROW((signed char)i >> 2) ROW((unsigned char)(x + y)) ROW((s64)(short)I)
    ROW(x << 5 | x >> 27) ROW(X << 13 | X >> 51) ROW(X << y % 64 | X >> -y % 64)
    ROW((i < j) + 2 * (x < y) + 4 * (I < J) + 8 * (X < Y) + 16 * ((short)i < (short)j))
    ROW((u64)((unsigned __int128)X * Y >> 40)) ROW((s64)((__int128)I * J + I >> 70))

    ROW(__popc(x)) ROW(__popcll(X)) ROW(__clz(i)) ROW(__clzll(I)) ROW(__ffs(i)) ROW(__ffsll(I))
    ROW(__brev(x)) ROW(__brevll(X)) ROW(__byte_perm(x, y, z)) ROW(__fns(x, y % 32, k % 33))
    ROW(__mul24(i, j)) ROW(__umul24(x, y)) ROW(__mulhi(i, j)) ROW(__umulhi(x, y))
    ROW(__mul64hi(I, J)) ROW(__umul64hi(X, Y)) ROW(__sad(i, j, z)) ROW(__usad(x, y, z))
    ROW(__funnelshift_l(x, y, z)) ROW(__funnelshift_r(x, y, z))
    ROW(__funnelshift_lc(x, y, z)) ROW(__funnelshift_rc(x, y, z))
    ROW(__hadd(i, j)) ROW(__rhadd(i, j)) ROW(__uhadd(x, y)) ROW(__urhadd(x, y))
    ROW(__dp4a(i, j, k)) ROW(__dp4a(x, y, z)) ROW(__dp2a_lo(i, j, k)) ROW(__dp2a_lo(x, y, z))
    ROW(__dp2a_hi(i, j, k)) ROW(__dp2a_hi(x, y, z))
    ROW(abs(i)) ROW(llabs(I)) ROW(min(i, j)) ROW(max(x, y)) ROW(min(i, y)) ROW(max(I, J))
    ROW(min(X, J)) ROW(umin(i, j)) ROW(llmax(i, y)) ROW(ullmin(i, j))

    SIMD1(__vabs) SIMD1(__vabsss) SIMD1(__vneg) SIMD1(__vnegss)
    SIMD2(__vadd) SIMD2(__vaddss) SIMD2(__vaddus) SIMD2(__vsub) SIMD2(__vsubss) SIMD2(__vsubus)
    SIMD2(__vhaddu) SIMD2(__vcmpeq) SIMD2(__vcmpne) SIMD2(__vseteq) SIMD2(__vsetne)
    SIGNS(__vabsdiff) SIGNS(__vavg) SIGNS(__vmin) SIGNS(__vmax) SIGNS(__vsad)
    SIGNS(__vcmplt) SIGNS(__vcmpge) SIGNS(__vsetle) SIGNS(__vsetgt)

    ROW(__vimax3_s32(i, j, k)) ROW(__vimin3_u32(x, y, z)) ROW(__vimin3_s32_relu(i, j, k))
    ROW(__vimax3_s16x2(x, y, z)) ROW(__vimin3_u16x2(x, y, z)) ROW(__vimax3_s16x2_relu(x, y, z))
    ROW(__vimax_s32_relu(i, j)) ROW(__vimin_s16x2_relu(x, y))
    ROW(__viaddmax_s32(i, j, k)) ROW(__viaddmin_u32(x, y, z)) ROW(__viaddmin_s32_relu(i, j, k))
    ROW(__viaddmax_s16x2(x, y, z)) ROW(__viaddmin_u16x2(x, y, z))
    ROW(__viaddmax_s16x2_relu(x, y, z))
    bool high, low;
    ROW(__vibmax_s32(i, j, &low)) ROW(low) ROW(__vibmin_u32(x, y, &low)) ROW(low)
    ROW(__vibmin_s16x2(x, y, &high, &low)) ROW(2 * high + low)
    ROW(__vibmax_u16x2(x, y, &high, &low)) ROW(2 * high + low)
}
