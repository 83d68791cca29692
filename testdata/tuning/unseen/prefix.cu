// The running sums of 768 rows of 65,536 floats. A block walks along one row, and a thread takes
// ITEMS adjacent floats at each step. It reads and writes them directly, or they are EXCHANGEd
// through shared memory. The block's scan is by SHUFFLE or all in shared memory.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef THREADS // Values: 32 128 512
#define THREADS 128
#endif
#ifndef ITEMS // Values: 1 4 8 16
#define ITEMS 4
#endif
#ifndef EXCHANGE // Values: 0 1
#define EXCHANGE 1
#endif
#ifndef SHUFFLE // Values: 0 1
#define SHUFFLE 1
#endif

constexpr int kTile = THREADS * ITEMS;

__device__ inline int padded(int i)
{
    return i + i / 32;
}

// Returns the sum of the earlier threads' values, and sets the sum of all.
__device__ inline float scan(float value, float &total)
{
    const int thread = threadIdx.x;
    float sum = value;
#if SHUFFLE
    __shared__ float warps[THREADS / 32];
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        const float other = __shfl_up_sync(~0u, sum, distance);
        sum += thread % 32 >= distance ? other : 0;
    }
    if (thread % 32 == 31)
        warps[thread / 32] = sum;
    __syncthreads();
    total = 0;
#pragma unroll
    for (int warp = 0; warp < THREADS / 32; ++warp) {
        sum += warp == thread / 32 ? total : 0;
        total += warps[warp];
    }
#else
    __shared__ float sums[2][THREADS];
    int side = 0;
    sums[side][thread] = sum;
    __syncthreads();
#pragma unroll
    for (int distance = 1; distance < THREADS; distance *= 2) {
        if (thread >= distance)
            sum += sums[side][thread - distance];
        side ^= 1;
        sums[side][thread] = sum;
        __syncthreads();
    }
    total = sums[side][THREADS - 1];
#endif
    return sum - value;
}

__global__ void prefix(const float *__restrict__ in, float *__restrict__ out, int columns)
{
    __shared__ float tile[EXCHANGE ? kTile + kTile / 32 : 1];
    const int thread = threadIdx.x, own = thread * ITEMS;
    in += blockIdx.x * columns;
    out += blockIdx.x * columns;
    float carry = 0;
#pragma unroll 1
    for (int first = 0; first < columns; first += kTile) {
        if (EXCHANGE) {
#pragma unroll
            for (int i = 0; i < kTile; i += THREADS)
                tile[padded(i + thread)] = in[first + i + thread];
        }
        __syncthreads(); // also ends the last step's use of the scan's arrays
        float running[ITEMS], sum = 0, total;
#pragma unroll
        for (int i = 0; i < ITEMS; ++i)
            running[i] = sum += EXCHANGE ? tile[padded(own + i)] : in[first + own + i];
        const float before = carry + scan(sum, total);
        carry += total;
#pragma unroll
        for (int i = 0; i < ITEMS; ++i) {
            if (EXCHANGE)
                tile[padded(own + i)] = before + running[i];
            else
                out[first + own + i] = before + running[i];
        }
        if (EXCHANGE) {
            __syncthreads();
#pragma unroll
            for (int i = 0; i < kTile; i += THREADS)
                out[first + i + thread] = tile[padded(i + thread)];
        }
    }
}

int main()
{
    const int rows = 768, columns = 65536;
    const int count = rows * columns;
    float *in, *out;
    cudaMalloc(&in, count * sizeof(float));
    cudaMalloc(&out, count * sizeof(float));
    cudaMemset(in, 0, count * sizeof(float));

#ifdef TIMED
    randomise(in, count, 1);
    for (Timer timer(out, count); timer.next();)
#endif
        prefix<<<rows, THREADS>>>(in, out, columns);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(in);
    cudaFree(out);
    return failed;
}
