// The part of the C library that device code may call.
#pragma once

#include "language.h"

extern "C" {
__device__ int printf(const char *format, ...);
__device__ int vprintf(const char *format, const char *arguments);
__device__ void *malloc(size_t size) __attribute__((nothrow, malloc));
__device__ void free(void *pointer) __attribute__((nothrow));
__device__ void *__nv_aligned_device_malloc(size_t size, size_t alignment);
__device__ void __assertfail(const char *message, const char *file, unsigned line,
                             const char *function, size_t char_size) __attribute__((noreturn));
}

static __WARPLINT_DEVICE void *memcpy(void *to, const void *from, size_t size)
{
    return __builtin_memcpy(to, from, size);
}

static __WARPLINT_DEVICE void *memset(void *to, int value, size_t size)
{
    return __builtin_memset(to, value, size);
}

static __WARPLINT_DEVICE long clock() { return __nvvm_read_ptx_sreg_clock(); }
static __WARPLINT_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
