// Launch cost, block turnover, DRAM bandwidth, and how the two meet as bytes in flight vary.
#include "common.cuh"

template <int GRID, int BLOCK> __global__ void empty()
{
}

template <typename T, int GRID, int BLOCK> __global__ void copy(const T *in, T *out)
{
    out[thread_index()] = in[thread_index()];
}

template <typename T, int GRID> __global__ void fill(T *out)
{
    out[thread_index()] = T{1.0f};
}

// Unused dynamic shared memory lowers occupancy.
template <int STREAMS, int SHARED_KB> __global__ void add_streams(const float *in, float *out)
{
    float sum = 0;
#pragma unroll
    for (int s = 0; s < STREAMS; ++s)
        sum += in[s * ((1 << 25) / STREAMS) + thread_index()];
    out[thread_index()] = sum;
}

template <int BLOCKS_PER_SM, int BLOCK>
__global__ void stride_sum(const float *in, float *out, int n)
{
    float sum = 0;
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        sum += in[i];
    out[thread_index()] = sum;
}

template <int BLOCKS_PER_SM, int BLOCK>
__global__ void stride_copy(const float *in, float *out, int n)
{
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        out[i] = in[i];
}

template <int GRID> __global__ void counted_sum(const float *in, float *out, int count)
{
    float sum = 0;
    for (int k = 0; k < count; ++k)
        sum += in[k * GRID * 256 + thread_index()];
    out[thread_index()] = sum;
}

template <int GRID> __global__ void counted_copy(const float *in, float *out, int count)
{
    for (int k = 0; k < count; ++k)
        out[k * GRID * 256 + thread_index()] = in[k * GRID * 256 + thread_index()];
}

int main()
{
    float *in = (float *)allocate(512 * MB);
    float *out = (float *)allocate(512 * MB);
    empty<1, 32><<<1, 32>>>();
    empty<132, 256><<<132, 256>>>();
    empty<1056, 256><<<1056, 256>>>();
    empty<65536, 32><<<65536, 32>>>();
    empty<65536, 256><<<65536, 256>>>();
    empty<65536, 512><<<65536, 512>>>();
    empty<65536, 1024><<<65536, 1024>>>();
    copy<float, 1, 32><<<1, 32>>>(in, out);
    copy<float, 132, 256><<<132, 256>>>(in, out);
    copy<float, 1056, 256><<<1056, 256>>>(in, out);
    copy<float, 4224, 256><<<4224, 256>>>(in, out);
    copy<float, 16384, 256><<<16384, 256>>>(in, out);
    copy<char, 131072, 256><<<131072, 256>>>((char *)in, (char *)out);
    copy<char, 32768, 1024><<<32768, 1024>>>((char *)in, (char *)out);
    copy<float, 524288, 64><<<524288, 64>>>(in, out);
    copy<float, 262144, 128><<<262144, 128>>>(in, out);
    copy<float, 131072, 256><<<131072, 256>>>(in, out);
    copy<float, 65536, 512><<<65536, 512>>>(in, out);
    copy<float, 32768, 1024><<<32768, 1024>>>(in, out);
    copy<float2, 131072, 256><<<131072, 256>>>((float2 *)in, (float2 *)out);
    copy<float2, 32768, 1024><<<32768, 1024>>>((float2 *)in, (float2 *)out);
    copy<float4, 32768, 256><<<32768, 256>>>((float4 *)in, (float4 *)out);
    copy<float4, 8192, 1024><<<8192, 1024>>>((float4 *)in, (float4 *)out);
    copy<float4, 1024, 256><<<1024, 256>>>((float4 *)in, (float4 *)out);
    copy<float4, 2048, 256><<<2048, 256>>>((float4 *)in, (float4 *)out);
    copy<float4, 4096, 256><<<4096, 256>>>((float4 *)in, (float4 *)out);
    copy<float4, 8192, 256><<<8192, 256>>>((float4 *)in, (float4 *)out);
    fill<float4, 2048><<<2048, 256>>>((float4 *)out);
    fill<float4, 8192><<<8192, 256>>>((float4 *)out);
    fill<float4, 65536><<<65536, 256>>>((float4 *)out);
    fill<float, 131072><<<131072, 256>>>(out);
    add_streams<1, 0><<<131072, 256, 0 * 1024>>>(in, out);
    add_streams<2, 0><<<65536, 256, 0 * 1024>>>(in, out);
    add_streams<4, 0><<<32768, 256, 0 * 1024>>>(in, out);
    add_streams<8, 0><<<16384, 256, 0 * 1024>>>(in, out);
    add_streams<1, 44><<<131072, 256, 44 * 1024>>>(in, out);
    add_streams<4, 44><<<32768, 256, 44 * 1024>>>(in, out);
    add_streams<16, 44><<<8192, 256, 44 * 1024>>>(in, out);
    stride_sum<1, 32><<<1 * SMS, 32>>>(in, out, 1 << 20);
    stride_copy<1, 32><<<1 * SMS, 32>>>(in, out, 1 << 20);
    stride_sum<1, 256><<<1 * SMS, 256>>>(in, out, 1 << 25);
    stride_copy<1, 256><<<1 * SMS, 256>>>(in, out, 1 << 25);
    stride_sum<2, 256><<<2 * SMS, 256>>>(in, out, 1 << 25);
    stride_copy<2, 256><<<2 * SMS, 256>>>(in, out, 1 << 25);
    stride_sum<4, 256><<<4 * SMS, 256>>>(in, out, 1 << 25);
    stride_copy<4, 256><<<4 * SMS, 256>>>(in, out, 1 << 25);
    stride_sum<8, 256><<<8 * SMS, 256>>>(in, out, 1 << 25);
    stride_copy<8, 256><<<8 * SMS, 256>>>(in, out, 1 << 25);
    stride_sum<16, 256><<<16 * SMS, 256>>>(in, out, 1 << 25);
    stride_copy<16, 256><<<16 * SMS, 256>>>(in, out, 1 << 25);
    stride_sum<2, 1024><<<2 * SMS, 1024>>>(in, out, 1 << 25);
    stride_copy<2, 1024><<<2 * SMS, 1024>>>(in, out, 1 << 25);
    counted_sum<132><<<132, 256>>>(in, out, 1024);
    counted_sum<528><<<528, 256>>>(in, out, 256);
    counted_sum<1056><<<1056, 256>>>(in, out, 128);
    counted_sum<1188><<<1188, 256>>>(in, out, 128);
    counted_sum<8192><<<8192, 256>>>(in, out, 16);
    counted_copy<132><<<132, 256>>>(in, out, 1024);
    counted_copy<1056><<<1056, 256>>>(in, out, 128);
    return finish();
}
