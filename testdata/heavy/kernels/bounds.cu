// Two bodies under a sweep of register caps.

// A cascade of second-order filters, each with two words of state and two coefficients.
template <int STAGES>
__device__ void filter(const float *coefficients, const float *in, float *out, int channels, int n)
{
    const int channel = blockIdx.x * blockDim.x + threadIdx.x;
    float first[STAGES] = {}, second[STAGES] = {}, a[STAGES], b[STAGES];
#pragma unroll
    for (int s = 0; s < STAGES; s++) {
        a[s] = coefficients[2 * s * channels + channel];
        b[s] = coefficients[(2 * s + 1) * channels + channel];
    }
    for (int t = 0; t < n; t++) {
        float x = in[t * channels + channel];
#pragma unroll
        for (int s = 0; s < STAGES; s++) {
            const float y = x + first[s];
            first[s] = second[s] + 2 * x - a[s] * y;
            second[s] = x - b[s] * y;
            x = y;
        }
        out[t * channels + channel] = x;
    }
}

#define FILTER(name, stages, ...) \
    __global__ void __VA_ARGS__ name(const float *coefficients, const float *in, float *out, \
                                     int channels, int n) \
    { \
        filter<stages>(coefficients, in, out, channels, n); \
    }
FILTER(filter_unbounded, 20, )
FILTER(filter_256, 20, __launch_bounds__(256))
FILTER(filter_256_2, 20, __launch_bounds__(256, 2))
FILTER(filter_256_3, 20, __launch_bounds__(256, 3))
FILTER(filter_256_4, 20, __launch_bounds__(256, 4))
FILTER(filter_1024, 20, __launch_bounds__(1024))
FILTER(filter_at_most_50, 20, __maxnreg__(50))
FILTER(filter_short_1024, 10, __launch_bounds__(1024))
FILTER(filter_long, 72, )

// A permutation of 25 64-bit words in the manner of Keccak.
__device__ void permute(unsigned long long *states, int count, int rounds)
{
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned long long words[25];
#pragma unroll
    for (int i = 0; i < 25; i++)
        words[i] = states[i * count + index];
    for (int round = 0; round < rounds; round++) {
        unsigned long long parity[5] = {}, moved[25];
#pragma unroll
        for (int i = 0; i < 25; i++)
            parity[i % 5] ^= words[i];
#pragma unroll
        for (int i = 0; i < 25; i++) {
            const unsigned long long next = parity[(i + 1) % 5];
            const unsigned long long mixed = words[i] ^ parity[(i + 4) % 5] ^ (next << 1 | next >> 63);
            const int turn = i * (i + 1) / 2 % 63 + 1;
            moved[i / 5 + (2 * (i % 5) + 3 * (i / 5)) % 5 * 5] = mixed << turn | mixed >> (64 - turn);
        }
#pragma unroll
        for (int i = 0; i < 25; i++)
            words[i] = moved[i] ^ (~moved[i / 5 * 5 + (i + 1) % 5] & moved[i / 5 * 5 + (i + 2) % 5]);
        words[0] ^= round;
    }
#pragma unroll
    for (int i = 0; i < 25; i++)
        states[i * count + index] = words[i];
}

#define PERMUTE(name, ...) \
    __global__ void __VA_ARGS__ name(unsigned long long *states, int count, int rounds) \
    { \
        permute(states, count, rounds); \
    }
PERMUTE(permute_unbounded, )
PERMUTE(permute_128_4, __launch_bounds__(128, 4))
PERMUTE(permute_512_2, __launch_bounds__(512, 2))
PERMUTE(permute_at_most_40, __maxnreg__(40))
