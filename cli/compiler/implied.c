#include "cli/compiler/implied.h"

#include <limits.h>
#include <stdlib.h>

static bool is_chosen(Choice choice, bool otherwise) {
    return choice == CHOICE_OPEN ? otherwise : choice == CHOICE_TRUE;
}

/* Of the named architectures and the one that is compiled for. UINT_MAX after the last. */
static unsigned architecture_after(const Build *build, unsigned previous) {
    unsigned next = build_architecture(build) > previous ? build_architecture(build) : UINT_MAX;
    EACH(named, build->architectures)
        if (*named > previous && *named < next)
            next = *named;
    return next;
}

static void add_architecture_list(Words *command, const Build *build) {
    Words numbers = {0};
    for (unsigned number = 0; (number = architecture_after(build, number)) != UINT_MAX;)
        words_adopt(&numbers, format_text("%u0", number));
    char *list = words_interleave(&numbers, ",");
    words_add(command, "-U__CUDA_ARCH_LIST__");
    words_adopt(command, format_text("-D__CUDA_ARCH_LIST__=%s", list));
    free(list);
    words_free(&numbers);
}

static void add_arithmetic(Words *command, const Build *build) {
    words_add(command, "-DCUDA_DOUBLE_MATH_FUNCTIONS");
    if (!is_chosen(build->maths.fuse, true))
        words_add(command, "-ffp-contract=off");
    if (is_chosen(build->maths.flush, build->maths.fast))
        WORDS_ADD(command, "-fgpu-flush-denormals-to-zero", "-DCUSIM_FLUSH_DENORMALS");
    if (build->maths.fast)
        words_add(command, "-DCUSIM_FAST_MATHS");
}

void add_implied_flags(Words *command, const Build *build, Language language, Side side) {
    WORDS_ADD(command, "-D__CUDA_API_VER_MAJOR__=" CUDA_RELEASE_MAJOR,
              "-D__CUDA_API_VER_MINOR__=" CUDA_RELEASE_MINOR, "-D__NVCC_DIAG_PRAGMA_SUPPORT__=1");
    add_architecture_list(command, build);
    /* clang always gets a GNU dialect, in which these two names are taken. */
    if (build->standard && starts_with(build->standard, "c++") && language != LANGUAGE_C)
        WORDS_ADD(command, "-Ulinux", "-Uunix");
    if (language != LANGUAGE_CUDA)
        return;
    if (build->debug)
        words_add(command, "-D__CUDACC_DEBUG__=1");
    if (build->relocatable)
        words_add(command, "-D__CUDACC_RDC__=1");
    /* Not on the host's side, where it would change how kernels are registered. */
    if (build->relocatable && side == DEVICE)
        WORDS_ADD(command, "-Xclang", "-fgpu-rdc", "-Xclang", "-cuid=cusim");
    if (side == DEVICE)
        add_arithmetic(command, build);
}

void add_implied_tuning(Words *command, const Build *build) {
    bool fast = build->maths.fast;
    if (!is_chosen(build->maths.exact_division, !fast)) /* div.approx, or div.full */
        WORDS_ADD(command, "--tuning", fast ? "-nvptx-prec-divf32=0" : "-nvptx-prec-divf32=1");
    if (!is_chosen(build->maths.exact_root, !fast))
        WORDS_ADD(command, "--tuning", "-nvptx-prec-sqrtf32=0");
}
