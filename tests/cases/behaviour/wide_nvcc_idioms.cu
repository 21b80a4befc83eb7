// PTX that nvcc emits and clang does not: chains that mix carries and borrows, and packed halves.
#include <cstdio>

#define SHOW(...)                                                                                  \
    asm(__VA_ARGS__ : "=r"(result) : "r"(a), "r"(b));                                              \
    printf(" %08x", result)

__global__ void combine(unsigned a, unsigned b) {
    unsigned result;
    SHOW("{ .reg .u32 t; sub.cc.u32 t, %1, %2; addc.u32 %0, 0, 0; }");
    SHOW("{ .reg .u32 t; add.cc.u32 t, %1, %2; subc.u32 %0, 0, 0; }");
    SHOW("{ .reg .u32 t; sub.cc.u32 t, %1, %2; subc.u32 %0, 0, 0; }");
    SHOW("add.s16x2 %0, %1, %2;");
    SHOW("max.s16x2 %0, %1, %2;");
    SHOW("min.u16x2 %0, %1, %2;");
    SHOW("min.s16x2.relu %0, %1, %2;");
    SHOW("max.s32.relu %0, %1, %2;");
    SHOW("vabsdiff4.u32.u32.u32 %0, %1, %2, %1;");
    SHOW("vabsdiff2.u32.u32.u32.add %0, %1, %2, %1;");
    printf("\n");
}

int main() {
    combine<<<1, 1>>>(0x8001fff0, 0x70020020);
    combine<<<1, 1>>>(0x90307f00, 0xf0100101);
    cudaDeviceSynchronize();
}
