// A kernel for each family of the API. Their parameters pin the names that go into symbols.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuComplex.h>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_fp4.h>
#include <cuda_pipeline.h>
#include <cuda_profiler_api.h>
#include <curand_kernel.h>
#include <math_constants.h>
#include <mma.h>
#include <nvtx3/nvToolsExt.h>

namespace cg = cooperative_groups;
using namespace nvcuda;

#define LAYOUT(type, size, alignment) \
    static_assert(sizeof(type) == size && alignof(type) == alignment, #type)

LAYOUT(char3, 3, 1);
LAYOUT(uchar4, 4, 4);
LAYOUT(short4, 8, 8);
LAYOUT(float2, 8, 8);
LAYOUT(float3, 12, 4);
LAYOUT(int4, 16, 16);
LAYOUT(double2, 16, 16);
LAYOUT(double3, 24, 8);
LAYOUT(double4_32a, 32, 32);
LAYOUT(dim3, 12, 4);
LAYOUT(half2, 4, 4);
LAYOUT(nv_bfloat16, 2, 2);
LAYOUT(__nv_fp8x4_e4m3, 4, 4);
LAYOUT(__nv_fp4x4_e2m1, 2, 2);
LAYOUT(cudaPitchedPtr, 32, 8);
LAYOUT(curandState, 48, 8);
LAYOUT(curandStatePhilox4_32_10_t, 64, 16);
LAYOUT(curandStateMRG32k3a_t, 48, 8);
LAYOUT(curandStateSobol32_t, 140, 4);
LAYOUT(cg::thread_group, 16, 8);
LAYOUT(cg::thread_block, 24, 8);
LAYOUT(cg::thread_block_tile<32>, 16, 8);
LAYOUT(cg::coalesced_group, 16, 8);
LAYOUT(cg::grid_group, 16, 8);
LAYOUT(cg::cluster_group, 16, 8);
LAYOUT(cg::block_tile_memory<>, 8, 8);
static_assert(sizeof(CUtensorMap) == 128, "CUtensorMap");

__global__ void math(float *f, double *d, int i)
{
    sincosf(f[0], f + 1, f + 2);
    f[3] = pow(f[4], 2) + std::exp(f[13]) + __expf(f[5]) + rsqrtf(f[6]) + fmax(f[7], 0.f) + isnan(f[8]);
    d[0] = erfinv(d[1]) + frexp(d[2], &i) + std::abs(d[3]) + min(f[9], d[4]) + CUDART_PI;
    f[10] = __fmul_rz(f[11], __int2float_rn(i)) + __saturatef(f[12]) + __double2hiint(d[5]);
}

__global__ void integers(unsigned *u, char4 *c)
{
    u[0] = __popc(u[1]) + __clz(u[2]) + __byte_perm(u[3], u[4], 0x5410) + __umulhi(u[5], 7);
    u[6] = __dp4a(c[0], c[1], 0) + __vsubss4(u[7], u[8]) + __funnelshift_l(u[9], u[10], 3);
    u[11] = __vimax3_s16x2_relu(u[12], u[13], u[14]) + __vcmpeq4(u[15], 0);
}

__global__ void lanes(long *wide, int *votes)
{
    *wide = __shfl_xor_sync(~0u, *wide, 1) + __match_any_sync(~0u, *wide);
    *votes = __ballot_sync(__activemask(), *votes) + __reduce_min_sync(~0u, *votes);
    *votes = __syncthreads_count(*votes);
}

__global__ void halves(half *h, half2 *pairs, nv_bfloat16 *b, nv_bfloat162 *b_pairs, __half_raw raw)
{
    __shared__ half2 staged[32];
    half x = 0, y = raw;
    x += hexp(y) * h[0];
    staged[threadIdx.x] = __hfma2(__ldg(pairs), {x, y}, pairs[1] * pairs[2]);
    __syncthreads();
    atomicAdd(h, x > y ? staged[0].x : __shfl_down_sync(~0u, x, 1));
    b[0] += (nv_bfloat16)x;
    b_pairs[0] = __float22bfloat162_rn(__half22float2(staged[1]));
    staged[0] = {0};
}

__global__ void small_floats(__nv_fp8_e4m3 *one, __nv_fp8x4_e5m2 *four, __nv_fp4x2_e2m1 *two, float4 *f)
{
    *one = __nv_fp8_e4m3((float)one[1] + 1);
    *f = float4(*four);
    *two = __nv_fp4x2_e2m1(make_float2(f[1].x, f[1].y));
    one[2].__x = __nv_cvt_float_to_fp8(f[2].x, __NV_SATFINITE, __NV_E4M3);
}

template <class Input, class Output, int M, int N, int K, class Memory>
__global__ void tensor_cores(const Memory *in, Output *out)
{
    wmma::fragment<wmma::matrix_a, M, N, K, Input, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, M, N, K, Input, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, M, N, K, Output> sum;
    wmma::fill_fragment(sum, 0);
    wmma::load_matrix_sync(a, in, 32);
    wmma::load_matrix_sync(b, in, 32);
    wmma::mma_sync(sum, a, b, sum);
    for (int i = 0; i < sum.num_elements; i++)
        sum.x[i] = sum.x[i] + sum.x[i];
    wmma::store_matrix_sync(out, sum, 32, wmma::mem_row_major);
}

template __global__ void tensor_cores<half, half, 16, 16, 16>(const half *, half *);
template __global__ void tensor_cores<nv_bfloat16, float, 32, 8, 16>(const nv_bfloat16 *, float *);
template __global__ void tensor_cores<signed char, int, 8, 32, 16>(const signed char *, int *);
template __global__ void tensor_cores<wmma::precision::tf32, float, 16, 16, 8>(const float *, float *);
template __global__ void tensor_cores<double, double, 8, 8, 4>(const double *, double *);

__device__ int rank_after_sync(cg::thread_group group)
{
    group.sync();
    return group.thread_rank();
}

__global__ void groups(int *p, double *d)
{
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    cg::coalesced_group active = cg::coalesced_threads();
    p[0] = rank_after_sync(block) + rank_after_sync(cg::tiled_partition(block, 4));
    p[1] = cg::reduce(cg::tiled_partition<8>(warp), p[2], cg::plus<int>());
    p[3] = cg::inclusive_scan(warp, p[4]) + cg::exclusive_scan(active, p[5]) + warp.ballot(p[6]);
    d[0] = cg::reduce(cg::tiled_partition<128>(block), d[1], cg::greater<double>());
    d[2] = cg::labeled_partition(warp, p[7]).shfl(d[3], 0);
    cg::this_grid().sync();
    cg::this_cluster().sync();
}

__global__ void asynchronous_copies(float4 *p)
{
    __shared__ float4 staged[64];
    __pipeline_memcpy_async(staged + threadIdx.x, p + threadIdx.x, sizeof(float4));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    cg::memcpy_async(cg::this_thread_block(), staged + 32, p, 32 * sizeof(float4));
    cg::wait(cg::this_thread_block());
    *p = staged[63 - threadIdx.x];
}

__global__ void textures(cudaTextureObject_t texture, cudaSurfaceObject_t surface, cudaExtent extent)
{
    uchar4 texel = tex2D<uchar4>(texture, threadIdx.x, extent.height);
    float value = tex1Dfetch<float>(texture, texel.w) + tex3DLod<float2>(texture, 1, 2, 3, 0).y;
    surf2Dwrite(value + surf1Dread<int>(surface, 4), surface, 4 * threadIdx.x, 0);
}

template <class State> __global__ void random_numbers(State *states, float *out)
{
    State state;
    curand_init(7, threadIdx.x, 0, &state);
    *out = curand_uniform(&state) + curand_normal(&state) + curand_poisson(&state, 4);
    states[threadIdx.x] = state;
}

template __global__ void random_numbers(curandState *, float *);
template __global__ void random_numbers(curandStatePhilox4_32_10_t *, float *);
template __global__ void random_numbers(curandStateMRG32k3a_t *, float *);

__global__ void library_types(cuDoubleComplex *z, cublasOperation_t operation, cudaError_t *status,
                              const __grid_constant__ CUtensorMap map, curandStateSobol32_t *sobol)
{
    z[0] = cuCdiv(cuCmul(z[1], z[2]), make_cuDoubleComplex(operation, curand_uniform(sobol)));
    *status = cudaSuccess;
}

int main()
{
    nvtxRangePushA("all");
    cudaProfilerStart();
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    cublasHandle_t blas;
    cublasCreate(&blas);
    float one = 1, *matrix = nullptr;
    cublasStatus_t status = cublasSscal(blas, device.multiProcessorCount, &one, matrix, 1);
    return status == CUBLAS_STATUS_SUCCESS && cuInit(0) == CUDA_SUCCESS;
}
