// The log of the softmax denominator of each row of bf16 logits. A block of 256 takes one row.
// Architectures: sm_90
#include <cuda_bf16.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#define CUDA_OK(expr)                                                                              \
    do {                                                                                           \
        const cudaError_t status = (expr);                                                         \
        if (status != cudaSuccess) {                                                               \
            std::fprintf(stderr, "%s: %s\n", #expr, cudaGetErrorString(status));                   \
            std::exit(EXIT_FAILURE);                                                               \
        }                                                                                          \
    } while (0)

// Bytes of 0x3c are an ordinary positive number in every floating-point format.
template <typename T> T *device_array(size_t count)
{
    T *p = nullptr;
    CUDA_OK(cudaMalloc(&p, count * sizeof(T)));
    CUDA_OK(cudaMemset(p, 0x3c, count * sizeof(T)));
    return p;
}

__device__ __forceinline__ uint32_t smem_u32(const void *p)
{
    return static_cast<uint32_t>(__cvta_generic_to_shared(p));
}

__device__ __forceinline__ float warp_sum(float v)
{
#pragma unroll
    for (int d = 16; d > 0; d >>= 1)
        v += __shfl_xor_sync(0xffffffff, v, d);
    return v;
}

__device__ __forceinline__ float warp_max(float v)
{
#pragma unroll
    for (int d = 16; d > 0; d >>= 1)
        v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, d));
    return v;
}

__device__ __forceinline__ void fence_proxy_async()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ __forceinline__ void mbar_init(uint64_t *bar, int arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(smem_u32(bar)), "r"(arrivals)
                 : "memory");
}

// Called by the whole block.
__device__ __forceinline__ void mbar_setup(uint64_t *bars, int count, int arrivals)
{
    if (threadIdx.x == 0 && threadIdx.y == 0) {
        for (int i = 0; i < count; ++i)
            mbar_init(bars + i, arrivals);
        fence_proxy_async();
    }
    __syncthreads();
}

__device__ __forceinline__ void mbar_expect_tx(uint64_t *bar, int bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(smem_u32(bar)),
                 "r"(bytes)
                 : "memory");
}

__device__ __forceinline__ void mbar_wait(uint64_t *bar, int parity)
{
    asm volatile("{\n"
                 ".reg .pred ready;\n"
                 "RETRY:\n"
                 "mbarrier.try_wait.parity.shared::cta.b64 ready, [%0], %1;\n"
                 "@!ready bra RETRY;\n"
                 "}" ::"r"(smem_u32(bar)),
                 "r"(parity)
                 : "memory");
}

__device__ __forceinline__ void bulk_load(void *dst, const void *src, int bytes, uint64_t *bar)
{
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(smem_u32(dst)),
        "l"(src), "r"(bytes), "r"(smem_u32(bar))
        : "memory");
}

using bf16 = __nv_bfloat16;

struct __align__(16) Logits {
    uint32_t pair[4];
};

template <bool MAX> __device__ __forceinline__ float block_reduce(float v)
{
    __shared__ float partial[8];
    v = MAX ? warp_max(v) : warp_sum(v);
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = v;
    __syncthreads();
    v = partial[0];
#pragma unroll
    for (int w = 1; w < 8; ++w)
        v = MAX ? fmaxf(v, partial[w]) : v + partial[w];
    return v;
}

// A running maximum, and the sum of exponentials relative to it.
struct Online {
    float top = -1e30f, sum = 0.f;

    __device__ __forceinline__ void add(Logits in)
    {
        float2 v[4];
        float m = top;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            v[i] = make_float2(__uint_as_float(in.pair[i] << 16),
                               __uint_as_float(in.pair[i] & 0xffff0000));
            m = fmaxf(m, fmaxf(v[i].x, v[i].y));
        }
        sum *= __expf(top - m);
        top = m;
#pragma unroll
        for (int i = 0; i < 4; ++i)
            sum += __expf(v[i].x - m) + __expf(v[i].y - m);
    }

    __device__ __forceinline__ void finish(float *out)
    {
        const float m = block_reduce<true>(top), total = block_reduce<false>(sum * __expf(top - m));
        if (threadIdx.x == 0)
            out[blockIdx.x] = m + __logf(total);
    }
};

// One pass for the maximum and another for the sum.
__global__ void logsumexp_twopass(const bf16 *in, float *out, int cols)
{
    in += size_t(blockIdx.x) * cols;
    float top = -1e30f, sum = 0.f;
    for (int i = threadIdx.x; i < cols; i += 256)
        top = fmaxf(top, __bfloat162float(in[i]));
    top = block_reduce<true>(top);
    for (int i = threadIdx.x; i < cols; i += 256)
        sum += expf(__bfloat162float(in[i]) - top);
    sum = block_reduce<false>(sum);
    if (threadIdx.x == 0)
        out[blockIdx.x] = top + logf(sum);
}

// One pass, rescaling at every element.
__global__ void logsumexp_online(const bf16 *in, float *out, int cols)
{
    in += size_t(blockIdx.x) * cols;
    Online state;
    for (int i = threadIdx.x; i < cols; i += 256) {
        const float v = __bfloat162float(in[i]), m = fmaxf(state.top, v);
        state.sum = state.sum * __expf(state.top - m) + __expf(v - m);
        state.top = m;
    }
    state.finish(out);
}

// One pass, eight logits to a load.
__global__ void logsumexp_vector(const Logits *__restrict__ in, float *out, int cols)
{
    in += size_t(blockIdx.x) * (cols / 8);
    Online state;
    for (int i = threadIdx.x; i < cols / 8; i += 256)
        state.add(in[i]);
    state.finish(out);
}

// The row streams through a ring of bulk copies of VECTORS * 4 KB.
template <int VECTORS, int STAGES>
__global__ void __launch_bounds__(256) logsumexp_bulk(const Logits *in, float *out, int cols)
{
    constexpr int CHUNK = 256 * VECTORS;
    __shared__ __align__(128) Logits ring[STAGES][CHUNK];
    __shared__ uint64_t full[STAGES];
    in += size_t(blockIdx.x) * (cols / 8);
    const int steps = cols / 8 / CHUNK;
    mbar_setup(full, STAGES, 1);
    auto fetch = [&](int step) {
        if (threadIdx.x != 0 || step >= steps)
            return;
        mbar_expect_tx(&full[step % STAGES], sizeof(ring[0]));
        bulk_load(ring[step % STAGES], in + step * CHUNK, sizeof(ring[0]), &full[step % STAGES]);
    };
    for (int s = 0; s < STAGES; ++s)
        fetch(s);
    Online state;
    for (int step = 0; step < steps; ++step) {
        mbar_wait(&full[step % STAGES], step / STAGES % 2);
#pragma unroll
        for (int i = 0; i < VECTORS; ++i)
            state.add(ring[step % STAGES][i * 256 + threadIdx.x]);
        __syncthreads();
        fetch(step + STAGES);
    }
    state.finish(out);
}

int main()
{
    const int rows = 384, cols = 262144;
    bf16 *in = device_array<bf16>(rows * cols);
    float *out = device_array<float>(rows);
    logsumexp_twopass<<<rows, 256>>>(in, out, cols);
    logsumexp_online<<<rows, 256>>>(in, out, cols);
    logsumexp_vector<<<rows, 256>>>((Logits *)in, out, cols);
    logsumexp_bulk<1, 1><<<rows, 256>>>((Logits *)in, out, cols);
    logsumexp_bulk<2, 4><<<rows, 256>>>((Logits *)in, out, cols);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
