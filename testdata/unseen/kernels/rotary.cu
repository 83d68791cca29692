// Rotary position embedding of fp16 heads of 128, laid out [token][head][128]. Element i turns
// with element i + 64.
// Architectures: sm_90
#include <cuda_fp16.h>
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

__device__ __forceinline__ void bulk_store(void *dst, const void *src, int bytes)
{
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(dst),
                 "r"(smem_u32(src)), "r"(bytes)
                 : "memory");
}

__device__ __forceinline__ void bulk_commit()
{
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

template <int PENDING> __device__ __forceinline__ void bulk_wait_read()
{
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}

constexpr int HEADS = 40, D = 128, TOKEN = HEADS * D;

// A thread per pair, which works out its own angle.
__global__ void rotary_computed(const half *in, half *out, int pairs)
{
    const int p = blockIdx.x * blockDim.x + threadIdx.x;
    if (p >= pairs)
        return;
    const int i = p % 64, at = p / 64 * D + i;
    const float turns = p / (64 * HEADS) * exp2f(-0.20762051f * i) * 0.31830989f;
    float s, c;
    sincospif(turns, &s, &c);
    const float a = __half2float(in[at]), b = __half2float(in[at + 64]);
    out[at] = __float2half(a * c - b * s);
    out[at + 64] = __float2half(a * s + b * c);
}

template <int N> struct alignas(2 * N) Halves {
    half v[N];
};

template <int N>
__device__ __forceinline__ void rotate(const half *in, half *out, const float2 (&angle)[N])
{
    Halves<N> a = *reinterpret_cast<const Halves<N> *>(in),
              b = *reinterpret_cast<const Halves<N> *>(in + 64);
#pragma unroll
    for (int e = 0; e < N; ++e) {
        const float x = __half2float(a.v[e]), y = __half2float(b.v[e]);
        a.v[e] = __float2half(x * angle[e].x - y * angle[e].y);
        b.v[e] = __float2half(x * angle[e].y + y * angle[e].x);
    }
    *reinterpret_cast<Halves<N> *>(out) = a;
    *reinterpret_cast<Halves<N> *>(out + 64) = b;
}

// A block of 64 per token. A thread reads N angles from a table and applies them to many heads.
template <int N>
__global__ void rotary_table(const half *__restrict__ in, const float2 *__restrict__ table,
                             half *__restrict__ out)
{
    const int i = threadIdx.x * N % 64;
    float2 angle[N];
#pragma unroll
    for (int e = 0; e < N; ++e)
        angle[e] = table[blockIdx.x * 64 + i + e];
#pragma unroll 1
    for (int head = threadIdx.x * N / 64; head < HEADS; head += N) {
        const int at = blockIdx.x * TOKEN + head * D + i;
        rotate<N>(in + at, out + at, angle);
    }
}

// Persistent blocks move whole tokens in and out by bulk copies and turn them in shared memory.
template <int STAGES>
__global__ void __launch_bounds__(8 * HEADS)
    rotary_bulk(const half *in, const float2 *table, half *out, int tokens)
{
    __shared__ __align__(128) half ring[STAGES][TOKEN];
    __shared__ __align__(16) float2 angles[STAGES][64];
    __shared__ uint64_t full[STAGES];
    const int t = threadIdx.x, i = t % 8 * 8;
    mbar_setup(full, STAGES, 1);
    auto fetch = [&](int step) {
        const int token = blockIdx.x + step * gridDim.x, s = step % STAGES;
        if (token >= tokens)
            return;
        mbar_expect_tx(&full[s], sizeof(ring[0]) + sizeof(angles[0]));
        bulk_load(ring[s], in + token * TOKEN, sizeof(ring[0]), &full[s]);
        bulk_load(angles[s], table + token * 64, sizeof(angles[0]), &full[s]);
    };
    if (t == 0)
        for (int s = 0; s < STAGES - 1; ++s)
            fetch(s);
    for (int token = blockIdx.x, step = 0; token < tokens; token += gridDim.x, ++step) {
        const int s = step % STAGES;
        mbar_wait(&full[s], step / STAGES % 2);
        float2 angle[8];
#pragma unroll
        for (int e = 0; e < 8; ++e)
            angle[e] = angles[s][i + e];
        rotate<8>(&ring[s][t / 8 * D + i], &ring[s][t / 8 * D + i], angle);
        fence_proxy_async();
        __syncthreads();
        if (t == 0) {
            bulk_store(out + token * TOKEN, ring[s], sizeof(ring[0]));
            bulk_commit();
            bulk_wait_read<1>();
            fetch(step + STAGES - 1);
        }
    }
    if (t == 0)
        bulk_wait_read<0>();
}

int main()
{
    const int tokens = 16384, pairs = tokens * TOKEN / 2;
    half *in = device_array<half>(tokens * TOKEN), *out = device_array<half>(tokens * TOKEN);
    float2 *table = device_array<float2>(tokens * 64);
    rotary_computed<<<pairs / 256, 256>>>(in, out, pairs);
    rotary_table<1><<<tokens, 64>>>(in, table, out);
    rotary_table<8><<<tokens, 64>>>(in, table, out);
    rotary_bulk<2><<<132, 8 * HEADS>>>(in, table, out, tokens);
    rotary_bulk<4><<<132 * 3, 8 * HEADS>>>(in, table, out, tokens);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
