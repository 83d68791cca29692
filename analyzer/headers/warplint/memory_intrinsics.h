// Loads and stores with a cache hint, and questions about address spaces.
#pragma once

#include "vectors.h"

namespace __warplint {

// Each hint is a struct that loads or stores the seven shapes that one PTX instruction can move.
#define __WARPLINT_LOAD(word, instruction, operands, ...) \
    static __WARPLINT_DEVICE word load(const word *address) \
    { \
        word v; \
        __asm__ volatile(instruction operands : __VA_ARGS__ : "l"(address) : "memory"); \
        return v; \
    }

#define __WARPLINT_STORE(word, instruction, operands, ...) \
    static __WARPLINT_DEVICE void store(word *address, word v) \
    { \
        __asm__ volatile(instruction operands : : "l"(address), __VA_ARGS__ : "memory"); \
    }

#define __WARPLINT_LOAD_HINT(hint) \
    struct ld##hint { \
        static __WARPLINT_DEVICE unsigned char load(const unsigned char *address) \
        { \
            unsigned v; \
            __asm__ volatile("ld.global." #hint ".u8 %0, [%1];" \
                             : "=r"(v) \
                             : "l"(address) \
                             : "memory"); \
            return (unsigned char)v; \
        } \
        __WARPLINT_LOAD(unsigned short, "ld.global." #hint, ".b16 %0, [%1];", "=h"(v)) \
        __WARPLINT_LOAD(unsigned, "ld.global." #hint, ".b32 %0, [%1];", "=r"(v)) \
        __WARPLINT_LOAD(unsigned long long, "ld.global." #hint, ".b64 %0, [%1];", "=l"(v)) \
        __WARPLINT_LOAD(uint2, "ld.global." #hint, ".v2.b32 {%0, %1}, [%2];", "=r"(v.x), \
                        "=r"(v.y)) \
        __WARPLINT_LOAD(ulonglong2, "ld.global." #hint, ".v2.b64 {%0, %1}, [%2];", "=l"(v.x), \
                        "=l"(v.y)) \
        __WARPLINT_LOAD(uint4, "ld.global." #hint, ".v4.b32 {%0, %1, %2, %3}, [%4];", "=r"(v.x), \
                        "=r"(v.y), "=r"(v.z), "=r"(v.w)) \
    };

#define __WARPLINT_STORE_HINT(hint) \
    struct st##hint { \
        __WARPLINT_STORE(unsigned char, "st.global." #hint, ".u8 [%0], %1;", "r"((unsigned)v)) \
        __WARPLINT_STORE(unsigned short, "st.global." #hint, ".b16 [%0], %1;", "h"(v)) \
        __WARPLINT_STORE(unsigned, "st.global." #hint, ".b32 [%0], %1;", "r"(v)) \
        __WARPLINT_STORE(unsigned long long, "st.global." #hint, ".b64 [%0], %1;", "l"(v)) \
        __WARPLINT_STORE(uint2, "st.global." #hint, ".v2.b32 [%0], {%1, %2};", "r"(v.x), "r"(v.y)) \
        __WARPLINT_STORE(ulonglong2, "st.global." #hint, ".v2.b64 [%0], {%1, %2};", "l"(v.x), \
                         "l"(v.y)) \
        __WARPLINT_STORE(uint4, "st.global." #hint, ".v4.b32 [%0], {%1, %2, %3, %4};", "r"(v.x), \
                         "r"(v.y), "r"(v.z), "r"(v.w)) \
    };

__WARPLINT_LOAD_HINT(ca)
__WARPLINT_LOAD_HINT(cg)
__WARPLINT_LOAD_HINT(cs)
__WARPLINT_LOAD_HINT(cv)
__WARPLINT_LOAD_HINT(lu)
__WARPLINT_STORE_HINT(cg)
__WARPLINT_STORE_HINT(cs)
__WARPLINT_STORE_HINT(wb)
__WARPLINT_STORE_HINT(wt)

typedef unsigned native_uint2 __attribute__((ext_vector_type(2)));
typedef unsigned native_uint4 __attribute__((ext_vector_type(4)));
typedef unsigned long long native_ulonglong2 __attribute__((ext_vector_type(2)));
typedef float native_float2 __attribute__((ext_vector_type(2)));
typedef float native_float4 __attribute__((ext_vector_type(4)));
typedef double native_double2 __attribute__((ext_vector_type(2)));

} // namespace __warplint

#define __WARPLINT_HINTED_LOAD(hint, type, word) \
    static __WARPLINT_DEVICE type __ld##hint(const type *address) \
    { \
        return __warplint::bit_cast<type>(__warplint::ld##hint::load((const word *)address)); \
    }

#define __WARPLINT_HINTED_STORE(hint, type, word) \
    static __WARPLINT_DEVICE void __st##hint(type *address, type value) \
    { \
        __warplint::st##hint::store((word *)address, __builtin_bit_cast(word, value)); \
    }

// All hinted accesses of `type`. It travels as `word`, and through __ldg as `native`.
#define __WARPLINT_HINTED_ACCESSES(type, word, native, native_suffix) \
    static __WARPLINT_DEVICE type __ldg(const type *address) \
    { \
        return __warplint::bit_cast<type>(__nvvm_ldg_##native_suffix((const native *)address)); \
    } \
    __WARPLINT_HINTED_LOAD(ca, type, word) \
    __WARPLINT_HINTED_LOAD(cg, type, word) \
    __WARPLINT_HINTED_LOAD(cs, type, word) \
    __WARPLINT_HINTED_LOAD(cv, type, word) \
    __WARPLINT_HINTED_LOAD(lu, type, word) \
    __WARPLINT_HINTED_STORE(cg, type, word) \
    __WARPLINT_HINTED_STORE(cs, type, word) \
    __WARPLINT_HINTED_STORE(wb, type, word) \
    __WARPLINT_HINTED_STORE(wt, type, word)

#define __WARPLINT_HINTED_8(type) __WARPLINT_HINTED_ACCESSES(type, unsigned char, unsigned char, uc)
#define __WARPLINT_HINTED_16(type) \
    __WARPLINT_HINTED_ACCESSES(type, unsigned short, unsigned short, us)
#define __WARPLINT_HINTED_32(type) __WARPLINT_HINTED_ACCESSES(type, unsigned, unsigned, ui)
#define __WARPLINT_HINTED_64(type) \
    __WARPLINT_HINTED_ACCESSES(type, unsigned long long, unsigned long long, ull)

__WARPLINT_HINTED_8(char)
__WARPLINT_HINTED_8(signed char)
__WARPLINT_HINTED_8(unsigned char)
__WARPLINT_HINTED_16(short)
__WARPLINT_HINTED_16(unsigned short)
__WARPLINT_HINTED_16(char2)
__WARPLINT_HINTED_16(uchar2)
__WARPLINT_HINTED_32(int)
__WARPLINT_HINTED_32(unsigned)
__WARPLINT_HINTED_32(char4)
__WARPLINT_HINTED_32(uchar4)
__WARPLINT_HINTED_32(short2)
__WARPLINT_HINTED_32(ushort2)
__WARPLINT_HINTED_64(long)
__WARPLINT_HINTED_64(unsigned long)
__WARPLINT_HINTED_64(long long)
__WARPLINT_HINTED_64(unsigned long long)
__WARPLINT_HINTED_ACCESSES(short4, uint2, __warplint::native_uint2, ui2)
__WARPLINT_HINTED_ACCESSES(ushort4, uint2, __warplint::native_uint2, ui2)
__WARPLINT_HINTED_ACCESSES(int2, uint2, __warplint::native_uint2, ui2)
__WARPLINT_HINTED_ACCESSES(uint2, uint2, __warplint::native_uint2, ui2)
__WARPLINT_HINTED_ACCESSES(int4, uint4, __warplint::native_uint4, ui4)
__WARPLINT_HINTED_ACCESSES(uint4, uint4, __warplint::native_uint4, ui4)
__WARPLINT_HINTED_ACCESSES(longlong2, ulonglong2, __warplint::native_ulonglong2, ull2)
__WARPLINT_HINTED_ACCESSES(ulonglong2, ulonglong2, __warplint::native_ulonglong2, ull2)
__WARPLINT_HINTED_ACCESSES(float, unsigned, float, f)
__WARPLINT_HINTED_ACCESSES(float2, uint2, __warplint::native_float2, f2)
__WARPLINT_HINTED_ACCESSES(float4, uint4, __warplint::native_float4, f4)
__WARPLINT_HINTED_ACCESSES(double, unsigned long long, double, d)
__WARPLINT_HINTED_ACCESSES(double2, ulonglong2, __warplint::native_double2, d2)

// `number` is the address space's number in NVVM.
#define __WARPLINT_ADDRESS_SPACE(name, title, test, number) \
    static __WARPLINT_DEVICE unsigned __is##title(const void *address) \
    { \
        return __nvvm_isspacep_##test(address); \
    } \
    static __WARPLINT_DEVICE size_t __cvta_generic_to_##name(const void *address) \
    { \
        return (size_t)(const __attribute__((address_space(number))) void *)address; \
    } \
    static __WARPLINT_DEVICE void *__cvta_##name##_to_generic(size_t offset) \
    { \
        return (void *)(__attribute__((address_space(number))) void *)offset; \
    }

__WARPLINT_ADDRESS_SPACE(global, Global, global, 1)
__WARPLINT_ADDRESS_SPACE(shared, Shared, shared, 3)
__WARPLINT_ADDRESS_SPACE(constant, Constant, const, 4)
__WARPLINT_ADDRESS_SPACE(local, Local, local, 5)

extern "C" __WARPLINT_DEVICE unsigned __nvvm_get_smem_pointer(void *address)
{
    return (unsigned)__cvta_generic_to_shared(address);
}

// libcu++ builds cuda::annotated_ptr on this. A cache policy does not change the address.
extern "C" __WARPLINT_DEVICE void *__nv_associate_access_property(const void *address,
                                                                  unsigned long long)
{
    return const_cast<void *>(address);
}

static __WARPLINT_DEVICE size_t __cvta_generic_to_grid_constant(const void *address)
{
    return (size_t)address;
}
static __WARPLINT_DEVICE void *__cvta_grid_constant_to_generic(size_t offset)
{
    return (void *)offset;
}
static __WARPLINT_DEVICE unsigned __isCtaShared(const void *address) { return __isShared(address); }
static __WARPLINT_DEVICE unsigned __isClusterShared(const void *address)
{
    return __nvvm_isspacep_shared_cluster(address);
}
static __WARPLINT_DEVICE unsigned __isGridConstant(const void *address)
{
    unsigned result;
    __asm__("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }"
            : "=r"(result)
            : "l"(address));
    return result;
}
