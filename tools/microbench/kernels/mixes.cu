// Two units busy at once, tensor cores, reuse between blocks, and uneven work.
#include <cuda_fp16.h>
#include <mma.h>

#include "common.cuh"

template <int FMAS_PER_LOAD, int BLOCKS_PER_SM>
__global__ void shared_and_fma(float *out, int rounds)
{
    __shared__ float cells[1024];
    for (int k = 0; k < 4; ++k)
        cells[k * 256 + threadIdx.x] = k;
    __syncthreads();
    float v[FMAS_PER_LOAD], sum = 0;
    for (int f = 0; f < FMAS_PER_LOAD; ++f)
        v[f] = f + threadIdx.x;
#pragma unroll 1
    for (int r = 0; r < rounds; ++r)
#pragma unroll
        for (int k = 0; k < 8; ++k) {
            const float factor = cells[r + 33 * k + threadIdx.x];
            for (int f = 0; f < FMAS_PER_LOAD; ++f)
                v[f] = v[f] * factor + 1;
        }
    for (int f = 0; f < FMAS_PER_LOAD; ++f)
        sum += v[f];
    out[thread_index()] = sum;
}

template <int CHAINS, int BLOCKS_PER_SM>
__global__ void tensor_chains(const half *in, float *out, int rounds)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> sums[CHAINS];
    load_matrix_sync(a, in, 16);
    load_matrix_sync(b, in + 256, 16);
    for (int k = 0; k < CHAINS; ++k)
        fill_fragment(sums[k], k);
    for (int r = 0; r < rounds; ++r)
        for (int k = 0; k < CHAINS; ++k)
            mma_sync(sums[k], a, b, sums[k]);
    for (int k = 0; k < CHAINS; ++k)
        store_matrix_sync(out + (thread_index() / 32 * CHAINS + k) * 256, sums[k], 16,
                          mem_row_major);
}

__global__ void half_chains(__half2 *out, int rounds)
{
    __half2 c = out[thread_index()], v[4] = {out[0], out[1], out[2], out[3]};
    for (int r = 0; r < rounds; ++r)
        for (int k = 0; k < 4; ++k)
            v[k] = __hfma2(v[k], v[k], c);
    out[thread_index() + 4] = __hadd2(__hadd2(v[0], v[1]), __hadd2(v[2], v[3]));
}

// Each element is read again by a block that runs GAP_MB later.
template <int GAP_MB> __global__ void echo(const float4 *in, float4 *out)
{
    const float4 a = in[thread_index()], b = in[thread_index() + GAP_MB * (MB / 16)];
    out[thread_index()] = make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}

// Neighbouring loads of one thread that L1 mostly serves, beside a stream from DRAM.
template <int TAPS, int STEP> __global__ void window(const float *in, float *out)
{
    const float *from = in + thread_index();
    float sum = 0;
#pragma unroll
    for (int k = 0; k < TAPS; ++k)
        sum += from[k * STEP];
    out[thread_index()] = sum;
}

// Each thread has WORDS words of its own, side by side.
template <int WORDS>
__global__ void copy_records(const float *__restrict__ in, float *__restrict__ out)
{
#pragma unroll
    for (int k = 0; k < WORDS; ++k)
        out[thread_index() * WORDS + k] = in[thread_index() * WORDS + k];
}

// Only the first blocks have work to do.
template <int BUSY_BLOCKS> __global__ void guarded(float *out, int rounds)
{
    if (blockIdx.x >= BUSY_BLOCKS)
        return;
    float v = threadIdx.x;
    for (int r = 0; r < rounds; ++r)
        v = v * v + 0.1f;
    out[thread_index()] = v;
}

template <int GRID> __global__ void last_wave(float *out, int rounds)
{
    float v = threadIdx.x, w = blockIdx.x;
    for (int r = 0; r < rounds; ++r) {
        v = v * v + 0.1f;
        w = w * w + 0.2f;
    }
    out[thread_index()] = v + w;
}

// A warp's lanes read ROWS separate lines that stay in L1.
template <int ROWS, int PITCH>
__global__ void l1_rows(const float *in, float *out, int rounds, int mask)
{
    const int lane = threadIdx.x % 32;
    float sum = 0;
    for (int r = 0; r < rounds; ++r) {
        const float *from = in + lane / (32 / ROWS) * PITCH + lane % (32 / ROWS) + (r & mask) * 256;
#pragma unroll
        for (int k = 0; k < 8; ++k)
            sum += from[32 * k];
    }
    out[thread_index()] = sum;
}

// The same random addresses as in caches.cu, but behind a load, as real ones are.
template <int TABLE_MB> __global__ void lookup(const unsigned *keys, const float *in, float *out)
{
    out[thread_index()] = in[scramble(keys[thread_index()] + thread_index()) % (TABLE_MB * MB / 4)];
}

template <int TABLE_MB> __global__ void deposit(const unsigned *keys, float *out)
{
    out[scramble(keys[thread_index()] + thread_index()) % (TABLE_MB * MB / 4)] = 1.0f;
}

// So few blocks that each SM's own link to L2 is the limit.
template <int BLOCKS> __global__ void few_readers(const float4 *in, float *out, int rounds)
{
    float sum = 0;
#pragma unroll 4
    for (int r = 0; r < rounds; ++r) {
        const float4 v = in[r * BLOCKS * 1024 + thread_index()];
        sum += v.x + v.y + v.z + v.w;
    }
    out[thread_index()] = sum;
}

template <int BLOCKS> __global__ void few_writers(float4 *out, int rounds)
{
    for (int r = 0; r < rounds; ++r)
        out[r * BLOCKS * 1024 + thread_index()] = make_float4(r, r, r, r);
}

// One round of LOADS independent loads in each step, with too few warps to hide it.
template <int LOADS, int BLOCKS_PER_SM>
__global__ void rounds_of(const float *in, float *out, int rounds)
{
#pragma unroll 1
    for (int r = 0; r < rounds; ++r) {
        const int at = r * BLOCKS_PER_SM * SMS * 128 + thread_index();
        float sum = 0;
#pragma unroll
        for (int k = 0; k < LOADS; ++k)
            sum += in[k * (1 << 23) + at];
        out[at] = sum;
    }
}

template <int FMAS, int BLOCKS_PER_SM>
__global__ void stride_compute(const short *in, short *out, int n)
{
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) {
        float v = __int_as_float(in[i]);
#pragma unroll
        for (int k = 0; k < FMAS; ++k)
            v = v * v + 0.1f;
        out[i] = __float_as_int(v);
    }
}

// A block reads its row, waits, and reads it again while it writes.
template <typename T, int BLOCK, int STEPS>
__global__ void two_passes(const T *in, T *out, int length)
{
    const int row = blockIdx.x * length;
    int sum = 0;
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        sum += in[row + i];
    __syncthreads();
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        out[row + i] = in[row + i] + sum;
}

// Fewer and fewer warps work between barriers.
template <int BLOCK> __global__ void halving(const float *in, float *out)
{
    __shared__ float cells[BLOCK];
    cells[threadIdx.x] = in[thread_index()];
#pragma unroll
    for (int width = BLOCK / 2; width > 0; width /= 2) {
        __syncthreads();
        if (threadIdx.x < width)
            cells[threadIdx.x] *= cells[2 * width - 1 - threadIdx.x];
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = cells[0];
}

int main()
{
    float *in = (float *)allocate(512 * MB);
    float *out = (float *)allocate(512 * MB);
    shared_and_fma<1, 2><<<2 * SMS, 256>>>(out, 256);
    shared_and_fma<1, 8><<<8 * SMS, 256>>>(out, 256);
    shared_and_fma<2, 2><<<2 * SMS, 256>>>(out, 256);
    shared_and_fma<2, 8><<<8 * SMS, 256>>>(out, 256);
    shared_and_fma<4, 2><<<2 * SMS, 256>>>(out, 256);
    shared_and_fma<4, 8><<<8 * SMS, 256>>>(out, 256);
    shared_and_fma<8, 2><<<2 * SMS, 256>>>(out, 256);
    shared_and_fma<8, 8><<<8 * SMS, 256>>>(out, 256);
    tensor_chains<1, 4><<<4 * SMS, 256>>>((half *)in, out, 512);
    tensor_chains<4, 2><<<2 * SMS, 256>>>((half *)in, out, 512);
    tensor_chains<4, 4><<<4 * SMS, 256>>>((half *)in, out, 512);
    half_chains<<<8 * SMS, 256>>>((__half2 *)out, 2048);
    echo<1><<<32768, 256>>>((float4 *)in, (float4 *)out);
    echo<4><<<32768, 256>>>((float4 *)in, (float4 *)out);
    echo<8><<<32768, 256>>>((float4 *)in, (float4 *)out);
    echo<12><<<32768, 256>>>((float4 *)in, (float4 *)out);
    echo<16><<<32768, 256>>>((float4 *)in, (float4 *)out);
    echo<32><<<32768, 256>>>((float4 *)in, (float4 *)out);
    window<3, 1><<<65536, 256>>>(in, out);
    window<8, 1><<<65536, 256>>>(in, out);
    window<16, 1><<<65536, 256>>>(in, out);
    window<32, 1><<<65536, 256>>>(in, out);
    window<3, 4096><<<65536, 256>>>(in, out);
    window<8, 4096><<<65536, 256>>>(in, out);
    window<16, 4096><<<65536, 256>>>(in, out);
    copy_records<2><<<32768, 256>>>(in, out);
    copy_records<3><<<21845, 256>>>(in, out);
    copy_records<5><<<13107, 256>>>(in, out);
    copy_records<8><<<8192, 256>>>(in, out);
    copy_records<12><<<5461, 256>>>(in, out);
    guarded<8><<<8192, 256>>>(out, 8192);
    guarded<132><<<8192, 256>>>(out, 8192);
    guarded<2048><<<8192, 256>>>(out, 8192);
    last_wave<200><<<200, 256>>>(out, 4096);
    last_wave<600><<<600, 256>>>(out, 4096);
    last_wave<1057><<<1057, 256>>>(out, 4096);
    last_wave<1300><<<1300, 256>>>(out, 4096);
    last_wave<1800><<<1800, 256>>>(out, 4096);
    last_wave<2200><<<2200, 256>>>(out, 4096);
    last_wave<4300><<<4300, 256>>>(out, 4096);
    l1_rows<2, 1040><<<8 * SMS, 256>>>(in, out, 128, 1);
    l1_rows<2, 1024><<<8 * SMS, 256>>>(in, out, 128, 1);
    l1_rows<4, 1032><<<8 * SMS, 256>>>(in, out, 128, 1);
    l1_rows<4, 1024><<<8 * SMS, 256>>>(in, out, 128, 1);
    l1_rows<8, 1028><<<8 * SMS, 256>>>(in, out, 128, 1);
    l1_rows<8, 1024><<<8 * SMS, 256>>>(in, out, 128, 1);
    l1_rows<16, 1026><<<8 * SMS, 256>>>(in, out, 128, 1);
    lookup<8><<<32768, 256>>>((unsigned *)in, in, out);
    lookup<64><<<32768, 256>>>((unsigned *)in, in, out);
    lookup<256><<<32768, 256>>>((unsigned *)in, in, out);
    deposit<8><<<32768, 256>>>((unsigned *)in, out);
    deposit<64><<<32768, 256>>>((unsigned *)in, out);
    deposit<256><<<32768, 256>>>((unsigned *)in, out);
    few_readers<1><<<1, 1024>>>((float4 *)in, out, 256);
    few_writers<1><<<1, 1024>>>((float4 *)out, 256);
    few_readers<16><<<16, 1024>>>((float4 *)in, out, 256);
    few_writers<16><<<16, 1024>>>((float4 *)out, 256);
    rounds_of<1, 1><<<1 * SMS, 128>>>(in, out, 64);
    rounds_of<1, 4><<<4 * SMS, 128>>>(in, out, 64);
    rounds_of<2, 1><<<1 * SMS, 128>>>(in, out, 64);
    rounds_of<2, 4><<<4 * SMS, 128>>>(in, out, 64);
    rounds_of<4, 1><<<1 * SMS, 128>>>(in, out, 64);
    rounds_of<4, 4><<<4 * SMS, 128>>>(in, out, 64);
    rounds_of<8, 1><<<1 * SMS, 128>>>(in, out, 64);
    rounds_of<8, 4><<<4 * SMS, 128>>>(in, out, 64);
    stride_compute<8, 4><<<4 * SMS, 256>>>((short *)in, (short *)out, 1 << 24);
    stride_compute<8, 8><<<8 * SMS, 256>>>((short *)in, (short *)out, 1 << 24);
    stride_compute<8, 16><<<16 * SMS, 256>>>((short *)in, (short *)out, 1 << 24);
    stride_compute<24, 4><<<4 * SMS, 256>>>((short *)in, (short *)out, 1 << 24);
    stride_compute<24, 8><<<8 * SMS, 256>>>((short *)in, (short *)out, 1 << 24);
    stride_compute<24, 16><<<16 * SMS, 256>>>((short *)in, (short *)out, 1 << 24);
    stride_compute<48, 4><<<4 * SMS, 256>>>((short *)in, (short *)out, 1 << 24);
    stride_compute<48, 8><<<8 * SMS, 256>>>((short *)in, (short *)out, 1 << 24);
    stride_compute<48, 16><<<16 * SMS, 256>>>((short *)in, (short *)out, 1 << 24);
    stride_compute<96, 4><<<4 * SMS, 256>>>((short *)in, (short *)out, 1 << 24);
    stride_compute<96, 8><<<8 * SMS, 256>>>((short *)in, (short *)out, 1 << 24);
    stride_compute<96, 16><<<16 * SMS, 256>>>((short *)in, (short *)out, 1 << 24);
    two_passes<short, 128, 4><<<32768, 128>>>((short *)in, (short *)out, 512);
    two_passes<short, 256, 16><<<4096, 256>>>((short *)in, (short *)out, 4096);
    two_passes<short, 1024, 4><<<4096, 1024>>>((short *)in, (short *)out, 4096);
    two_passes<int, 128, 4><<<32768, 128>>>((int *)in, (int *)out, 512);
    two_passes<int, 256, 16><<<4096, 256>>>((int *)in, (int *)out, 4096);
    two_passes<int, 1024, 4><<<4096, 1024>>>((int *)in, (int *)out, 4096);
    halving<256><<<65536, 256>>>(in, out);
    halving<512><<<32768, 512>>>(in, out);
    halving<1024><<<16384, 1024>>>(in, out);
    return finish();
}
