// Instructions that only inline PTX reaches, on edge values.
#include "sweep.h"

// The operands of the text are %0, the result, then the arguments in order.
#define PTX(Result, holds, text, ...)                                                              \
    {                                                                                              \
        Result result;                                                                             \
        asm("{" text ";}" : "=" holds(result) : __VA_ARGS__);                                      \
        table.add(text, result_bits(result));                                                      \
    }
#define INT1(name) PTX(unsigned, "r", name " %0, %1", "r"(x))
#define INT2(name) PTX(unsigned, "r", name " %0, %1, %2", "r"(x), "r"(y))
#define INT3(name) PTX(unsigned, "r", name " %0, %1, %2, %3", "r"(x), "r"(y), "r"(z))
#define SHORT2(name) PTX(short, "h", name " %0, %1, %2", "h"((short)x), "h"((short)y))
#define LONG2(name) PTX(u64, "l", name " %0, %1, %2", "l"(X), "l"(Y))
#define REAL1(name) PTX(float, "f", name " %0, %1", "f"(f))
#define REAL2(name) PTX(float, "f", name " %0, %1, %2", "f"(f), "f"(g))
#define REAL3(name) PTX(float, "f", name " %0, %1, %2, %3", "f"(f), "f"(g), "f"(h))
#define CONVERT(name) PTX(unsigned, "r", name " %0, %1", "f"(f))
#define PACK(name) PTX(unsigned, "r", name " %0, %1, %2", "f"(f), "f"(g))
#define TEST(name) PTX(int, "r", ".reg .pred p; " name " p, %1; selp.u32 %0, 1, 0, p", "f"(f))
#define BLOCK(text) PTX(unsigned, "r", ".reg .u32 t; " text, "r"(x), "r"(y), "r"(z))

__device__ void evaluate(Table &table, const Operands &in) {
    const unsigned x = in.s32[0], y = in.s32[1], z = in.s32[2];
    const u64 X = in.s64[0], Y = in.s64[1];
    const float f = __uint_as_float(in.f32[0]), g = __uint_as_float(in.f32[1]);
    const float h = __uint_as_float(in.f32[2]);
    ROW(x) ROW(y) ROW(z) ROW(f) ROW(g) ROW(h) ROW(X) ROW(Y)

    INT2("div.s32") INT2("div.u32") INT2("rem.s32") INT2("rem.u32")
    LONG2("div.s64") LONG2("div.u64") LONG2("rem.s64") LONG2("rem.u64")
    SHORT2("div.s16") SHORT2("rem.u16") SHORT2("mul.hi.s16") SHORT2("min.s16") SHORT2("max.u16")
    INT2("shl.b32") INT2("shr.u32") INT2("shr.s32") INT2("add.sat.s32") INT2("sub.sat.s32")
    PTX(u64, "l", "shr.s64 %0, %1, %2", "l"(X), "r"(y)) PTX(short, "h", "shr.s16 %0, %1, %2", "h"((short)x), "r"(y))
    INT2("mul24.lo.s32") INT2("mul24.hi.s32") INT2("mul24.hi.u32") INT3("mad24.hi.s32")
    INT3("mad.hi.u32") INT3("mad.hi.sat.s32") INT3("dp4a.u32.s32") INT3("dp2a.hi.s32.u32")
    INT1("cnot.b32") INT1("bfind.u32") INT1("bfind.s32") INT1("bfind.shiftamt.s32")
    INT3("bfe.u32") INT3("bfe.s32") INT3("prmt.b32")
    INT3("prmt.b32.f4e") INT3("prmt.b32.b4e") INT3("prmt.b32.rc8") INT3("prmt.b32.ecl")
    INT3("prmt.b32.ecr") INT3("prmt.b32.rc16")
    INT2("bmsk.clamp.b32") INT2("bmsk.wrap.b32") INT2("szext.clamp.s32") INT2("szext.wrap.u32")
    PTX(u64, "l", "bfe.s64 %0, %1, %2, %3", "l"(X), "r"(y % 256), "r"(z % 256))
    PTX(unsigned, "r", "bfi.b32 %0, %1, %2, %3, %4", "r"(x), "r"(~z), "r"(y), "r"(z))
    PTX(unsigned, "r", "lop3.b32 %0, %1, %2, %3, 0x6a", "r"(x), "r"(y), "r"(z))
    INT3("slct.u32.s32") INT2("set.lt.u32.s32") INT2("set.hs.s32.u32")
    INT1("cvt.sat.s8.s32") INT1("cvt.sat.u16.s32") INT1("cvt.sat.s32.u32") INT1("cvt.s32.s8")
    BLOCK("add.cc.u32 t, %1, %2; addc.u32 %0, %3, 0")
    BLOCK("sub.cc.u32 t, %1, %2; subc.cc.u32 t, %3, %1; subc.u32 %0, t, 0")
    BLOCK("mad.lo.cc.u32 t, %1, %2, %3; madc.hi.u32 %0, %1, %2, 0")
    INT3("vshr.u32.u32.u32.clamp.add") INT3("vshl.u32.u32.u32.clamp.add")
    INT3("vadd.u32.u32.u32.add") INT3("vabsdiff4.u32.u32.u32.add") INT3("vabsdiff.u32.u32.u32.add")

    REAL2("add.ftz.f32") REAL2("mul.rz.ftz.f32") REAL2("sub.sat.f32") REAL3("fma.rm.ftz.sat.f32")
    REAL3("mad.rn.f32") REAL2("div.rn.ftz.f32") REAL1("sqrt.rn.ftz.f32") REAL1("rcp.rn.ftz.f32")
    REAL2("min.ftz.f32") REAL2("max.NaN.f32") REAL2("copysign.f32") REAL1("abs.ftz.f32")
    REAL1("neg.ftz.f32") REAL1("cvt.rni.sat.f32.f32") REAL1("cvt.rpi.ftz.f32.f32")
    REAL2("set.ltu.f32.f32") REAL3("slct.ftz.f32.f32")
    CONVERT("cvt.rni.sat.u8.f32") CONVERT("cvt.rmi.s8.f32") CONVERT("cvt.rzi.s16.f32")
    CONVERT("cvt.rpi.ftz.s32.f32") CONVERT("cvt.rna.tf32.f32")
    PACK("cvt.rn.f16x2.f32") PACK("cvt.rn.relu.bf16x2.f32")
    TEST("testp.normal.f32") TEST("testp.subnormal.f32") TEST("testp.finite.f32")
}
