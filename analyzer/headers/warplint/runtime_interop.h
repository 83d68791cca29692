// The runtime API's sharing of memory with graphics APIs and other processes.
#pragma once

#include "texture_types.h"

typedef struct cudaGraphicsResource *cudaGraphicsResource_t;
typedef struct CUexternalMemory_st *cudaExternalMemory_t;
typedef struct CUexternalSemaphore_st *cudaExternalSemaphore_t;

#define cudaExternalMemoryDedicated 0x1

enum cudaGraphicsRegisterFlags {
    cudaGraphicsRegisterFlagsNone = 0,
    cudaGraphicsRegisterFlagsReadOnly = 1,
    cudaGraphicsRegisterFlagsWriteDiscard = 2,
    cudaGraphicsRegisterFlagsSurfaceLoadStore = 4,
    cudaGraphicsRegisterFlagsTextureGather = 8
};

enum cudaGraphicsMapFlags {
    cudaGraphicsMapFlagsNone,
    cudaGraphicsMapFlagsReadOnly,
    cudaGraphicsMapFlagsWriteDiscard
};

enum cudaExternalMemoryHandleType {
    cudaExternalMemoryHandleTypeOpaqueFd = 1,
    cudaExternalMemoryHandleTypeOpaqueWin32,
    cudaExternalMemoryHandleTypeOpaqueWin32Kmt,
    cudaExternalMemoryHandleTypeD3D12Heap,
    cudaExternalMemoryHandleTypeD3D12Resource,
    cudaExternalMemoryHandleTypeD3D11Resource,
    cudaExternalMemoryHandleTypeD3D11ResourceKmt,
    cudaExternalMemoryHandleTypeNvSciBuf
};

enum cudaExternalSemaphoreHandleType {
    cudaExternalSemaphoreHandleTypeOpaqueFd = 1,
    cudaExternalSemaphoreHandleTypeOpaqueWin32,
    cudaExternalSemaphoreHandleTypeOpaqueWin32Kmt,
    cudaExternalSemaphoreHandleTypeD3D12Fence,
    cudaExternalSemaphoreHandleTypeD3D11Fence,
    cudaExternalSemaphoreHandleTypeNvSciSync,
    cudaExternalSemaphoreHandleTypeKeyedMutex,
    cudaExternalSemaphoreHandleTypeKeyedMutexKmt,
    cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd,
    cudaExternalSemaphoreHandleTypeTimelineSemaphoreWin32
};

namespace __warplint {

union external_handle {
    int fd;
    struct {
        void *handle;
        const void *name;
    } win32;
    const void *nvSciBufObject, *nvSciSyncObj;
};

struct semaphore_parameters {
    struct {
        struct {
            unsigned long long value;
        } fence;
        struct {
            void *fence;
        } nvSciSync;
        struct {
            unsigned long long key;
            unsigned timeoutMs;
        } keyedMutex;
    } params;
    unsigned flags;
};

} // namespace __warplint

struct cudaExternalMemoryHandleDesc {
    cudaExternalMemoryHandleType type;
    __warplint::external_handle handle;
    unsigned long long size;
    unsigned flags;
};

struct cudaExternalMemoryBufferDesc {
    unsigned long long offset, size;
    unsigned flags;
};

struct cudaExternalMemoryMipmappedArrayDesc {
    unsigned long long offset;
    cudaChannelFormatDesc formatDesc;
    cudaExtent extent;
    unsigned flags, numLevels;
};

struct cudaExternalSemaphoreHandleDesc {
    cudaExternalSemaphoreHandleType type;
    __warplint::external_handle handle;
    unsigned flags;
};

struct cudaExternalSemaphoreSignalParams : __warplint::semaphore_parameters {};
struct cudaExternalSemaphoreWaitParams : __warplint::semaphore_parameters {};

struct cudaMemPoolPtrExportData {
    unsigned char reserved[64];
};

__WARPLINT_HOST_FUNCTIONS(cudaError_t, cudaGraphicsMapResources, cudaGraphicsUnmapResources,
                          cudaGraphicsUnregisterResource, cudaGraphicsResourceSetMapFlags,
                          cudaGraphicsResourceGetMappedPointer,
                          cudaGraphicsResourceGetMappedMipmappedArray,
                          cudaGraphicsSubResourceGetMappedArray, cudaImportExternalMemory,
                          cudaDestroyExternalMemory, cudaExternalMemoryGetMappedBuffer,
                          cudaExternalMemoryGetMappedMipmappedArray, cudaImportExternalSemaphore,
                          cudaDestroyExternalSemaphore, cudaSignalExternalSemaphoresAsync,
                          cudaWaitExternalSemaphoresAsync, cudaMemPoolExportPointer,
                          cudaMemPoolImportPointer, cudaMemPoolExportToShareableHandle,
                          cudaMemPoolImportFromShareableHandle)
