// Warp matrix functions (nvcuda::wmma) on the tensor cores.
//
// A fragment is a few registers in each lane. Every supported shape and element type is one
// specialisation, whose loads, stores and products are clang's builtins for the wmma instructions.
#pragma once

#include "cuda_bf16.h"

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

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
} // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

template <class _Use, int _M, int _N, int _K, class _Element, class _Layout = void> class fragment;

template <class _Element, class _Storage, int _Count, int _Stored = _Count>
struct __align__(8) __fragment_registers {
    typedef _Element element_type;
    typedef _Storage storage_element_type;
    enum { num_elements = _Count, num_storage_elements = _Stored };
    _Storage x[_Stored];
};

// The builtins take a layout as 0 for rows and 1 for columns; a product takes both in two bits.
#define __WARPLINT_COLUMNS_row_major 0
#define __WARPLINT_COLUMNS_col_major 1

// `memory` is the type of the matrix in memory, and `word` the type in which the builtin moves it.
#define __WARPLINT_OPERAND_IN(layout, use, m, n, k, element, memory, word, load, ...) \
    template <> \
    class fragment<use, m, n, k, element, layout> \
        : public __fragment_registers<element, __VA_ARGS__> {}; \
    __WARPLINT_DEVICE void load_matrix_sync(fragment<use, m, n, k, element, layout> &to, \
                                            const memory *from, unsigned stride) \
    { \
        load((word *)to.x, (const word *)from, stride, __WARPLINT_COLUMNS_##layout); \
    }

#define __WARPLINT_OPERAND_FRAGMENT(...) \
    __WARPLINT_OPERAND_IN(row_major, __VA_ARGS__) \
    __WARPLINT_OPERAND_IN(col_major, __VA_ARGS__)

#define __WARPLINT_ACCUMULATOR(m, n, k, element, count, word, load, store) \
    template <> \
    class fragment<accumulator, m, n, k, element> \
        : public __fragment_registers<element, element, count> {}; \
    __WARPLINT_DEVICE void load_matrix_sync(fragment<accumulator, m, n, k, element> &to, \
                                            const element *from, unsigned stride, layout_t layout) \
    { \
        if (layout == mem_row_major) \
            load((word *)to.x, (const word *)from, stride, 0); \
        else \
            load((word *)to.x, (const word *)from, stride, 1); \
    } \
    __WARPLINT_DEVICE void store_matrix_sync(element *to, \
                                             const fragment<accumulator, m, n, k, element> &from, \
                                             unsigned stride, layout_t layout) \
    { \
        if (layout == mem_row_major) \
            store((word *)to, (word *)from.x, stride, 0); \
        else \
            store((word *)to, (word *)from.x, stride, 1); \
    }

// The product d = a * b + c.
#define __WARPLINT_PRODUCT_IN(a_layout, b_layout, m, n, k, element, word, d_type, d_word, c_type, \
                              c_word, multiply) \
    __WARPLINT_DEVICE void mma_sync(fragment<accumulator, m, n, k, d_type> &d, \
                                    const fragment<matrix_a, m, n, k, element, a_layout> &a, \
                                    const fragment<matrix_b, m, n, k, element, b_layout> &b, \
                                    const fragment<accumulator, m, n, k, c_type> &c, bool = false) \
    { \
        multiply((d_word *)d.x, (const word *)a.x, (const word *)b.x, (const c_word *)c.x, \
                 2 * __WARPLINT_COLUMNS_##a_layout + __WARPLINT_COLUMNS_##b_layout, 0); \
    }

#define __WARPLINT_PRODUCT(...) \
    __WARPLINT_PRODUCT_IN(row_major, row_major, __VA_ARGS__) \
    __WARPLINT_PRODUCT_IN(row_major, col_major, __VA_ARGS__) \
    __WARPLINT_PRODUCT_IN(col_major, row_major, __VA_ARGS__) \
    __WARPLINT_PRODUCT_IN(col_major, col_major, __VA_ARGS__)

#define __WARPLINT_HALF_SHAPE(m, n, k, builtin) \
    __WARPLINT_OPERAND_FRAGMENT(matrix_a, m, n, k, __half, __half, int, builtin##_ld_a, __half, \
                                16) \
    __WARPLINT_OPERAND_FRAGMENT(matrix_b, m, n, k, __half, __half, int, builtin##_ld_b, __half, \
                                16) \
    __WARPLINT_ACCUMULATOR(m, n, k, __half, 8, int, builtin##_ld_c_f16, builtin##_st_c_f16) \
    __WARPLINT_ACCUMULATOR(m, n, k, float, 8, float, builtin##_ld_c_f32, builtin##_st_c_f32) \
    __WARPLINT_PRODUCT(m, n, k, __half, int, __half, int, __half, int, builtin##_mma_f16f16) \
    __WARPLINT_PRODUCT(m, n, k, __half, int, float, float, __half, int, builtin##_mma_f32f16) \
    __WARPLINT_PRODUCT(m, n, k, __half, int, __half, int, float, float, builtin##_mma_f16f32) \
    __WARPLINT_PRODUCT(m, n, k, __half, int, float, float, float, float, builtin##_mma_f32f32)

// Operands whose elements are spread evenly over the 32 lanes.
#define __WARPLINT_OPERANDS(m, n, k, element, storage, word, load_a, load_b) \
    __WARPLINT_OPERAND_FRAGMENT(matrix_a, m, n, k, element, storage, word, load_a, storage, \
                                (m) * (k) / 32) \
    __WARPLINT_OPERAND_FRAGMENT(matrix_b, m, n, k, element, storage, word, load_b, storage, \
                                (n) * (k) / 32)

#define __WARPLINT_BYTE_SHAPE(m, n, k, builtin) \
    __WARPLINT_OPERANDS(m, n, k, signed char, signed char, int, builtin##_ld_a_s8, \
                        builtin##_ld_b_s8) \
    __WARPLINT_OPERANDS(m, n, k, unsigned char, unsigned char, int, builtin##_ld_a_u8, \
                        builtin##_ld_b_u8) \
    __WARPLINT_ACCUMULATOR(m, n, k, int, 8, int, builtin##_ld_c, builtin##_st_c_i32) \
    __WARPLINT_PRODUCT(m, n, k, signed char, int, int, int, int, int, builtin##_mma_s8) \
    __WARPLINT_PRODUCT(m, n, k, unsigned char, int, int, int, int, int, builtin##_mma_u8)

#define __WARPLINT_BFLOAT_SHAPE(m, n, k, builtin) \
    __WARPLINT_OPERANDS(m, n, k, __nv_bfloat16, __nv_bfloat16, int, builtin##_ld_a, \
                        builtin##_ld_b) \
    __WARPLINT_PRODUCT(m, n, k, __nv_bfloat16, int, float, float, float, float, builtin##_mma_f32)

// Elements of less than a byte are packed into one word, and come in one layout.
#define __WARPLINT_PACKED_OPERANDS(k, name, storage, builtin) \
    __WARPLINT_OPERAND_IN(row_major, matrix_a, 8, 8, k, experimental::precision::name, void, int, \
                          builtin##_ld_a_##name, storage, k / 4, 1) \
    __WARPLINT_OPERAND_IN(col_major, matrix_b, 8, 8, k, experimental::precision::name, void, int, \
                          builtin##_ld_b_##name, storage, k / 4, 1)

__WARPLINT_HALF_SHAPE(16, 16, 16, __hmma_m16n16k16)
__WARPLINT_HALF_SHAPE(32, 8, 16, __hmma_m32n8k16)
__WARPLINT_HALF_SHAPE(8, 32, 16, __hmma_m8n32k16)
__WARPLINT_BYTE_SHAPE(16, 16, 16, __imma_m16n16k16)
__WARPLINT_BYTE_SHAPE(32, 8, 16, __imma_m32n8k16)
__WARPLINT_BYTE_SHAPE(8, 32, 16, __imma_m8n32k16)
__WARPLINT_BFLOAT_SHAPE(16, 16, 16, __mma_bf16_m16n16k16)
__WARPLINT_BFLOAT_SHAPE(32, 8, 16, __mma_bf16_m32n8k16)
__WARPLINT_BFLOAT_SHAPE(8, 32, 16, __mma_bf16_m8n32k16)

__WARPLINT_OPERANDS(16, 16, 8, precision::tf32, float, int, __mma_tf32_m16n16k8_ld_a,
                    __mma_tf32_m16n16k8_ld_b)
__WARPLINT_ACCUMULATOR(16, 16, 8, float, 8, float, __mma_tf32_m16n16k8_ld_c,
                       __mma_m16n16k8_st_c_f32)
__WARPLINT_PRODUCT(16, 16, 8, precision::tf32, int, float, float, float, float,
                   __mma_tf32_m16n16k8_mma_f32)

__WARPLINT_OPERANDS(8, 8, 4, double, double, double, __dmma_m8n8k4_ld_a, __dmma_m8n8k4_ld_b)
__WARPLINT_ACCUMULATOR(8, 8, 4, double, 2, double, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
__WARPLINT_PRODUCT(8, 8, 4, double, double, double, double, double, double, __dmma_m8n8k4_mma_f64)

__WARPLINT_PACKED_OPERANDS(32, s4, int, __imma_m8n8k32)
__WARPLINT_PACKED_OPERANDS(32, u4, unsigned, __imma_m8n8k32)
__WARPLINT_ACCUMULATOR(8, 8, 32, int, 2, int, __imma_m8n8k32_ld_c, __imma_m8n8k32_st_c_i32)
__WARPLINT_PRODUCT_IN(row_major, col_major, 8, 8, 32, experimental::precision::s4, int, int, int,
                      int, int, __imma_m8n8k32_mma_s4)
__WARPLINT_PRODUCT_IN(row_major, col_major, 8, 8, 32, experimental::precision::u4, int, int, int,
                      int, int, __imma_m8n8k32_mma_u4)

__WARPLINT_PACKED_OPERANDS(128, b1, unsigned, __bmma_m8n8k128)
__WARPLINT_ACCUMULATOR(8, 8, 128, int, 2, int, __bmma_m8n8k128_ld_c, __bmma_m8n8k128_st_c_i32)

// Both bit operations cost the same, and only XOR exists before sm_80.
__WARPLINT_DEVICE void
bmma_sync(fragment<accumulator, 8, 8, 128, int> &d,
          const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major> &a,
          const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major> &b,
          const fragment<accumulator, 8, 8, 128, int> &c,
          experimental::bmmaBitOp = experimental::bmmaBitOpXOR,
          experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC)
{
    __bmma_m8n8k128_mma_xor_popc_b1(d.x, (const int *)a.x, (const int *)b.x, c.x, 1);
}

template <class _Element, class _Storage, int _Count, int _Stored>
__WARPLINT_DEVICE void fill_fragment(__fragment_registers<_Element, _Storage, _Count, _Stored> &to,
                                     const typename __warplint::identity<_Storage>::type &value)
{
#pragma unroll
    for (int i = 0; i < _Stored; i++)
        to.x[i] = value;
}

__WARPLINT_DEVICE float __float_to_tf32(float value)
{
    unsigned bits;
    __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
    return __uint_as_float(bits);
}

} // namespace wmma
} // namespace nvcuda
