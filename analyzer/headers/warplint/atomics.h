// Atomic functions. The scope (_block, _system) changes neither registers nor traffic, so all three
// forms of a function are the same operation here.
#pragma once

#include "vectors.h"

#define __WARPLINT_IN_EVERY_SCOPE(type, name, parameters, ...) \
    static __WARPLINT_DEVICE type name parameters { return __VA_ARGS__; } \
    static __WARPLINT_DEVICE type name##_block parameters { return __VA_ARGS__; } \
    static __WARPLINT_DEVICE type name##_system parameters { return __VA_ARGS__; }

#define __WARPLINT_ATOMIC(type, name, builtin) \
    __WARPLINT_IN_EVERY_SCOPE(type, name, (type * address, type value), \
                              builtin(address, value, __ATOMIC_RELAXED))

#define __WARPLINT_COMPARE_AND_SWAP(type) \
    __WARPLINT_IN_EVERY_SCOPE(type, atomicCAS, (type * address, type expected, type value), \
                              __sync_val_compare_and_swap(address, expected, value))

#define __WARPLINT_ORDERED_AND_BITWISE_ATOMICS(type) \
    __WARPLINT_ATOMIC(type, atomicMin, __atomic_fetch_min) \
    __WARPLINT_ATOMIC(type, atomicMax, __atomic_fetch_max) \
    __WARPLINT_ATOMIC(type, atomicAnd, __atomic_fetch_and) \
    __WARPLINT_ATOMIC(type, atomicOr, __atomic_fetch_or) \
    __WARPLINT_ATOMIC(type, atomicXor, __atomic_fetch_xor)

#define __WARPLINT_INTEGER_ATOMICS(type) \
    __WARPLINT_ORDERED_AND_BITWISE_ATOMICS(type) \
    __WARPLINT_COMPARE_AND_SWAP(type) \
    __WARPLINT_ATOMIC(type, atomicAdd, __atomic_fetch_add) \
    __WARPLINT_ATOMIC(type, atomicExch, __atomic_exchange_n)

__WARPLINT_INTEGER_ATOMICS(int)
__WARPLINT_INTEGER_ATOMICS(unsigned)
__WARPLINT_INTEGER_ATOMICS(unsigned long long)
__WARPLINT_ORDERED_AND_BITWISE_ATOMICS(long long)
__WARPLINT_ATOMIC(int, atomicSub, __atomic_fetch_sub)
__WARPLINT_ATOMIC(unsigned, atomicSub, __atomic_fetch_sub)
__WARPLINT_ATOMIC(float, atomicAdd, __atomic_fetch_add)
__WARPLINT_IN_EVERY_SCOPE(unsigned, atomicInc, (unsigned *address, unsigned limit),
                          __nvvm_atom_inc_gen_ui(address, limit))
__WARPLINT_IN_EVERY_SCOPE(unsigned, atomicDec, (unsigned *address, unsigned limit),
                          __nvvm_atom_dec_gen_ui(address, limit))
__WARPLINT_IN_EVERY_SCOPE(float, atomicExch, (float *address, float value),
                          __warplint::bit_cast<float>(atomicExch((int *)address,
                                                                 __builtin_bit_cast(int, value))))

// Programs define these themselves for the architectures that lack them.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
__WARPLINT_ATOMIC(double, atomicAdd, __atomic_fetch_add)
#endif
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
__WARPLINT_COMPARE_AND_SWAP(unsigned short)
#endif

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
namespace __warplint {

__WARPLINT_DEVICE float2 add_atomically(float2 *address, float2 v)
{
    float2 old;
    __asm__ volatile("atom.global.add.v2.f32 {%0, %1}, [%2], {%3, %4};"
                     : "=f"(old.x), "=f"(old.y)
                     : "l"(address), "f"(v.x), "f"(v.y)
                     : "memory");
    return old;
}

__WARPLINT_DEVICE float4 add_atomically(float4 *address, float4 v)
{
    float4 old;
    __asm__ volatile("atom.global.add.v4.f32 {%0, %1, %2, %3}, [%4], {%5, %6, %7, %8};"
                     : "=f"(old.x), "=f"(old.y), "=f"(old.z), "=f"(old.w)
                     : "l"(address), "f"(v.x), "f"(v.y), "f"(v.z), "f"(v.w)
                     : "memory");
    return old;
}

} // namespace __warplint

__WARPLINT_IN_EVERY_SCOPE(float2, atomicAdd, (float2 * address, float2 value),
                          __warplint::add_atomically(address, value))
__WARPLINT_IN_EVERY_SCOPE(float4, atomicAdd, (float4 * address, float4 value),
                          __warplint::add_atomically(address, value))
#endif

// nvcc's own atomic builtins mirror GCC's, with a scope added.
enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};

enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

#define __WARPLINT_NV_ATOMIC(result, name, parameters, ...) \
    template <class _Value> static __WARPLINT_DEVICE result __nv_atomic_##name parameters \
    { \
        return (result)__VA_ARGS__; \
    }

#define __WARPLINT_OPERAND typename __warplint::identity<_Value>::type
#define __WARPLINT_ORDER_AND_SCOPE int, int = __NV_THREAD_SCOPE_SYSTEM

#define __WARPLINT_NV_UPDATE(result, name, builtin) \
    __WARPLINT_NV_ATOMIC(result, name, \
                         (_Value * address, __WARPLINT_OPERAND value, __WARPLINT_ORDER_AND_SCOPE), \
                         builtin(address, value, __ATOMIC_RELAXED))

#define __WARPLINT_NV_ARITHMETIC(name) \
    __WARPLINT_NV_UPDATE(_Value, fetch_##name, __atomic_fetch_##name) \
    __WARPLINT_NV_UPDATE(void, name, __atomic_fetch_##name)

__WARPLINT_NV_ARITHMETIC(add)
__WARPLINT_NV_ARITHMETIC(sub)
__WARPLINT_NV_ARITHMETIC(min)
__WARPLINT_NV_ARITHMETIC(max)
__WARPLINT_NV_ARITHMETIC(and)
__WARPLINT_NV_ARITHMETIC(or)
__WARPLINT_NV_ARITHMETIC(xor)
__WARPLINT_NV_UPDATE(_Value, exchange_n, __atomic_exchange_n)
__WARPLINT_NV_UPDATE(void, store_n, __atomic_store_n)
__WARPLINT_NV_ATOMIC(_Value, load_n, (const _Value *address, __WARPLINT_ORDER_AND_SCOPE),
                     __atomic_load_n(address, __ATOMIC_RELAXED))
__WARPLINT_NV_ATOMIC(void, load, (const _Value *address, _Value *to, __WARPLINT_ORDER_AND_SCOPE),
                     __atomic_load(address, to, __ATOMIC_RELAXED))
__WARPLINT_NV_ATOMIC(void, store, (_Value * address, _Value *from, __WARPLINT_ORDER_AND_SCOPE),
                     __atomic_store(address, from, __ATOMIC_RELAXED))
__WARPLINT_NV_ATOMIC(void, exchange,
                     (_Value * address, _Value *from, _Value *to, __WARPLINT_ORDER_AND_SCOPE),
                     __atomic_exchange(address, from, to, __ATOMIC_RELAXED))
__WARPLINT_NV_ATOMIC(bool, compare_exchange,
                     (_Value * address, _Value *expected, _Value *desired, bool, int,
                      __WARPLINT_ORDER_AND_SCOPE),
                     __atomic_compare_exchange(address, expected, desired, false, __ATOMIC_RELAXED,
                                               __ATOMIC_RELAXED))
__WARPLINT_NV_ATOMIC(bool, compare_exchange_n,
                     (_Value * address, _Value *expected, __WARPLINT_OPERAND desired, bool, int,
                      __WARPLINT_ORDER_AND_SCOPE),
                     __atomic_compare_exchange(address, expected, &desired, false, __ATOMIC_RELAXED,
                                               __ATOMIC_RELAXED))

static __WARPLINT_DEVICE void __nv_atomic_thread_fence(__WARPLINT_ORDER_AND_SCOPE)
{
    __nvvm_membar_gl();
}
