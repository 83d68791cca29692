// The host's side of arrays, textures and surfaces.
#pragma once

#include "runtime_types.h"

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

#define cudaArrayDefault 0x00
#define cudaArrayLayered 0x01
#define cudaArraySurfaceLoadStore 0x02
#define cudaArrayCubemap 0x04
#define cudaArrayTextureGather 0x08
#define cudaArrayColorAttachment 0x20
#define cudaTextureType1D 0x01
#define cudaTextureType2D 0x02
#define cudaTextureType3D 0x03
#define cudaTextureTypeCubemap 0x0c
#define cudaTextureType1DLayered 0xf1
#define cudaTextureType2DLayered 0xf2
#define cudaSurfaceType1D 0x01
#define cudaSurfaceType2D 0x02
#define cudaSurfaceType3D 0x03
#define cudaSurfaceTypeCubemap 0x0c
#define cudaSurfaceType1DLayered 0xf1
#define cudaSurfaceType2DLayered 0xf2

enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned,
    cudaChannelFormatKindUnsigned,
    cudaChannelFormatKindFloat,
    cudaChannelFormatKindNone,
    cudaChannelFormatKindNV12
};

enum cudaResourceType {
    cudaResourceTypeArray,
    cudaResourceTypeMipmappedArray,
    cudaResourceTypeLinear,
    cudaResourceTypePitch2D
};

enum cudaTextureAddressMode {
    cudaAddressModeWrap,
    cudaAddressModeClamp,
    cudaAddressModeMirror,
    cudaAddressModeBorder
};

enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

struct cudaChannelFormatDesc {
    int x, y, z, w;
    cudaChannelFormatKind f;
};

struct cudaResourceDesc {
    cudaResourceType resType;
    union {
        struct {
            cudaArray_t array;
        } array;
        struct {
            cudaMipmappedArray_t mipmap;
        } mipmap;
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
    unsigned flags;
};

struct cudaTextureDesc {
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode;
    cudaTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    cudaTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
};

struct cudaResourceViewDesc {
    int format;
    size_t width, height, depth;
    unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
};

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind);
template <class _Texel> cudaChannelFormatDesc cudaCreateChannelDesc();

__WARPLINT_HOST_FUNCTIONS(cudaChannelFormatDesc, cudaCreateChannelDescHalf,
                          cudaCreateChannelDescHalf1, cudaCreateChannelDescHalf2,
                          cudaCreateChannelDescHalf4)

__WARPLINT_HOST_FUNCTIONS(cudaError_t, cudaMallocArray, cudaMalloc3DArray, cudaMallocMipmappedArray,
                          cudaFreeArray, cudaFreeMipmappedArray, cudaArrayGetInfo,
                          cudaGetChannelDesc, cudaGetMipmappedArrayLevel, cudaMemcpyToArray,
                          cudaMemcpyToArrayAsync, cudaMemcpyFromArray, cudaMemcpyFromArrayAsync,
                          cudaMemcpyArrayToArray, cudaMemcpy2DToArray, cudaMemcpy2DToArrayAsync,
                          cudaMemcpy2DFromArray, cudaMemcpy2DFromArrayAsync,
                          cudaMemcpy2DArrayToArray, cudaCreateTextureObject,
                          cudaDestroyTextureObject, cudaGetTextureObjectResourceDesc,
                          cudaGetTextureObjectTextureDesc, cudaCreateSurfaceObject,
                          cudaDestroySurfaceObject, cudaGetSurfaceObjectResourceDesc)
