// Every warp walks through the same table, in constant or global memory; and last waves that are
// part empty.
#include "common.cuh"

template <int WORDS> struct alignas(4 * WORDS) Entry {
    float at[WORDS];
};

constexpr int TABLE_WORDS = 48 * 256;
__constant__ Entry<4> constants[TABLE_WORDS / 4];

// Each word is used in WORK independent sums.
template <int WORDS, int KB, int WORK, int UNROLL>
__device__ void walk(const Entry<WORDS> *table, float *out, int laps)
{
    float sums[WORK];
    for (int i = 0; i < WORK; ++i)
        sums[i] = threadIdx.x + i;
#pragma unroll 1
    for (int lap = 0; lap < laps; ++lap)
#pragma unroll UNROLL
        for (int step = 0; step < KB * 256 / WORDS; ++step) {
            const Entry<WORDS> entry = table[step];
            for (float word : entry.at)
                for (float &sum : sums)
                    sum = sum * 0.5f + word;
        }
    float total = 0;
    for (float sum : sums)
        total += sum;
    out[thread_index()] = total;
}

template <int WORDS, int KB, int WORK, int UNROLL, int BLOCKS>
__global__ void walk_constant(float *out, int laps)
{
    walk<WORDS, KB, WORK, UNROLL>((const Entry<WORDS> *)constants, out, laps);
}

template <int WORDS, int KB, int WORK, int UNROLL, int BLOCKS>
__global__ void walk_global(const Entry<WORDS> *table, float *out, int laps)
{
    walk<WORDS, KB, WORK, UNROLL>(table, out, laps);
}

// BLOCKS of 128 threads go to each SM.
template <int WORDS, int KB, int WORK, int UNROLL, int BLOCKS> void walks(float *in, float *out)
{
    walk_constant<WORDS, KB, WORK, UNROLL, BLOCKS><<<BLOCKS * SMS, 128>>>(out, 48 / KB);
    walk_global<WORDS, KB, WORK, UNROLL, BLOCKS>
        <<<BLOCKS * SMS, 128>>>((Entry<WORDS> *)in, out, 48 / KB);
}

template <int WORDS, int KB> void walks(float *in, float *out)
{
    walks<WORDS, KB, 1, 1, 1>(in, out);
    walks<WORDS, KB, 1, 8, 16>(in, out);
    walks<WORDS, KB, 8, 1, 8>(in, out);
    walks<WORDS, KB, 8, 8, 2>(in, out);
    walks<WORDS, KB, 8, 8, 32>(in, out);
}

// Shared memory leaves room for ROOM blocks, and there are QUARTERS / 4 for each SM.
template <int ROOM, int QUARTERS> __global__ void last_wave(float *out, int rounds)
{
    float sums[8];
    for (int i = 0; i < 8; ++i)
        sums[i] = threadIdx.x + i;
    for (int r = 0; r < rounds; ++r) {
#pragma unroll
        for (int i = 0; i < 256; ++i)
            sums[i % 8] = sums[i % 8] * 0.5f + 1;
        __syncthreads();
    }
    out[thread_index()] =
        sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}

template <int ROOM, int... QUARTERS> void last_waves(float *out)
{
    const int bytes = 224 * 1024 / ROOM - 1024;
    ((ALLOW_SHARED((last_wave<ROOM, QUARTERS>), bytes),
      last_wave<ROOM, QUARTERS><<<QUARTERS * SMS / 4, 256, bytes>>>(out, 128)),
     ...);
}

int main()
{
    float *in = (float *)allocate(MB), *out = (float *)allocate(16 * MB);
    walks<1, 1>(in, out);
    walks<1, 16>(in, out);
    walks<1, 48>(in, out);
    walks<4, 1>(in, out);
    walks<4, 4>(in, out);
    walks<4, 48>(in, out);
    last_waves<2, 3, 9, 10, 11, 12, 19, 27>(out);
    last_waves<4, 7, 17, 19, 23, 27, 39>(out);
    last_waves<8, 15, 35, 47, 71>(out);
    return finish();
}
