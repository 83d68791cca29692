// One AdamW update of fp32 weights and both moments.
// Architectures: sm_90
#include <cuda_runtime.h>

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

__device__ __forceinline__ float4 load4(const float *p)
{
    return *reinterpret_cast<const float4 *>(p);
}

__device__ __forceinline__ void store4(float *p, float4 v)
{
    *reinterpret_cast<float4 *>(p) = v;
}

// From aligned memory into four registers.
__device__ __forceinline__ void copy4(float *r, const float *p)
{
    const float4 v = load4(p);
    r[0] = v.x, r[1] = v.y, r[2] = v.z, r[3] = v.w;
}

__device__ __forceinline__ void write4(float *p, const float *r)
{
    store4(p, make_float4(r[0], r[1], r[2], r[3]));
}

// fix1 and fix2 are the bias corrections, 1 - beta to the power of the step.
struct Hyper {
    float rate, beta1, beta2, fix1, fix2, epsilon, decay;
};

__device__ __forceinline__ void update(float &w, float g, float &m, float &v, const Hyper &h)
{
    m = h.beta1 * m + (1 - h.beta1) * g;
    v = h.beta2 * v + (1 - h.beta2) * g * g;
    w -= h.rate * (m / h.fix1 / (sqrtf(v / h.fix2) + h.epsilon) + h.decay * w);
}

// A grid-stride loop over few blocks.
__global__ void adamstep_strided(float *w, const float *g, float *m, float *v, int n, Hyper h)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        update(w[i], g[i], m[i], v[i], h);
}

// One weight for each thread.
__global__ void adamstep_flat(float *__restrict__ w, const float *__restrict__ g,
                              float *__restrict__ m, float *__restrict__ v, int n, Hyper h)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        update(w[i], g[i], m[i], v[i], h);
}

// Each block takes a chunk of 65536 weights, four at a time for each thread.
__global__ void __launch_bounds__(512)
    adamstep_chunked(float *w, const float *g, float *m, float *v, int n, Hyper h)
{
    const int begin = blockIdx.x * 65536, end = min(n, begin + 65536);
    for (int i = begin + threadIdx.x * 4; i < end; i += 2048) {
        float rw[4], rg[4], rm[4], rv[4];
        copy4(rw, w + i), copy4(rg, g + i), copy4(rm, m + i), copy4(rv, v + i);
#pragma unroll
        for (int e = 0; e < 4; ++e)
            update(rw[e], rg[e], rm[e], rv[e], h);
        write4(w + i, rw), write4(m + i, rm), write4(v + i, rv);
    }
}

int main()
{
    const int n = 20000000;
    const Hyper h = {1e-6f, .9f, .999f, .65f, .01f, 1e-8f, .01f};
    float *w = device_array<float>(n), *g = device_array<float>(n), *m = device_array<float>(n),
          *v = device_array<float>(n);
    adamstep_strided<<<120, 512>>>(w, g, m, v, n, h);
    adamstep_flat<<<(n + 255) / 256, 256>>>(w, g, m, v, n, h);
    adamstep_chunked<<<(n + 65535) / 65536, 512>>>(w, g, m, v, n, h);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
