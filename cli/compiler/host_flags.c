#include "cli/compiler/host_flags.h"

#include "cli/compiler/lists.h"

#include <fnmatch.h>
#include <stdlib.h>

enum {
    TO_HOST = 1 << 0,
    TO_BOTH = 1 << 1, /* host and device code must agree on types, macros and the language */
    TO_SEARCH = 1 << 2,
    TO_LINKER = 1 << 3,
    WITH_VALUE = 1 << 4, /* in the next word */
};

/* The first pattern that matches says where a flag goes. */
static const struct {
    const char *patterns;
    unsigned route;
} routes[] = {
    /* They change no result, and clang lacks them or would need more than it has here. */
    {"-Werror* -pedantic-errors -flto* -f*fat-lto-objects -f*use-linker-plugin -f*gnu-unique "
     "-fconcepts* -fcoroutines -fopt-info* -fipa-* -ftree-* -f*var-tracking* -fno-tree-* "
     "-fdiagnostics-plain-output -fvect-cost-model* -fext-numeric-literals "
     "--coverage -fprofile-arcs -ftest-coverage",
     0},
    {"-iquote -idirafter -imacros", TO_SEARCH | WITH_VALUE},
    {"-iquote* -idirafter*", TO_SEARCH},
    {"-Wl,* -rdynamic -pie -no-pie -s -static-lib* -fuse-ld=*", TO_LINKER},
    {"-Xlinker -z", TO_LINKER | WITH_VALUE},
    {"--param", TO_HOST | WITH_VALUE},
    {"-mfpmath=*", TO_HOST},
    {"-f*signed-char -f*short-enums -f*short-wchar -f*pack-struct* -m*ms-bitfields -f*char8_t "
     "-fexceptions -fno-exceptions -f*rtti -f*ms-extensions -f*operator-names -f*permissive "
     "-f*aligned-new* -f*sized-deallocation -f*access-control -f*elide-constructors "
     "-fconstexpr-depth=* -ftemplate-* -f*-charset=* -fmacro-prefix-map=* -trigraphs -Wp,* "
     "-nostdinc* -march=* -m*avx* -m*sse* -m*fma -m*f16c -m*bmi* -m*popcnt",
     TO_BOTH},
    {"-pthread -stdlib=* --sysroot=* --gcc-toolchain=*", TO_BOTH | TO_LINKER},
    {"-f* --* -pg", TO_HOST | TO_LINKER},
    {"*", TO_HOST},
};

static unsigned route_of(const char *flag) {
    for (size_t i = 0;; i++)
        for (const char *at = routes[i].patterns; *at; at += strspn(at, " ")) {
            char *pattern = format_text("%.*s", (int)strcspn(at, " "), at);
            bool matches = fnmatch(pattern, flag, 0) == 0;
            at += strlen(pattern);
            free(pattern);
            if (matches)
                return routes[i].route;
        }
}

static void add_routed(Build *build, const char *word, unsigned route) {
    if (route & TO_HOST)
        words_add(&build->host, word);
    if (route & TO_BOTH)
        words_add(&build->common, word);
    if (route & TO_SEARCH)
        words_add(&build->search, word);
    if (route & TO_LINKER)
        words_add(&build->linker, word);
}

bool is_host_flag(const char *word) {
    return (word[1] && strchr("fWmg", word[1])) || route_of(word) & (TO_SEARCH | TO_BOTH) ||
           starts_with(word, "-static-lib") ||
           is_one_of(word, "-pedantic -pedantic-errors -pipe -rdynamic -pie -no-pie -s --coverage");
}

void host_flag_add(Build *build, const char *flag) {
    if (starts_with(flag, "-fopenmp")) {
        build->openmp = true;
        return;
    }
    unsigned route = route_of(flag);
    add_routed(build, flag, route);
    build->warnings |= route == TO_HOST && starts_with(flag, "-W") && !starts_with(flag, "-Wno-");
}

int host_flag_take(Build *build, char *const *words, Error *error) {
    unsigned route = route_of(words[0]);
    host_flag_add(build, words[0]);
    if (!(route & WITH_VALUE))
        return 1;
    if (!words[1]) {
        fail(error, "%s needs a value", words[0]);
        return -1;
    }
    add_routed(build, words[1], route);
    return 2;
}
