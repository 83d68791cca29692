#include "hardware/tests/toolkit.h"

#include "hardware/tests/toolkit_header.h"

int toolkit_blocks_per_sm(const Arch *arch, BlockNeeds needs)
{
#ifdef TOOLKIT_FOUND
    cudaOccDeviceProp device = {
        .computeMajor = (int)arch->number / 10,
        .computeMinor = (int)arch->number % 10,
        .maxThreadsPerBlock = MAX_BLOCK_THREADS,
        .maxThreadsPerMultiprocessor = (int)arch->warps_per_sm * WARP_SIZE,
        .regsPerBlock = (int)arch->registers_per_sm,
        .regsPerMultiprocessor = (int)arch->registers_per_sm,
        .warpSize = WARP_SIZE,
        .sharedMemPerBlock = DEFAULT_SHARED_LIMIT_BYTES,
        .sharedMemPerMultiprocessor = arch->shared_per_sm_bytes,
        .numSms = 1,
        .sharedMemPerBlockOptin = arch->shared_per_block_bytes,
        .reservedSharedMemPerBlock = arch->shared_reserved_bytes,
    };
    cudaOccFuncAttributes kernel = {
        .maxThreadsPerBlock = MAX_BLOCK_THREADS,
        .numRegs = (int)needs.registers,
        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
        .maxDynamicSharedSizeBytes = needs.shared_bytes,
        .numBlockBarriers = (int)needs.barriers,
    };
    cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state,
                                                (int)needs.threads,
                                                needs.shared_bytes) == CUDA_OCC_SUCCESS)
        return result.activeBlocksPerMultiprocessor;
#endif
    (void)arch;
    (void)needs;
    return -1;
}
