// out = silu(gate) * up in bf16, where each input row holds its gates and then its ups.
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

__device__ __forceinline__ float fast_tanh(float x)
{
    float y;
    asm("tanh.approx.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}

using bf16 = __nv_bfloat16;

template <int N> struct alignas(2 * N) Pack {
    bf16 v[N];
};

// A thread per element, with a flat index and exact arithmetic.
__global__ void swiglu_flat(const bf16 *in, bf16 *out, long long count, int width)
{
    const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    const long long row = i / width, col = i % width;
    const float gate = __bfloat162float(in[2 * row * width + col]),
                up = __bfloat162float(in[(2 * row + 1) * width + col]);
    out[i] = __float2bfloat16(gate / (1.f + expf(-gate)) * up);
}

template <int N> __device__ __forceinline__ Pack<N> activate(Pack<N> gate, Pack<N> up)
{
    Pack<N> result;
#pragma unroll
    for (int i = 0; i < N; ++i) {
        const float g = 0.5f * __bfloat162float(gate.v[i]);
        result.v[i] = __float2bfloat16(fmaf(g, fast_tanh(g), g) * __bfloat162float(up.v[i]));
    }
    return result;
}

// A block per row, N elements to a load, and the sigmoid by tanh.approx.
template <int N>
__global__ void swiglu_rows(const Pack<N> *__restrict__ in, Pack<N> *__restrict__ out, int width)
{
    const int packs = width / N;
    in += blockIdx.x * 2 * packs;
    out += blockIdx.x * packs;
    for (int i = threadIdx.x; i < packs; i += blockDim.x)
        out[i] = activate(in[i], in[packs + i]);
}

// A fixed grid strides over the whole matrix.
__global__ void swiglu_persistent(const Pack<8> *__restrict__ in, Pack<8> *__restrict__ out,
                                  int rows, int width)
{
    const int packs = width / 8;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * packs;
         i += gridDim.x * blockDim.x) {
        const int at = i + i / packs * packs;
        out[i] = activate(in[at], in[at + packs]);
    }
}

int main()
{
    const int rows = 4096, width = 14336, count = rows * width;
    bf16 *in = device_array<bf16>(2 * count), *out = device_array<bf16>(count);
    swiglu_flat<<<count / 256, 256>>>(in, out, count, width);
    swiglu_rows<1><<<rows, 1024>>>((Pack<1> *)in, (Pack<1> *)out, width);
    swiglu_rows<8><<<rows, 256>>>((Pack<8> *)in, (Pack<8> *)out, width);
    swiglu_persistent<<<132 * 2, 256>>>((Pack<8> *)in, (Pack<8> *)out, rows, width);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
