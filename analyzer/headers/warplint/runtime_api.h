// The runtime API's C functions. They are declarations only: warplint reads host code for launch
// shapes and buffer sizes, and recognises these by name.
#pragma once

#include "runtime_device.h"
#include "runtime_types.h"

// Kernels may call these too (dynamic parallelism).
#define __WARPLINT_DEVICE_RUNTIME __host__ __device__

extern "C" {

// Errors and versions.
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaGetLastError();
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaPeekAtLastError();
__WARPLINT_DEVICE_RUNTIME const char *cudaGetErrorName(cudaError_t error);
__WARPLINT_DEVICE_RUNTIME const char *cudaGetErrorString(cudaError_t error);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaRuntimeGetVersion(int *version);
cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult *status = 0);
cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **function, unsigned version,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult *status = 0);

// Devices.
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaDeviceSynchronize();
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaGetDevice(int *device);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaGetDeviceCount(int *count);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute,
                                                             int device);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *config);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags);
cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *properties);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
cudaError_t cudaSetDeviceFlags(unsigned flags);
cudaError_t cudaGetDeviceFlags(unsigned *flags);
cudaError_t cudaDeviceReset();
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config);
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *config);
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config);
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
cudaError_t cudaDeviceGetPCIBusId(char *id, int length, int device);
cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *id);
cudaError_t cudaDeviceCanAccessPeer(int *canAccess, int device, int peer);
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags);
cudaError_t cudaDeviceDisablePeerAccess(int peer);
cudaError_t cudaDeviceGetP2PAttribute(int *value, cudaDeviceP2PAttr attribute, int from, int to);
cudaError_t cudaCtxResetPersistingL2Cache();
cudaError_t cudaThreadSynchronize();
cudaError_t cudaThreadExit();

// Allocation.
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaMalloc(void **devPtr, size_t size);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaFree(void *devPtr);
cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags = cudaMemAttachGlobal);
cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height);
cudaError_t cudaMalloc3D(cudaPitchedPtr *pitchedDevPtr, cudaExtent extent);
cudaError_t cudaMallocHost(void **ptr, size_t size);
cudaError_t cudaHostAlloc(void **ptr, size_t size, unsigned flags);
cudaError_t cudaFreeHost(void *ptr);
cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags);
cudaError_t cudaHostUnregister(void *ptr);
cudaError_t cudaHostGetDevicePointer(void **devPtr, void *hostPtr, unsigned flags);
cudaError_t cudaHostGetFlags(unsigned *flags, void *hostPtr);
cudaError_t cudaMemGetInfo(size_t *freeBytes, size_t *totalBytes);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *ptr);
cudaError_t cudaGetSymbolAddress(void **devPtr, const void *symbol);
cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol);
cudaError_t cudaMemAdvise(const void *devPtr, size_t count, cudaMemoryAdvise advice,
                          cudaMemLocation location);
cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream = 0);
cudaError_t cudaMemRangeGetAttribute(void *data, size_t size, cudaMemRangeAttribute attribute,
                                     const void *devPtr, size_t count);

// Pools, and sharing between processes.
cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t stream);
cudaError_t cudaMallocFromPoolAsync(void **devPtr, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream);
cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t stream);
cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *properties);
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytesToKeep);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value);
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc *list, size_t count);
cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                 cudaMemLocation *location);
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device);
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device);
cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool);
cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *devPtr);
cudaError_t cudaIpcOpenMemHandle(void **devPtr, cudaIpcMemHandle_t handle, unsigned flags);
cudaError_t cudaIpcCloseMemHandle(void *devPtr);
cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *handle, cudaEvent_t event);
cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *event, cudaIpcEventHandle_t handle);

// Copying and filling.
cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, cudaMemcpyKind kind);
cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                         size_t height, cudaMemcpyKind kind);
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *parameters);
cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *parameters);
cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *parameters, cudaStream_t stream = 0);
cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count);
cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream = 0);
cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t count, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice);
cudaError_t cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t count, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost);
cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t count,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream = 0);
cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t count, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream = 0);
cudaError_t cudaMemset(void *devPtr, int value, size_t count);
cudaError_t cudaMemset2D(void *devPtr, size_t pitch, int value, size_t width, size_t height);
cudaError_t cudaMemset3D(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count,
                                                      cudaMemcpyKind kind, cudaStream_t stream = 0);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src,
                                                        size_t spitch, size_t width, size_t height,
                                                        cudaMemcpyKind kind,
                                                        cudaStream_t stream = 0);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *parameters,
                                                        cudaStream_t stream = 0);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count,
                                                      cudaStream_t stream = 0);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaMemset2DAsync(void *devPtr, size_t pitch, int value,
                                                        size_t width, size_t height,
                                                        cudaStream_t stream = 0);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaMemset3DAsync(cudaPitchedPtr pitchedDevPtr, int value,
                                                        cudaExtent extent, cudaStream_t stream = 0);

// Streams.
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream,
                                                                unsigned flags);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaStreamDestroy(cudaStream_t stream);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                                          unsigned flags = 0);
cudaError_t cudaStreamCreate(cudaStream_t *stream);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags);
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority);
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device);
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id);
cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue *value);
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value);
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void *userData, unsigned flags);
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *devPtr, size_t length = 0,
                                     unsigned flags = cudaMemAttachSingle);
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph);
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status);
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode);
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *userData);

// Events.
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventCreate(cudaEvent_t *event);
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream = 0,
                                     unsigned flags = 0);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end);

// Kernels and their launches.
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes,
                                                            const void *func);
cudaError_t cudaFuncSetAttribute(const void *func, cudaFuncAttribute attribute, int value);
cudaError_t cudaFuncSetCacheConfig(const void *func, cudaFuncCache config);
cudaError_t cudaFuncSetSharedMemConfig(const void *func, cudaSharedMemConfig config);
cudaError_t cudaFuncGetName(const char **name, const void *func);
cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *symbol);
cudaError_t cudaGetKernel(cudaKernel_t *kernel, const void *func);
cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream);
cudaError_t cudaLaunchCooperativeKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                                        size_t sharedMem, cudaStream_t stream);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(
    int *numBlocks, const void *func, int blockSize, size_t dynamicSMemSize);
__WARPLINT_DEVICE_RUNTIME cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *numBlocks, const void *func, int blockSize, size_t dynamicSMemSize, unsigned flags);
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *dynamicSmemSize, const void *func,
                                                      int numBlocks, int blockSize);
cudaError_t cudaOccupancyMaxPotentialClusterSize(int *clusterSize, const void *func,
                                                 const cudaLaunchConfig_t *config);
cudaError_t cudaOccupancyMaxActiveClusters(int *numClusters, const void *func,
                                           const cudaLaunchConfig_t *config);

// What clang turns <<<>>> into, on the host and in a kernel.
__WARPLINT_DEVICE_RUNTIME unsigned __cudaPushCallConfiguration(dim3 gridDim, dim3 blockDim,
                                                               size_t sharedMem = 0,
                                                               cudaStream_t stream = 0);
__device__ void *cudaGetParameterBuffer(size_t alignment, size_t size);
__device__ cudaError_t cudaLaunchDevice(void *func, void *parameterBuffer, dim3 gridDim,
                                        dim3 blockDim, unsigned sharedMem, cudaStream_t stream);

} // extern "C"

__WARPLINT_HOST_FUNCTIONS(cudaError_t, cudaSetValidDevices, cudaStreamCopyAttributes,
                          cudaMemRangeGetAttributes, cudaMemcpyBatchAsync,
                          cudaMemPrefetchBatchAsync, cudaMemGetDefaultMemPool, cudaMemGetMemPool,
                          cudaMemSetMemPool, cudaDeviceFlushGPUDirectRDMAWrites,
                          cudaDeviceGetNvSciSyncAttributes, cudaDeviceGetTexture1DLinearMaxWidth,
                          cudaLibraryLoadData, cudaLibraryLoadFromFile, cudaLibraryGetKernel,
                          cudaLibraryGetGlobal, cudaLibraryUnload, cudaKernelSetAttributeForDevice,
                          cudaFuncGetParamInfo)
