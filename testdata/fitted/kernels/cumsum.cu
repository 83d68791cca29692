// Inclusive prefix sums along the rows of an fp32 matrix. A block of 256 threads takes one row.
// Architectures: sm_90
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

// Hillis and Steele's scan of 256 values at a time.
__global__ void cumsum_doubling(const float *in, float *out, int cols)
{
    __shared__ float buffer[2][256];
    const int t = threadIdx.x;
    float carry = 0.f;
    for (int c = 0; c < cols; c += 256) {
        int side = 0;
        buffer[0][t] = in[blockIdx.x * cols + c + t];
        __syncthreads();
        for (int d = 1; d < 256; d *= 2, side ^= 1) {
            buffer[side ^ 1][t] = buffer[side][t] + (t >= d ? buffer[side][t - d] : 0.f);
            __syncthreads();
        }
        out[blockIdx.x * cols + c + t] = carry + buffer[side][t];
        carry += buffer[side][255];
        __syncthreads();
    }
}

// Brent and Kung's work-efficient tree over 512 values, without padding.
__global__ void cumsum_tree(const float *in, float *out, int cols)
{
    __shared__ float v[512];
    const int t = threadIdx.x;
    float carry = 0.f;
    for (int c = 0; c < cols; c += 512) {
        const int at = blockIdx.x * cols + c + t;
        v[t] = in[at], v[t + 256] = in[at + 256];
        for (int d = 1; d <= 256; d *= 2) {
            __syncthreads();
            const int i = (t + 1) * 2 * d - 1;
            if (i < 512)
                v[i] += v[i - d];
        }
        for (int d = 128; d > 0; d /= 2) {
            __syncthreads();
            const int i = (t + 1) * 2 * d - 1;
            if (i + d < 512)
                v[i + d] += v[i];
        }
        __syncthreads();
        out[at] = carry + v[t], out[at + 256] = carry + v[t + 256];
        carry += v[511];
        __syncthreads();
    }
}

// Returns carry plus the values of all earlier threads, and adds the block's total to carry.
__device__ __forceinline__ float block_prefix(float value, float &carry)
{
    __shared__ float totals[8];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    float running = value;
#pragma unroll
    for (int d = 1; d < 32; d *= 2) {
        const float other = __shfl_up_sync(0xffffffff, running, d);
        if (lane >= d)
            running += other;
    }
    if (lane == 31)
        totals[warp] = running;
    __syncthreads();
    float before = carry + running - value;
#pragma unroll
    for (int w = 0; w < 8; ++w) {
        if (w < warp)
            before += totals[w];
        carry += totals[w];
    }
    __syncthreads();
    return before;
}

// Shuffles, one value per thread.
__global__ void cumsum_shuffle(const float *in, float *out, int cols)
{
    float carry = 0.f;
    for (int c = 0; c < cols; c += 256) {
        const int at = blockIdx.x * cols + c + threadIdx.x;
        const float v = in[at];
        out[at] = block_prefix(v, carry) + v;
    }
}

// Each thread first scans VECTORS consecutive float4s of its own.
template <int VECTORS>
__global__ void cumsum_vector(const float4 *__restrict__ in, float4 *__restrict__ out, int cols)
{
    float carry = 0.f;
    for (int c = 0; c < cols / 4; c += 256 * VECTORS) {
        const int at = blockIdx.x * (cols / 4) + c + threadIdx.x * VECTORS;
        float4 v[VECTORS];
        float sum = 0.f;
#pragma unroll
        for (int i = 0; i < VECTORS; ++i) {
            v[i] = in[at + i];
            v[i].x += sum, v[i].y += v[i].x, v[i].z += v[i].y, v[i].w += v[i].z;
            sum = v[i].w;
        }
        const float before = block_prefix(sum, carry);
#pragma unroll
        for (int i = 0; i < VECTORS; ++i)
            out[at + i] =
                make_float4(v[i].x + before, v[i].y + before, v[i].z + before, v[i].w + before);
    }
}

int main()
{
    const int rows = 768, cols = 49152;
    float *in = device_array<float>(rows * cols), *out = device_array<float>(rows * cols);
    cumsum_doubling<<<rows, 256>>>(in, out, cols);
    cumsum_tree<<<rows, 256>>>(in, out, cols);
    cumsum_shuffle<<<rows, 256>>>(in, out, cols);
    cumsum_vector<1><<<rows, 256>>>((float4 *)in, (float4 *)out, cols);
    cumsum_vector<8><<<rows, 256>>>((float4 *)in, (float4 *)out, cols);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
