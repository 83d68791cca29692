// Texture and surface references, which CUDA had until version 12.
//
// Newer code may use their names for itself, so this is included only in a file that fails for
// want of them. In device code clang makes a copy of a reference an object's handle.
#pragma once
#pragma clang system_header

#include "../warplint_prelude.h"

struct textureReference {
    int normalized;
    cudaTextureFilterMode filterMode;
    cudaTextureAddressMode addressMode[3];
    cudaChannelFormatDesc channelDesc;
    int sRGB;
    unsigned maxAnisotropy;
    cudaTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
};

struct surfaceReference {
    cudaChannelFormatDesc channelDesc;
};

template <class _Texel, int _Geometry = 1, cudaTextureReadMode _Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
    __host__ texture(int = 0, cudaTextureFilterMode = cudaFilterModePoint,
                     cudaTextureAddressMode = cudaAddressModeClamp, cudaChannelFormatDesc = {});
};

template <class _Texel, int _Geometry = 1>
struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {
    __device__ operator cudaSurfaceObject_t() const { return (cudaSurfaceObject_t)this; }
};

namespace __warplint {

// What a fetch returns: the texel itself, or a float for each of its channels.
template <class _Texel, cudaTextureReadMode> struct fetched {
    typedef _Texel type;
};
template <class _Texel> struct fetched<_Texel, cudaReadModeNormalizedFloat> {
    template <class _Vector> static float4 widest(decltype(_Vector::w) *, int);
    template <class _Vector> static float2 widest(decltype(_Vector::y) *, long);
    template <class _Vector> static float1 widest(decltype(_Vector::x) *, ...);
    template <class _Scalar> static float widest(...);
    typedef decltype(widest<_Texel>(nullptr, 0)) type;
};

} // namespace __warplint

#define __WARPLINT_BY_REFERENCE(name) \
    template <class _Texel, int _Geometry, cudaTextureReadMode _Mode, class... _Coordinates> \
    static __WARPLINT_DEVICE typename __warplint::fetched<_Texel, _Mode>::type name( \
        texture<_Texel, _Geometry, _Mode> reference, _Coordinates... coordinates) \
    { \
        return name<typename __warplint::fetched<_Texel, _Mode>::type>( \
            *(cudaTextureObject_t *)&reference, coordinates...); \
    }
#define __WARPLINT_GEOMETRY_BY_REFERENCE(name) \
    __WARPLINT_BY_REFERENCE(name) \
    __WARPLINT_BY_REFERENCE(name##Lod) __WARPLINT_BY_REFERENCE(name##Grad)

__WARPLINT_BY_REFERENCE(tex1Dfetch)
__WARPLINT_GEOMETRY_BY_REFERENCE(tex1D)
__WARPLINT_GEOMETRY_BY_REFERENCE(tex2D)
__WARPLINT_GEOMETRY_BY_REFERENCE(tex3D)
__WARPLINT_GEOMETRY_BY_REFERENCE(texCubemap)
__WARPLINT_GEOMETRY_BY_REFERENCE(tex1DLayered)
__WARPLINT_GEOMETRY_BY_REFERENCE(tex2DLayered)
__WARPLINT_GEOMETRY_BY_REFERENCE(texCubemapLayered)

__WARPLINT_HOST_FUNCTIONS(cudaError_t, cudaBindTexture, cudaBindTexture2D, cudaBindTextureToArray,
                          cudaBindTextureToMipmappedArray, cudaUnbindTexture,
                          cudaGetTextureAlignmentOffset, cudaGetTextureReference,
                          cudaBindSurfaceToArray, cudaGetSurfaceReference)
