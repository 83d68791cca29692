// Access patterns against L1, L2 and DRAM: tags, banks, partial sectors and capacities.
#include "common.cuh"

template <int STRIDE> __global__ void load_stride(const float *in, float *out)
{
    out[thread_index()] = in[thread_index() * STRIDE];
}

template <int STRIDE> __global__ void store_stride(float *out)
{
    out[thread_index() * STRIDE] = 1.0f;
}

__device__ inline float total(float v)
{
    return v;
}
__device__ inline float total(float2 v)
{
    return v.x + v.y;
}
__device__ inline float total(float4 v)
{
    return v.x + v.y + v.z + v.w;
}

template <typename T, int STRIDE, int OFFSET>
__global__ void l1_loads(const T *in, float *out, int rounds, int mask)
{
    float sum = 0;
    for (int r = 0; r < rounds; ++r) {
        const T *from = in + (r & mask) * 256 + threadIdx.x % 32 * STRIDE + OFFSET;
#pragma unroll
        for (int k = 0; k < 8; ++k)
            sum += total(from[32 * k]);
    }
    out[thread_index()] = sum;
}

// The warps rewrite one region, which fits in L2.
template <int STRIDE, int OFFSET> __global__ void l2_stores(float *out, int rounds)
{
    for (int r = 0; r < rounds; ++r)
        out[(thread_index() + r * 8192) % (1 << 17) * STRIDE + OFFSET] = r;
}

// A warp covers ROWS rows of a matrix 4096 floats wide.
template <int ROWS> __device__ unsigned tile_element()
{
    constexpr int WIDTH = 32 / ROWS, HEIGHT = 256 / WIDTH, ACROSS = 4096 / WIDTH;
    return (blockIdx.x / ACROSS * HEIGHT + threadIdx.x / WIDTH) * 4096 +
           blockIdx.x % ACROSS * WIDTH + threadIdx.x % WIDTH;
}

template <int ROWS> __global__ void store_rows(float *out)
{
    out[tile_element<ROWS>()] = 1.0f;
}

template <int ROWS> __global__ void load_rows(const float *in, float *out)
{
    out[thread_index()] = in[tile_element<ROWS>()];
}

// Reads 1 GB in passes over one table.
template <int TABLE_MB> __global__ void sweep(const float4 *in, float *out)
{
    const float4 *from = in + blockIdx.x % (TABLE_MB * 64) * 1024 + threadIdx.x;
    const float sum = total(from[0]) + total(from[256]) + total(from[512]) + total(from[768]);
    if (threadIdx.x % 32 == 0)
        out[thread_index() / 32] = sum;
    else if (sum == 0)
        out[0] = sum;
}

template <int TABLE_MB> __global__ void gather(const float *in, float *out)
{
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 4; ++k)
        sum += in[scramble(4 * thread_index() + k) % (TABLE_MB * MB / 4)];
    out[thread_index()] = sum;
}

template <int TABLE_MB> __global__ void scatter(float *out)
{
#pragma unroll
    for (int k = 0; k < 4; ++k)
        out[scramble(4 * thread_index() + k) % (TABLE_MB * MB / 4)] = 1.0f;
}

template <int BLOCK_KB> __global__ void reread(const float *in, float *out, int passes)
{
    float sum = 0;
#pragma unroll 1
    for (int p = 0; p < passes; ++p)
#pragma unroll 4
        for (int k = 0; k < BLOCK_KB; ++k)
            sum += in[(blockIdx.x % 2048 * BLOCK_KB + k) * 256 + threadIdx.x] * p;
    out[thread_index()] = sum;
}

// One load in flight per warp, from L1 (one row) or from L2 (many rows that all blocks share).
template <int GRID, int ROWS> __global__ void chase(const float *in, float *out, int rounds)
{
    float sum = 0;
#pragma unroll 1
    for (int r = 0; r < rounds; ++r)
        sum += in[(r + blockIdx.x * 37) % ROWS * 256 + r / rounds + threadIdx.x];
    out[thread_index()] = sum;
}

template <int WORDS> __global__ void local_array(float *out, int rounds, int step)
{
    float cells[WORDS];
#pragma unroll 1
    for (int k = 0; k < WORDS; ++k)
        cells[k] = k;
    for (int r = 0; r < rounds; ++r)
        cells[r * step % WORDS] += r;
    out[thread_index()] = cells[step % WORDS];
}

int main()
{
    float *in = (float *)allocate(512 * MB);
    float *out = (float *)allocate(512 * MB);
    load_stride<2><<<131072, 256>>>(in, out);
    store_stride<2><<<131072, 256>>>(out);
    load_stride<4><<<65536, 256>>>(in, out);
    store_stride<4><<<65536, 256>>>(out);
    load_stride<8><<<32768, 256>>>(in, out);
    store_stride<8><<<32768, 256>>>(out);
    load_stride<16><<<16384, 256>>>(in, out);
    store_stride<16><<<16384, 256>>>(out);
    load_stride<32><<<8192, 256>>>(in, out);
    store_stride<32><<<8192, 256>>>(out);
    load_stride<64><<<4096, 256>>>(in, out);
    store_stride<64><<<4096, 256>>>(out);
    l1_loads<float, 0, 0><<<8 * SMS, 256>>>(in, out, 256, 3);
    l1_loads<float, 1, 0><<<8 * SMS, 256>>>(in, out, 256, 3);
    l1_loads<float, 2, 0><<<8 * SMS, 256>>>(in, out, 256, 3);
    l1_loads<float, 4, 0><<<8 * SMS, 256>>>(in, out, 256, 3);
    l1_loads<float, 8, 0><<<8 * SMS, 256>>>(in, out, 256, 3);
    l1_loads<float, 9, 0><<<8 * SMS, 256>>>(in, out, 256, 3);
    l1_loads<float, 16, 0><<<8 * SMS, 256>>>(in, out, 256, 3);
    l1_loads<float, 32, 0><<<8 * SMS, 256>>>(in, out, 256, 3);
    l1_loads<float, 33, 0><<<8 * SMS, 256>>>(in, out, 256, 3);
    l1_loads<float, 36, 0><<<8 * SMS, 256>>>(in, out, 256, 3);
    l1_loads<float, 1, 1><<<8 * SMS, 256>>>(in, out, 256, 3);
    l1_loads<float2, 0, 0><<<8 * SMS, 256>>>((float2 *)in, out, 256, 3);
    l1_loads<float2, 1, 0><<<8 * SMS, 256>>>((float2 *)in, out, 256, 3);
    l1_loads<float2, 2, 0><<<8 * SMS, 256>>>((float2 *)in, out, 256, 3);
    l1_loads<float4, 0, 0><<<8 * SMS, 256>>>((float4 *)in, out, 256, 3);
    l1_loads<float4, 1, 0><<<8 * SMS, 256>>>((float4 *)in, out, 256, 3);
    l1_loads<float4, 2, 0><<<8 * SMS, 256>>>((float4 *)in, out, 256, 3);
    l2_stores<1, 0><<<8 * SMS, 256>>>(out, 64);
    l2_stores<1, 1><<<8 * SMS, 256>>>(out, 64);
    l2_stores<2, 0><<<8 * SMS, 256>>>(out, 64);
    l2_stores<4, 0><<<8 * SMS, 256>>>(out, 64);
    l2_stores<8, 0><<<8 * SMS, 256>>>(out, 64);
    l2_stores<16, 0><<<8 * SMS, 256>>>(out, 64);
    l2_stores<32, 0><<<8 * SMS, 256>>>(out, 64);
    l2_stores<33, 0><<<8 * SMS, 256>>>(out, 64);
    store_rows<2><<<65536, 256>>>(out);
    load_rows<2><<<65536, 256>>>(in, out);
    store_rows<4><<<65536, 256>>>(out);
    load_rows<4><<<65536, 256>>>(in, out);
    store_rows<8><<<65536, 256>>>(out);
    load_rows<8><<<65536, 256>>>(in, out);
    store_rows<16><<<65536, 256>>>(out);
    load_rows<16><<<65536, 256>>>(in, out);
    store_rows<32><<<65536, 256>>>(out);
    load_rows<32><<<65536, 256>>>(in, out);
    sweep<2><<<65536, 256>>>((float4 *)in, out);
    sweep<8><<<65536, 256>>>((float4 *)in, out);
    sweep<16><<<65536, 256>>>((float4 *)in, out);
    sweep<24><<<65536, 256>>>((float4 *)in, out);
    sweep<32><<<65536, 256>>>((float4 *)in, out);
    sweep<40><<<65536, 256>>>((float4 *)in, out);
    sweep<48><<<65536, 256>>>((float4 *)in, out);
    sweep<64><<<65536, 256>>>((float4 *)in, out);
    sweep<96><<<65536, 256>>>((float4 *)in, out);
    gather<2><<<8192, 256>>>(in, out);
    gather<16><<<8192, 256>>>(in, out);
    gather<32><<<8192, 256>>>(in, out);
    gather<64><<<8192, 256>>>(in, out);
    gather<128><<<8192, 256>>>(in, out);
    gather<512><<<8192, 256>>>(in, out);
    scatter<2><<<8192, 256>>>(out);
    scatter<16><<<8192, 256>>>(out);
    scatter<128><<<8192, 256>>>(out);
    reread<4><<<16 * SMS, 256>>>(in, out, 4);
    reread<16><<<16 * SMS, 256>>>(in, out, 4);
    reread<24><<<16 * SMS, 256>>>(in, out, 4);
    reread<32><<<16 * SMS, 256>>>(in, out, 4);
    reread<48><<<16 * SMS, 256>>>(in, out, 4);
    reread<64><<<16 * SMS, 256>>>(in, out, 4);
    reread<128><<<16 * SMS, 256>>>(in, out, 4);
    reread<256><<<16 * SMS, 256>>>(in, out, 4);
    chase<1, 1><<<1, 256>>>(in, out, 256);
    chase<1, 256><<<1, 256>>>(in, out, 256);
    chase<132, 1><<<132, 256>>>(in, out, 256);
    chase<132, 256><<<132, 256>>>(in, out, 256);
    chase<1056, 1><<<1056, 256>>>(in, out, 256);
    chase<1056, 256><<<1056, 256>>>(in, out, 256);
    local_array<16><<<4096, 256>>>(out, 256, 7);
    local_array<64><<<4096, 256>>>(out, 256, 7);
    local_array<256><<<4096, 256>>>(out, 256, 7);
    return finish();
}
