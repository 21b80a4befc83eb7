/*
 * wmma: matrix products by a whole warp, built here from loads, shuffles and multiply-adds.
 *
 * A matrix is cut into blocks of eight lines, which are rows, or columns for matrix_b. Four lanes
 * share each line of a block: lane l holds run l % 4 of line l / 4. In an operand a run is the
 * elements that fill a register; in an accumulator it is two. An H100 has the same layout.
 */
#ifndef CUSIM_MMA_H
#define CUSIM_MMA_H
#pragma GCC system_header

#include "cuda_bf16.h"

#ifdef __CUDA__
#include "cusim/groups_lanes.h"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;

enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

CUSIM_DEVICE float __float_to_tf32(float value) {
    unsigned bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
    return __uint_as_float(bits);
}

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout = void>
struct fragment {
    typedef typename std::conditional<std::is_same<Element, precision::tf32>::value, float,
                                      Element>::type element_type;
    typedef element_type storage_element_type;

    static constexpr bool __is_sum = std::is_same<Use, accumulator>::value;
    static constexpr bool __is_right = std::is_same<Use, matrix_b>::value;
    static constexpr int __run = __is_sum                   ? 2
                                 : sizeof(element_type) < 4 ? 4 / sizeof(element_type)
                                                            : 1;
    static constexpr int __blocks_down = (__is_right ? Columns : Rows) / 8;
    static constexpr int __blocks_along = (__is_sum ? Columns : Depth) / (4 * __run);
    static constexpr int __distinct = __blocks_down * __blocks_along * __run;

    /* Operands of half always have sixteen, by repetition. */
    static constexpr int num_elements =
        !__is_sum && std::is_same<Element, __half>::value ? 16 : __distinct;
    static constexpr int num_storage_elements = num_elements;

    struct __attribute__((may_alias)) alignas(__run * sizeof(element_type)) __run_type {
        element_type element[__run];
    };

    alignas(4) alignas(element_type) element_type x[num_elements];

    /* Where x[i] lies: its line, and its place along that line. */
    CUSIM_DEVICE unsigned __line(int i) {
        return i / __run % __blocks_down * 8 + __cusim::rank_in_block() % 32 / 4;
    }

    CUSIM_DEVICE unsigned __place(int i) {
        return (i / __run / __blocks_down * 4 + __cusim::rank_in_block() % 4) * __run + i % __run;
    }

    CUSIM_MEMBER __run_type __run_at(int i) const {
        __run_type run;
        __builtin_memcpy(&run, &x[i], sizeof run);
        return run;
    }

    /* Another lane's run of one block. */
    CUSIM_MEMBER __run_type __fetch(int down, int along, unsigned lane) const {
        return __cusim::shuffle<__cusim::shuffle_mode::index>(
            ~0U, __run_at((along * __blocks_down + down) * __run), lane);
    }

    /* `by_lines` says that each line is contiguous in memory. */
    CUSIM_MEMBER void __load(const element_type *from, unsigned stride, bool by_lines) {
        __syncwarp();
#pragma unroll
        for (int i = 0; i < __distinct; i += __run) {
            __run_type run;
            if (by_lines)
                run = *(const __run_type *)(from + __line(i) * stride + __place(i));
            else
#pragma unroll
                for (int j = 0; j < __run; j++)
                    run.element[j] = from[__place(i + j) * stride + __line(i)];
            __builtin_memcpy(&x[i], &run, sizeof run);
        }
#pragma unroll
        for (int i = __distinct; i < num_elements; i++)
            x[i] = x[i % __distinct];
        __syncwarp();
    }

    CUSIM_MEMBER void __store(element_type *to, unsigned stride, bool by_lines) const {
        __syncwarp();
#pragma unroll
        for (int i = 0; i < __distinct; i += __run) {
            if (by_lines)
                *(__run_type *)(to + __line(i) * stride + __place(i)) = __run_at(i);
            else
#pragma unroll
                for (int j = 0; j < __run; j++)
                    to[__place(i + j) * stride + __line(i)] = x[i + j];
        }
        __syncwarp();
    }

    /* The value that a tensor core multiplies. It ignores the low bits of a tf32. */
    template <class Sum> CUSIM_DEVICE Sum __factor(element_type element) {
        if (std::is_same<Element, precision::tf32>::value)
            return __uint_as_float(__float_as_uint(element) & ~0x1fffU);
        return element;
    }
};

template <class Fragment>
CUSIM_DEVICE void fill_fragment(Fragment &matrix, typename Fragment::element_type value) {
#pragma unroll
    for (int i = 0; i < Fragment::num_elements; i++)
        matrix.x[i] = value;
}

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout>
CUSIM_DEVICE void load_matrix_sync(
    fragment<Use, Rows, Columns, Depth, Element, Layout> &matrix,
    const typename fragment<Use, Rows, Columns, Depth, Element, Layout>::element_type *from,
    unsigned stride) {
    static_assert(!std::is_same<Use, accumulator>::value, "loading an accumulator needs a layout");
    matrix.__load(from, stride,
                  std::is_same<Use, matrix_a>::value == std::is_same<Layout, row_major>::value);
}

template <int Rows, int Columns, int Depth, class Element>
CUSIM_DEVICE void load_matrix_sync(fragment<accumulator, Rows, Columns, Depth, Element> &matrix,
                                   const Element *from, unsigned stride, layout_t layout) {
    matrix.__load(from, stride, layout == mem_row_major);
}

template <int Rows, int Columns, int Depth, class Element>
CUSIM_DEVICE void
store_matrix_sync(Element *to, const fragment<accumulator, Rows, Columns, Depth, Element> &matrix,
                  unsigned stride, layout_t layout) {
    matrix.__store(to, stride, layout == mem_row_major);
}

} // namespace wmma
} // namespace nvcuda

namespace __cusim {

/* Adds to this lane's sums the products over one run, which lane `quarter` of each line holds. */
template <class Sum, class Left, class Right>
CUSIM_DEVICE void multiply_runs(Sum *sums, const Left &left, const Right &right, int along,
                                unsigned quarter) {
    const unsigned lane = rank_in_block() % 32;
    typename Left::__run_type rows[Left::__blocks_down];
#pragma unroll
    for (int down = 0; down < Left::__blocks_down; down++)
        rows[down] = left.__fetch(down, along, lane / 4 * 4 + quarter);
#pragma unroll
    for (int i = 0; i < 2 * Right::__blocks_down; i++) {
        auto column = right.__fetch(i / 2, along, (lane % 4 * 2 + i % 2) * 4 + quarter);
#pragma unroll
        for (int down = 0; down < Left::__blocks_down; down++)
#pragma unroll
            for (int k = 0; k < Left::__run; k++)
                sums[(i / 2 * Left::__blocks_down + down) * 2 + i % 2] +=
                    Left::template __factor<Sum>(rows[down].element[k]) *
                    Right::template __factor<Sum>(column.element[k]);
    }
}

/* The type in which a tensor core sums, and how a sum is clamped when the caller asks. */
template <class Element> struct tensor_sum {
    typedef typename std::conditional<sizeof(Element) == 8, double, float>::type type;

    CUSIM_DEVICE Element finish(type product, type addend, bool finite) {
        const type largest = sizeof(Element) == 2 ? 65504 : std::numeric_limits<type>::max();
        type sum = product + addend;
        return !finite          ? sum
               : sum != sum     ? 0
               : sum > largest  ? largest
               : sum < -largest ? -largest
                                : sum;
    }
};

template <> struct tensor_sum<int> {
    typedef int type;

    CUSIM_DEVICE int finish(int product, int addend, bool finite) {
        long long sum = (long long)product + addend;
        return !finite || sum == (int)sum ? sum : sum < 0 ? INT_MIN : INT_MAX;
    }
};

} // namespace __cusim

namespace nvcuda {
namespace wmma {

template <int Rows, int Columns, int Depth, class Result, class Addend, class Element,
          class LeftLayout, class RightLayout>
CUSIM_DEVICE void
mma_sync(fragment<accumulator, Rows, Columns, Depth, Result> &result,
         const fragment<matrix_a, Rows, Columns, Depth, Element, LeftLayout> &left,
         const fragment<matrix_b, Rows, Columns, Depth, Element, RightLayout> &right,
         const fragment<accumulator, Rows, Columns, Depth, Addend> &addend, bool finite = false) {
    typedef __cusim::tensor_sum<Result> sum;
    constexpr int count = Rows * Columns / 32;
    typename sum::type products[count] = {};
#pragma unroll
    for (int along = 0; along < left.__blocks_along; along++)
#pragma nounroll
        for (unsigned quarter = 0; quarter < 4; quarter++)
            __cusim::multiply_runs(products, left, right, along, quarter);
#pragma unroll
    for (int i = 0; i < count; i++)
        result.x[i] = sum::finish(products[i], addend.x[i], finite);
}

} // namespace wmma
} // namespace nvcuda
#endif

#endif
