// An add-rotate-xor hash of 1 Mi messages of 256 bytes, with 20 rounds for each 64 bytes. A thread
// takes MESSAGES messages at once and loads VECTOR words at a time. The launch bounds ask for
// RESIDENT threads on an SM.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef THREADS // Values: 64 256
#define THREADS 256
#endif
#ifndef MESSAGES // Values: 1 2 4
#define MESSAGES 1
#endif
#ifndef VECTOR // Values: 1 4
#define VECTOR 4
#endif
#ifndef UNROLL // Values: 1 5
#define UNROLL 5
#endif
#ifndef RESIDENT // Values: 512 1280
#define RESIDENT 512
#endif

constexpr int kWords = 64, kUnroll = UNROLL;

struct alignas(4 * VECTOR) Pack {
    unsigned at[VECTOR];
};

__device__ inline void stir(unsigned &sum, unsigned term, unsigned &word, int bits)
{
    sum += term;
    word = __funnelshift_l(word ^ sum, word ^ sum, bits);
}

__global__ void __launch_bounds__(THREADS, RESIDENT / THREADS)
    hashing(const Pack *__restrict__ in, float *__restrict__ out)
{
    const int message = blockIdx.x * THREADS * MESSAGES + threadIdx.x;
    unsigned state[MESSAGES][16];
#pragma unroll
    for (int i = 0; i < MESSAGES * 16; ++i)
        state[i / 16][i % 16] = 0x9e3779b9u * (i % 16 + 1);
#pragma unroll 1
    for (int first = 0; first < kWords; first += 16) {
#pragma unroll
        for (int m = 0; m < MESSAGES; ++m) {
            const Pack *from = in + (message + m * THREADS) * (kWords / VECTOR) + first / VECTOR;
#pragma unroll
            for (int i = 0; i < 16 / VECTOR; ++i) {
                const Pack pack = from[i];
#pragma unroll
                for (int v = 0; v < VECTOR; ++v)
                    state[m][i * VECTOR + v] ^= pack.at[v];
            }
        }
#pragma unroll kUnroll
        for (int round = 0; round < 20; round += 2) {
// The state is 4 x 4 words: mix the columns, then the diagonals.
#pragma unroll
            for (int i = 0; i < 8; ++i) {
#pragma unroll
                for (int m = 0; m < MESSAGES; ++m) {
                    const int slant = i / 4;
                    unsigned &a = state[m][i % 4], &b = state[m][4 + (i + slant) % 4];
                    unsigned &c = state[m][8 + (i + 2 * slant) % 4];
                    unsigned &d = state[m][12 + (i + 3 * slant) % 4];
                    stir(a, b, d, 16);
                    stir(c, d, b, 12);
                    stir(a, b, d, 8);
                    stir(c, d, b, 7);
                }
            }
        }
    }
#pragma unroll
    for (int m = 0; m < MESSAGES; ++m) {
        unsigned digest = 0;
#pragma unroll
        for (int i = 0; i < 16; ++i)
            digest ^= state[m][i];
        out[message + m * THREADS] = digest >> 8;
    }
}

int main()
{
    const int n = 1 << 20;
    float *in, *out;
    cudaMalloc(&in, n * kWords * sizeof(float));
    cudaMalloc(&out, n * sizeof(float));
    cudaMemset(in, 0, n * kWords * sizeof(float));

    const int blocks = n / (THREADS * MESSAGES);
#ifdef TIMED
    randomise(in, n * kWords, 1);
    for (Timer timer(out, n); timer.next();)
#endif
        hashing<<<blocks, THREADS>>>(reinterpret_cast<Pack *>(in), out);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(in);
    cudaFree(out);
    return failed;
}
