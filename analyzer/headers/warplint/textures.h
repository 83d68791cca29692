// Texture fetches and surface accesses through objects.
//
// A fetch is one PTX instruction that returns four 32-bit channels, of which the texel keeps as
// many as it has. Signed, unsigned and float channels cost the same, so all are fetched as bits.
#pragma once

#include "texture_types.h"

namespace __warplint {

template <class _Channel> __WARPLINT_DEVICE void set_channel(_Channel &to, unsigned bits)
{
    to = (_Channel)bits;
}
__WARPLINT_DEVICE void set_channel(float &to, unsigned bits) { to = bit_cast<float>(bits); }

// The third argument prefers the overload for vectors wherever the texel has a member x.
template <class _Texel> __WARPLINT_DEVICE void set_texel(_Texel &to, uint4 from, const void *)
{
    set_channel(to, from.x);
}

template <class _Texel, unsigned _Channels = sizeof(_Texel) / sizeof(_Texel::x)>
__WARPLINT_DEVICE void set_texel(_Texel &to, uint4 from, _Texel *)
{
    unsigned channels[] = {from.x, from.y, from.z, from.w};
#pragma unroll
    for (unsigned i = 0; i < _Channels; i++)
        set_channel((&to.x)[i], channels[i]);
}

} // namespace __warplint

#define __WARPLINT_LIST(...) __VA_ARGS__

// `coordinates` is PTX, in which the operands after the texture are %5 and up.
#define __WARPLINT_FETCH_INTO(texel, instruction, coordinates, ...) \
    uint4 v; \
    __asm__(instruction " {%0, %1, %2, %3}, [%4, " coordinates ";" \
            : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) \
            : "l"(texture), __VA_ARGS__); \
    __warplint::set_texel(texel, v, &(texel));

// Defines the form that stores the texel and the form that returns it.
#define __WARPLINT_FETCH(name, parameters, ...) \
    template <class _Texel> \
    static __WARPLINT_DEVICE void name(_Texel *texel, cudaTextureObject_t texture, \
                                       __WARPLINT_LIST parameters) \
    { \
        __WARPLINT_FETCH_INTO(*texel, __VA_ARGS__) \
    } \
    template <class _Texel> \
    static __WARPLINT_DEVICE _Texel name(cudaTextureObject_t texture, __WARPLINT_LIST parameters) \
    { \
        _Texel texel; \
        __WARPLINT_FETCH_INTO(texel, __VA_ARGS__) \
        return texel; \
    }

// A geometry's plain fetch, and those that choose a mipmap level directly or from gradients.
// `next` and `last` number the two operands after the coordinates.
#define __WARPLINT_GEOMETRY(name, geometry, parameters, coordinates, next, last, gradient, ...) \
    __WARPLINT_FETCH(name, parameters, "tex." geometry ".v4.u32.f32", coordinates "]", \
                     __VA_ARGS__) \
    __WARPLINT_FETCH(name##Lod, (__WARPLINT_LIST parameters, float level), \
                     "tex.level." geometry ".v4.u32.f32", coordinates "], " next, __VA_ARGS__, \
                     "f"(level)) \
    __WARPLINT_FETCH(name##Grad, (__WARPLINT_LIST parameters, gradient dx, gradient dy), \
                     "tex.grad." geometry ".v4.u32.f32", coordinates "], {" next "}, {" last "}", \
                     __VA_ARGS__, "f"(*(float *)&dx), "f"(*(float *)&dy))

__WARPLINT_FETCH(tex1Dfetch, (int x), "tex.1d.v4.u32.s32", "{%5}]", "r"(x))
__WARPLINT_FETCH(tex2Dgather, (float x, float y, int = 0), "tld4.r.2d.v4.u32.f32", "{%5, %6}]",
                 "f"(x), "f"(y))
__WARPLINT_GEOMETRY(tex1D, "1d", (float x), "{%5}", "%6", "%7", float, "f"(x))
__WARPLINT_GEOMETRY(tex2D, "2d", (float x, float y), "{%5, %6}", "%7", "%8", float2, "f"(x), "f"(y))
__WARPLINT_GEOMETRY(tex3D, "3d", (float x, float y, float z), "{%5, %6, %7, %7}", "%8", "%9",
                    float4, "f"(x), "f"(y), "f"(z))
__WARPLINT_GEOMETRY(texCubemap, "cube", (float x, float y, float z), "{%5, %6, %7, %7}", "%8", "%9",
                    float4, "f"(x), "f"(y), "f"(z))
__WARPLINT_GEOMETRY(tex1DLayered, "a1d", (float x, int layer), "{%5, %6}", "%7", "%8", float,
                    "r"(layer), "f"(x))
__WARPLINT_GEOMETRY(tex2DLayered, "a2d", (float x, float y, int layer), "{%5, %6, %7, %7}", "%8",
                    "%9", float2, "r"(layer), "f"(x), "f"(y))
__WARPLINT_GEOMETRY(texCubemapLayered, "acube", (float x, float y, float z, int layer),
                    "{%5, %6, %7, %8}", "%9", "%10", float4, "r"(layer), "f"(x), "f"(y), "f"(z))

namespace __warplint {

// Surfaces move raw bytes, in one, two or four words. Every geometry is addressed as 3-D, with
// constant zeros for the coordinates that it lacks.
template <class _Texel>
__WARPLINT_DEVICE _Texel surface_read(cudaSurfaceObject_t surface, int x, int y = 0, int z = 0)
{
    uint4 v;
    __asm__ volatile("suld.b.3d.v4.b32.trap {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"
                     : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                     : "l"(surface), "r"(x), "r"(y), "r"(z));
    _Texel texel;
    __builtin_memcpy(&texel, &v, sizeof texel);
    return texel;
}

template <class _Texel>
__WARPLINT_DEVICE void surface_write(_Texel texel, cudaSurfaceObject_t surface, int x, int y = 0,
                                     int z = 0)
{
    uint4 v = {};
    __builtin_memcpy(&v, &texel, sizeof texel);
    __asm__ volatile("sust.b.3d.v4.b32.trap [%0, {%1, %2, %3, %3}], {%4, %5, %6, %7};"
                     :
                     : "l"(surface), "r"(x), "r"(y), "r"(z), "r"(v.x), "r"(v.y), "r"(v.z),
                       "r"(v.w));
}

} // namespace __warplint

#define __WARPLINT_SURFACE(name, parameters, ...) \
    template <class _Texel> \
    static __WARPLINT_DEVICE _Texel name##read(cudaSurfaceObject_t surface, \
                                               __WARPLINT_LIST parameters, \
                                               cudaSurfaceBoundaryMode = cudaBoundaryModeTrap) \
    { \
        return __warplint::surface_read<_Texel>(surface, __VA_ARGS__); \
    } \
    template <class _Texel> \
    static __WARPLINT_DEVICE void name##read(_Texel *texel, cudaSurfaceObject_t surface, \
                                             __WARPLINT_LIST parameters, \
                                             cudaSurfaceBoundaryMode = cudaBoundaryModeTrap) \
    { \
        *texel = __warplint::surface_read<_Texel>(surface, __VA_ARGS__); \
    } \
    template <class _Texel> \
    static __WARPLINT_DEVICE void name##write(_Texel texel, cudaSurfaceObject_t surface, \
                                              __WARPLINT_LIST parameters, \
                                              cudaSurfaceBoundaryMode = cudaBoundaryModeTrap) \
    { \
        __warplint::surface_write(texel, surface, __VA_ARGS__); \
    }

__WARPLINT_SURFACE(surf1D, (int x), x)
__WARPLINT_SURFACE(surf2D, (int x, int y), x, y)
__WARPLINT_SURFACE(surf3D, (int x, int y, int z), x, y, z)
__WARPLINT_SURFACE(surf1DLayered, (int x, int layer), x, layer)
__WARPLINT_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)
__WARPLINT_SURFACE(surfCubemap, (int x, int y, int face), x, y, face)
__WARPLINT_SURFACE(surfCubemapLayered, (int x, int y, int face), x, y, face)
