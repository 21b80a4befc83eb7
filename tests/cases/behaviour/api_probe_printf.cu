// The grammar of a kernel's printf. A " %d" after a conversion shows what that consumed.
// What is no conversion comes last: before one, a GPU hands it to the host's printf, with rubbish.
#include "probe.h"
#include <cmath>

struct Format {
    char text[48];
};

__device__ Format format;

template <class... Values> __global__ void print(int *taken, Values... values) {
    *taken = printf(format.text, values..., 77, 88, 99, 111);
}

__global__ void print_text(int *taken, int which) {
    *taken = printf(format.text, which ? "abcdef" : nullptr, 77, 88, 99, 111);
}

__global__ void print_starred_text(int *taken, int width) {
    *taken = printf(format.text, width, "abcdef", 77, 88, 99, 111);
}

static int *taken;

static const char *after = "] %d";

template <class Launch> void ask(const char *conversion, const char *value, Launch launch) {
    Format wanted;
    snprintf(wanted.text, sizeof wanted.text, "[%s%s", conversion, after);
    ASK_AS(text("%s of %s", conversion, value), [&] {
        if (progress->current < progress->answered)
            return 0;
        cudaMemcpyToSymbol(format, &wanted, sizeof wanted);
        launch();
        cudaDeviceSynchronize();
        printf(", took ");
        return *taken;
    }());
}

#define SHOW(conversion, ...)                                                                      \
    ask(conversion, #__VA_ARGS__, [] { print<<<1, 1>>>(taken, __VA_ARGS__); })

static void conversions() {
    char c[32];
    for (const char *size : {"", "h", "l", "ll"})
        for (const char *letter = "diouxXpcaAeEfFgG"; *letter; letter++)
            if (!*size || strchr(size[1] ? "dux" : "duxpfg", *letter))
                SHOW((sprintf(c, "%%%s%c", size, *letter), c), 0x4045000000018141);
    for (const char *flags : {"-", "+", " ", "#", "0", "-0", "+ ", "00", "--", "#0+- "}) {
        for (char letter : {'d', 'o', 'X', 'c'})
            if (sprintf(c, "%%%s6%c", flags, letter))
                SHOW(c, 65);
        for (char letter : {'f', 'g', 'a'})
            if (sprintf(c, "%%%s12%c", flags, letter))
                SHOW(c, 1.5);
        sprintf(c, "%%%s8s", flags);
        ask(c, "text", [] { print_text<<<1, 1>>>(taken, 1); });
        sprintf(c, "%%%s8p", flags);
        SHOW(c, 0xabcll);
    }
    for (const char *field : {".", ".0", ".3", "8.3", ".03", "40"}) {
        sprintf(c, "%%%sd", field);
        SHOW(c, 0);
        sprintf(c, "%%%se", field);
        SHOW(c, 2.5);
        sprintf(c, "%%%ss", field);
        ask(c, "text", [] { print_text<<<1, 1>>>(taken, 1); });
    }
    SHOW("%*d", -6, 300);
    SHOW("%-*d", 6, 300);
    SHOW("%0*d", 6, 300);
    SHOW("%*.4d", 6, 300);
    SHOW("%*lld", 6, 300ll);
    SHOW("%*.2f", 8, 2.5);
    SHOW("%*c", 3, 65);
    SHOW("%%d", 6);
    SHOW("%%%d", 6);
    SHOW("%d %f", 5, 2.5f);
    SHOW("%d", 2.5);
    SHOW("%f", 5, 6);
    SHOW("%ld", -1, 0);
    SHOW("%hd %hu", -1, -1);
    SHOW("%p", 0ll);
    SHOW("%c", 256 + 65);
    for (const char *real : {"%f", "%F", "%e", "%G", "%a", "%08f", "%+f"}) {
        SHOW(real, (double)INFINITY);
        SHOW(real, (double)NAN);
        SHOW(real, -0.0);
    }
    SHOW("%.30f", 0.1);
    SHOW("%f", 1e100);
    ask("%s", "null", [] { print_text<<<1, 1>>>(taken, 0); });
    ask("%8s", "null", [] { print_text<<<1, 1>>>(taken, 0); });
    ask("%.3s", "null", [] { print_text<<<1, 1>>>(taken, 0); });
    ask("%hs", "text", [] { print_text<<<1, 1>>>(taken, 1); });
    ask("%*s", "8, text", [] { print_starred_text<<<1, 1>>>(taken, 8); });
    ask("%-*.2s", "8, text", [] { print_starred_text<<<1, 1>>>(taken, 8); });
}

static void others() {
    char c[32];
    after = "]";
    for (char letter = '!'; letter <= '~'; letter++)
        if (!strchr("sSvn", letter) && sprintf(c, "%%%c", letter))
            SHOW(c, 0x4045000000000041);
    for (const char *size :
         {  "L",  "z",     "j",  "t",  "q",  "lll", "hl", "lh", "I64", "'",
          ".-3", "8-", "8.3.2", "l8", "1$", "8 ", ".*",  "**", "*5", "5*",  "*z"})
        for (char letter : {'d', 'f', 's'})
            if (sprintf(c, "%%%s%c", size, letter))
                SHOW(c, 0ll);
    for (const char *mixed :
         {"%*%", "%-%", "%l%", "%5%%", "%d %zu", "%d %zu %%", "%d %5% %%%", "%n"})
        SHOW(mixed, 6);
    after = "";
    for (const char *end : {"%", "%5", "%l", "%.", "%d%"})
        SHOW(end, 6);
}

static void questions() {
    cudaMallocHost(&taken, sizeof *taken);
    conversions();
    others();
}
