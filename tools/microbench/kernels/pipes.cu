// Rates and latencies inside an SM, and how well they overlap with memory.
#include "common.cuh"

#define OPERATION(Name, expression)                                                                \
    struct Name {                                                                                  \
        template <typename T> __device__ static T apply(T v, T c)                                  \
        {                                                                                          \
            return expression;                                                                     \
        }                                                                                          \
    }
OPERATION(Fma, v *v + c);
OPERATION(Root, rsqrtf(v));
OPERATION(Exp, exp(-v));
OPERATION(Divide, (v + 1000) / c);
OPERATION(Sine, sinf(v));
OPERATION(Round, (float)__float2int_rn(v *c));
OPERATION(Mix, (v >> 3) ^ (v | c));
OPERATION(Shuffle, __shfl_xor_sync(0xffffffffu, v, 1) + c);

template <typename Op, typename T, int CHAINS, int BLOCKS_PER_SM>
__global__ void chains(T *out, int rounds, T c)
{
    T v[CHAINS], sum = 0;
    for (int k = 0; k < CHAINS; ++k)
        v[k] = out[thread_index() + k];
#pragma unroll 8
    for (int r = 0; r < rounds; ++r)
        for (int k = 0; k < CHAINS; ++k)
            v[k] = Op::apply(v[k], c);
    for (int k = 0; k < CHAINS; ++k)
        sum += v[k];
    out[(1 << 20) + thread_index()] = sum;
}

template <int STRIDE> __global__ void shared_loads(float *out, int rounds)
{
    __shared__ float cells[2048];
    for (int k = 0; k < 8; ++k)
        cells[k * 256 + threadIdx.x] = k;
    __syncthreads();
    float sum = 0;
    for (int r = 0; r < rounds; ++r)
#pragma unroll
        for (int k = 0; k < 8; ++k)
            sum += cells[r % 128 + k * 33 + threadIdx.x % 32 * STRIDE];
    out[thread_index()] = sum;
}

template <int BLOCK> __device__ float pass_round(float *cells, float v)
{
    cells[threadIdx.x] = v;
    __syncthreads();
    v += cells[(threadIdx.x + 33) % BLOCK];
    __syncthreads();
    return v;
}

template <int BLOCK, int BLOCKS_PER_SM> __global__ void exchange(float *out, int rounds)
{
    __shared__ float cells[BLOCK];
    float v = threadIdx.x;
    for (int r = 0; r < rounds; ++r)
        v = pass_round<BLOCK>(cells, v);
    out[thread_index()] = v;
}

template <int FMAS, int BLOCK> __global__ void load_compute(const float *in, float *out)
{
    float v = in[thread_index()];
#pragma unroll
    for (int k = 0; k < FMAS; ++k)
        v = v * v + 0.1f;
    out[thread_index()] = v;
}

template <int ROUNDS, int BLOCK> __global__ void load_exchange(const float *in, float *out)
{
    __shared__ float cells[BLOCK];
    float v = in[thread_index()];
    for (int r = 0; r < ROUNDS; ++r)
        v = pass_round<BLOCK>(cells, v);
    out[thread_index()] = v;
}

// The usual tiled loop: load, barrier, work from shared memory, barrier.
template <int READS, int BLOCK> __global__ void staged(const float *in, float *out, int tiles)
{
    __shared__ float cells[BLOCK + READS];
    if (threadIdx.x < READS)
        cells[BLOCK + threadIdx.x] = 0;
    float sum = 0;
    for (int t = 0; t < tiles; ++t) {
        cells[threadIdx.x] = in[(t << 19) + thread_index()];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < READS; ++k)
            sum += cells[threadIdx.x + k];
        __syncthreads();
    }
    out[thread_index()] = sum;
}

__constant__ float table[256];

template <int WAYS> __global__ void constant_loads(float *out, int rounds)
{
    float sum = 0;
    for (int r = 0; r < rounds; ++r)
        sum += table[r % 128 + threadIdx.x % WAYS];
    out[thread_index()] = sum;
}

int main()
{
    float *in = (float *)allocate(512 * MB);
    float *out = (float *)allocate(512 * MB);
    chains<Fma, float, 4, 8><<<8 * SMS, 256>>>(out, 256, 3);
    chains<Fma, float, 1, 0><<<SMS, 32>>>(out, 2048, 3);
    chains<Fma, double, 4, 8><<<8 * SMS, 256>>>((double *)out, 256, 3);
    chains<Fma, double, 1, 0><<<SMS, 32>>>((double *)out, 2048, 3);
    chains<Root, float, 4, 8><<<8 * SMS, 256>>>(out, 256, 3);
    chains<Root, float, 1, 0><<<SMS, 32>>>(out, 2048, 3);
    chains<Exp, float, 4, 8><<<8 * SMS, 256>>>(out, 256, 3);
    chains<Exp, float, 1, 0><<<SMS, 32>>>(out, 2048, 3);
    chains<Divide, float, 4, 8><<<8 * SMS, 256>>>(out, 256, 3);
    chains<Divide, float, 1, 0><<<SMS, 32>>>(out, 2048, 3);
    chains<Divide, double, 4, 8><<<8 * SMS, 256>>>((double *)out, 256, 3);
    chains<Divide, double, 1, 0><<<SMS, 32>>>((double *)out, 2048, 3);
    chains<Sine, float, 4, 8><<<8 * SMS, 256>>>(out, 256, 3);
    chains<Sine, float, 1, 0><<<SMS, 32>>>(out, 2048, 3);
    chains<Exp, double, 4, 8><<<8 * SMS, 256>>>((double *)out, 256, 3);
    chains<Exp, double, 1, 0><<<SMS, 32>>>((double *)out, 2048, 3);
    chains<Round, float, 4, 8><<<8 * SMS, 256>>>(out, 256, 3);
    chains<Round, float, 1, 0><<<SMS, 32>>>(out, 2048, 3);
    chains<Mix, unsigned, 4, 8><<<8 * SMS, 256>>>((unsigned *)out, 256, 3);
    chains<Mix, unsigned, 1, 0><<<SMS, 32>>>((unsigned *)out, 2048, 3);
    chains<Fma, unsigned, 4, 8><<<8 * SMS, 256>>>((unsigned *)out, 256, 3);
    chains<Fma, unsigned, 1, 0><<<SMS, 32>>>((unsigned *)out, 2048, 3);
    chains<Divide, unsigned, 4, 8><<<8 * SMS, 256>>>((unsigned *)out, 256, 3);
    chains<Divide, unsigned, 1, 0><<<SMS, 32>>>((unsigned *)out, 2048, 3);
    chains<Shuffle, float, 4, 8><<<8 * SMS, 256>>>(out, 256, 3);
    chains<Shuffle, float, 1, 0><<<SMS, 32>>>(out, 2048, 3);
    chains<Fma, float, 1, 1><<<1 * SMS, 256>>>(out, 4096, 3);
    chains<Fma, float, 1, 2><<<2 * SMS, 256>>>(out, 4096, 3);
    chains<Fma, float, 1, 4><<<4 * SMS, 256>>>(out, 4096, 3);
    chains<Fma, float, 4, 9><<<9 * SMS, 256>>>(out, 1024, 3);
    chains<Fma, float, 4, 12><<<12 * SMS, 256>>>(out, 1024, 3);
    shared_loads<1><<<8 * SMS, 256>>>(out, 128);
    shared_loads<2><<<8 * SMS, 256>>>(out, 128);
    shared_loads<8><<<8 * SMS, 256>>>(out, 128);
    shared_loads<32><<<8 * SMS, 256>>>(out, 128);
    exchange<32, 1><<<1 * SMS, 32>>>(out, 512);
    exchange<256, 1><<<1 * SMS, 256>>>(out, 512);
    exchange<1024, 1><<<1 * SMS, 1024>>>(out, 512);
    exchange<256, 8><<<8 * SMS, 256>>>(out, 512);
    exchange<1024, 2><<<2 * SMS, 1024>>>(out, 512);
    load_compute<16, 256><<<65536, 256>>>(in, out);
    load_compute<64, 256><<<65536, 256>>>(in, out);
    load_compute<128, 256><<<65536, 256>>>(in, out);
    load_compute<256, 256><<<65536, 256>>>(in, out);
    load_exchange<2, 256><<<65536, 256>>>(in, out);
    load_exchange<8, 256><<<65536, 256>>>(in, out);
    staged<4, 256><<<2048, 256>>>(in, out, 64);
    staged<16, 256><<<2048, 256>>>(in, out, 64);
    staged<64, 256><<<2048, 256>>>(in, out, 64);
    load_compute<16, 1024><<<16384, 1024>>>(in, out);
    load_compute<64, 1024><<<16384, 1024>>>(in, out);
    load_compute<128, 1024><<<16384, 1024>>>(in, out);
    load_compute<256, 1024><<<16384, 1024>>>(in, out);
    load_exchange<2, 1024><<<16384, 1024>>>(in, out);
    load_exchange<8, 1024><<<16384, 1024>>>(in, out);
    staged<4, 1024><<<512, 1024>>>(in, out, 64);
    staged<16, 1024><<<512, 1024>>>(in, out, 64);
    staged<64, 1024><<<512, 1024>>>(in, out, 64);
    constant_loads<1><<<8 * SMS, 256>>>(out, 256);
    constant_loads<4><<<8 * SMS, 256>>>(out, 256);
    constant_loads<32><<<8 * SMS, 256>>>(out, 256);
    return finish();
}
