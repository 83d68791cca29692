// The built-in vector types and dim3. Their alignment decides how wide a load can be.
#pragma once

#include "language.h"

#define __WARPLINT_VECTOR4(name, element, alignment) \
    struct __align__(alignment) name { \
        element x, y, z, w; \
    }; \
    static __WARPLINT_BOTH name make_##name(element x, element y, element z, element w) \
    { \
        return name{x, y, z, w}; \
    }

#define __WARPLINT_VECTORS(name, element) \
    struct name##1 { element x; }; \
    struct __align__(2 * sizeof(element)) name##2 { element x, y; }; \
    struct name##3 { element x, y, z; }; \
    static __WARPLINT_BOTH name##1 make_##name##1(element x) { return name##1 {x}; } \
    static __WARPLINT_BOTH name##2 make_##name##2(element x, element y) { return name##2 {x, y}; } \
    static __WARPLINT_BOTH name##3 make_##name##3(element x, element y, element z) \
    { \
        return name##3 {x, y, z}; \
    } \
    __WARPLINT_VECTOR4(name##4, element, sizeof(element) < 4 ? 4 * sizeof(element) : 16)

#define __WARPLINT_WIDE_VECTORS(name, element) \
    __WARPLINT_VECTORS(name, element) \
    __WARPLINT_VECTOR4(name##4_16a, element, 16) \
    __WARPLINT_VECTOR4(name##4_32a, element, 32)

__WARPLINT_VECTORS(char, signed char)
__WARPLINT_VECTORS(uchar, unsigned char)
__WARPLINT_VECTORS(short, short)
__WARPLINT_VECTORS(ushort, unsigned short)
__WARPLINT_VECTORS(int, int)
__WARPLINT_VECTORS(uint, unsigned)
__WARPLINT_VECTORS(float, float)
__WARPLINT_WIDE_VECTORS(long, long)
__WARPLINT_WIDE_VECTORS(ulong, unsigned long)
__WARPLINT_WIDE_VECTORS(longlong, long long)
__WARPLINT_WIDE_VECTORS(ulonglong, unsigned long long)
__WARPLINT_WIDE_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;

    __WARPLINT_BOTH constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1)
        : x(vx), y(vy), z(vz)
    {
    }
    __WARPLINT_BOTH constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    __WARPLINT_BOTH constexpr operator uint3() const { return uint3{x, y, z}; }
};
