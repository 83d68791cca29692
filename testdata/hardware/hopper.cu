// What Hopper adds, and habits of tuned kernels that the register estimate must see through.
#include <cuda.h>

// Boxes of 8 rows of 160 bytes, which tile a matrix of 40,960 x 4,096 floats.
__global__ void wide_rows(const __grid_constant__ CUtensorMap map, float* out) {
    __shared__ __align__(128) float tile[8][40];
    __shared__ unsigned long long full;
    const unsigned barrier = __cvta_generic_to_shared(&full), to = __cvta_generic_to_shared(tile);
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier));
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], 1280;" ::"r"(barrier));
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4}], [%2];"
                     ::"r"(to), "l"(&map), "r"(barrier), "r"(blockIdx.x * 40), "r"(blockIdx.y * 8) : "memory");
    }
    __syncthreads();
    asm volatile("{.reg .pred p; W: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], 0; @!p bra W;}" ::"r"(barrier) : "memory");
    if (threadIdx.x == 0) out[blockIdx.y * gridDim.x + blockIdx.x] = tile[0][0];
}

void launch_wide_rows(float* in, float* out) {
    const cuuint64_t sides[] = {40960, 4096}, pitch[] = {4 * 40960};
    const cuuint32_t box[] = {40, 8}, ones[] = {1, 1};
    CUtensorMap map;
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, in, sides, pitch, box, ones, CU_TENSOR_MAP_INTERLEAVE_NONE,
                           CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    wide_rows<<<dim3(1024, 512), 32>>>(map, out);
}

// 65,536 boxes of 16 KB through a tensor map that the host code does not show.
__global__ void unknown_map(const void* map, float* out) {
    __shared__ __align__(128) float tile[4096];
    __shared__ unsigned long long full;
    const unsigned barrier = __cvta_generic_to_shared(&full), to = __cvta_generic_to_shared(tile);
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier));
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], 16384;" ::"r"(barrier));
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4}], [%2];"
                     ::"r"(to), "l"(map), "r"(barrier), "r"(blockIdx.x * 64), "r"(blockIdx.y * 64) : "memory");
    }
    __syncthreads();
    asm volatile("{.reg .pred p; W: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], 0; @!p bra W;}" ::"r"(barrier) : "memory");
    if (threadIdx.x == 0) out[blockIdx.y * gridDim.x + blockIdx.x] = tile[0];
}

__global__ void __cluster_dims__(2, 1, 1) by_cluster(const float4* in, float4* out, int tiles) {
    unsigned cluster, rank;
    asm("mov.u32 %0, %%clusterid.x;" : "=r"(cluster));
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
    for (int t = cluster * 2 + rank; t < tiles; t += gridDim.x) out[t * 1024 + threadIdx.x] = in[t * 1024 + threadIdx.x];
}

__global__ void __block_size__((256, 1, 1)) sized(float* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

__global__ void unmodelled(float* out, unsigned sums, unsigned long long tile) {
    asm volatile("tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %1, %0, 1;" ::"r"(sums), "l"(tile) : "memory");
    out[threadIdx.x] = 0;
}

// 200 sums under a cap of 168, which the warps that hold them raise to 232.
template <bool RAISED>
__global__ void __launch_bounds__(384, 1) many_sums(float* p, int steps) {
    if (threadIdx.x < 128) {
        if (RAISED) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        return;
    }
    if (RAISED) asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    float sums[200] = {};
#pragma unroll 1
    for (int step = 0; step < steps; ++step)
#pragma unroll
        for (int i = 0; i < 200; ++i) sums[i] = sums[i] * p[step] + i;
#pragma unroll
    for (int i = 0; i < 200; ++i) p[i * 384 + threadIdx.x] = sums[i];
}

// Two sums that share their loads 60 words apart. nvcc takes 32 registers.
__global__ void unrolled_filter(const float* in, float* out, int n) {
    __shared__ float patch[32][48];
    patch[threadIdx.y][threadIdx.x] = in[threadIdx.y * 48 + threadIdx.x];
    __syncthreads();
    float sums[2] = {};
#pragma unroll
    for (int i = 0; i < 450; ++i) sums[i % 2] += patch[threadIdx.y + i % 2 * 4 + i / 30][threadIdx.x + i / 2 % 15] * (i / 2 + 2);
    for (int k = 0; k < 2; ++k)
        if (threadIdx.y + 4 * k < n) out[(threadIdx.y + 4 * k) * 32 + threadIdx.x] = sums[k];
}

// The four words of a row are one load, although LLVM writes the last index as tid / 8 | 3.
__global__ void last_of_four(float* out) {
    __shared__ __align__(16) float cells[256];
    cells[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    const int row = threadIdx.x / 32 * 4;
    out[threadIdx.x] = cells[row] * cells[row + 1] + cells[row + 2] * cells[row + 3];
}

void run(float* a, float* b, void* map) {
    unknown_map<<<dim3(256, 256), 128>>>(map, b);
    by_cluster<<<132, 1024>>>((float4*)a, (float4*)b, 65536);
    sized<<<4096, 1>>>(a);
    unmodelled<<<1, 32>>>(a, 0, 0);
    many_sums<false><<<132, 384>>>(a, 64);
    many_sums<true><<<132, 384>>>(a, 64);
    last_of_four<<<1, 256>>>(a);
}
