// cuRAND's generators, from their published algorithms. The states have cuRAND's names and sizes,
// and a draw does the same kind and amount of work; the numbers drawn are not cuRAND's.
#pragma once

#include "../curand.h"

// A normal draw makes two numbers, and the state keeps the second for the next call.
#define __WARPLINT_SPARE_NORMALS \
    int boxmuller_flag, boxmuller_flag_double; \
    float boxmuller_extra; \
    double boxmuller_extra_double;

typedef struct curandStateXORWOW {
    unsigned d, v[5];
    __WARPLINT_SPARE_NORMALS
} curandStateXORWOW_t, curandState_t, curandState;

typedef struct curandStatePhilox4_32_10 {
    uint4 ctr, output;
    uint2 key;
    unsigned STATE;
    __WARPLINT_SPARE_NORMALS
} curandStatePhilox4_32_10_t;

typedef struct curandStateMRG32k3a {
    unsigned s1[3], s2[3];
    __WARPLINT_SPARE_NORMALS
} curandStateMRG32k3a_t;

namespace __warplint {

// Precomputed matrices that advance a generator by powers of two.
extern __device__ unsigned random_jumps[64][800];

template <class _State> __WARPLINT_DEVICE void forget_normals(_State *state)
{
    state->boxmuller_flag = state->boxmuller_flag_double = 0;
    state->boxmuller_extra = 0;
    state->boxmuller_extra_double = 0;
}

// The words are indexed at run time, which keeps a local state on the stack, as it is with cuRAND.
__WARPLINT_DEVICE void jump(unsigned (&v)[5], unsigned long long distance, int power)
{
    for (; distance; distance >>= 1, power++) {
        if (!(distance & 1))
            continue;
        unsigned sum[5] = {};
#pragma unroll 1
        for (int word = 0; word < 5; word++) {
#pragma unroll 1
            for (int bit = 0; bit < 32; bit++) {
                const unsigned *row = &random_jumps[power % 64][(word * 32 + bit) * 5];
                if (v[word] >> bit & 1)
                    for (int i = 0; i < 5; i++)
                        sum[i] ^= row[i];
            }
        }
        for (int i = 0; i < 5; i++)
            v[i] = sum[i];
    }
}

// Salmon, Moraes, Dror and Shaw's Philox with four words and ten rounds.
__WARPLINT_DEVICE uint4 philox(uint4 counter, uint2 key)
{
    const unsigned first = 0xd2511f53, second = 0xcd9e8d57;
#pragma unroll
    for (int round = 0; round < 10; round++) {
        counter = uint4{__umulhi(second, counter.z) ^ counter.y ^ key.x, second * counter.z,
                        __umulhi(first, counter.x) ^ counter.w ^ key.y, first * counter.x};
        key = uint2{key.x + 0x9e3779b9, key.y + 0xbb67ae85};
    }
    return counter;
}

__WARPLINT_DEVICE void add_wide(unsigned &low, unsigned &high, unsigned long long amount)
{
    amount += (unsigned long long)high << 32 | low;
    low = (unsigned)amount;
    high = (unsigned)(amount >> 32);
}

} // namespace __warplint

// Marsaglia's xorwow.
__WARPLINT_DEVICE unsigned curand(curandStateXORWOW *state)
{
    unsigned *v = state->v, mixed = v[0] ^ v[0] >> 2;
    v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = v[4];
    v[4] ^= v[4] << 4 ^ mixed ^ mixed << 1;
    state->d += 362437;
    return state->d + v[4];
}

__WARPLINT_DEVICE void skipahead(unsigned long long count, curandStateXORWOW *state)
{
    __warplint::jump(state->v, count, 0);
    state->d += 362437 * (unsigned)count;
}

__WARPLINT_DEVICE void skipahead_sequence(unsigned long long count, curandStateXORWOW *state)
{
    __warplint::jump(state->v, count, 32);
}

__WARPLINT_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                   unsigned long long offset, curandStateXORWOW *state)
{
    unsigned low = (unsigned)seed * 2654435761u, high = (unsigned)(seed >> 32) * 2246822519u;
    *state = {6615241 + low + high,
              {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
    skipahead_sequence(subsequence, state);
    skipahead(offset, state);
}

__WARPLINT_DEVICE uint4 curand4(curandStatePhilox4_32_10 *state)
{
    uint4 drawn = state->output;
    __warplint::add_wide(state->ctr.x, state->ctr.y, 1);
    state->output = __warplint::philox(state->ctr, state->key);
    return drawn;
}

__WARPLINT_DEVICE unsigned curand(curandStatePhilox4_32_10 *state)
{
    unsigned used = state->STATE;
    uint4 ready = state->output;
    state->STATE = (used + 1) % 4;
    if (used == 3)
        curand4(state);
    return used == 0 ? ready.x : used == 1 ? ready.y : used == 2 ? ready.z : ready.w;
}

__WARPLINT_DEVICE void skipahead(unsigned long long count, curandStatePhilox4_32_10 *state)
{
    count += state->STATE;
    state->STATE = count % 4;
    __warplint::add_wide(state->ctr.x, state->ctr.y, count / 4);
    state->output = __warplint::philox(state->ctr, state->key);
}

__WARPLINT_DEVICE void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10 *state)
{
    __warplint::add_wide(state->ctr.z, state->ctr.w, count);
    state->output = __warplint::philox(state->ctr, state->key);
}

__WARPLINT_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                   unsigned long long offset, curandStatePhilox4_32_10 *state)
{
    state->ctr = uint4{0, 0, (unsigned)subsequence, (unsigned)(subsequence >> 32)};
    state->key = uint2{(unsigned)seed, (unsigned)(seed >> 32)};
    state->STATE = 0;
    __warplint::forget_normals(state);
    skipahead(offset, state);
}

// L'Ecuyer's combination of two multiple recursive generators.
__WARPLINT_DEVICE unsigned curand(curandStateMRG32k3a *state)
{
    const unsigned long long m1 = 4294967087, m2 = 4294944443;
    unsigned *a = state->s1, *b = state->s2;
    unsigned next_a = (1403580ull * a[1] + 810728 * (m1 - a[0])) % m1;
    unsigned next_b = (527612ull * b[2] + 1370589 * (m2 - b[0])) % m2;
    a[0] = a[1], a[1] = a[2], a[2] = next_a;
    b[0] = b[1], b[1] = b[2], b[2] = next_b;
    return next_a > next_b ? next_a - next_b : next_a - next_b + m1;
}

__WARPLINT_DEVICE void skipahead(unsigned long long count, curandStateMRG32k3a *state)
{
    unsigned words[5] = {state->s1[0], state->s1[1], state->s1[2], state->s2[0], state->s2[1]};
    __warplint::jump(words, count, 0);
    state->s1[0] = words[0], state->s1[1] = words[1], state->s1[2] = words[2];
    state->s2[0] = words[3], state->s2[1] = words[4];
}

__WARPLINT_DEVICE void skipahead_sequence(unsigned long long count, curandStateMRG32k3a *state)
{
    skipahead(count, state);
}
__WARPLINT_DEVICE void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a *state)
{
    skipahead(count, state);
}

__WARPLINT_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                   unsigned long long offset, curandStateMRG32k3a *state)
{
    unsigned low = (unsigned)seed | 1, high = (unsigned)(seed >> 32) | 1;
    curandStateMRG32k3a fresh = {{low, high, low}, {high, low, high}};
    skipahead_subsequence(subsequence, &fresh);
    skipahead(offset, &fresh);
    *state = fresh;
}

// Sobol sequences in Gray-code order. `...` is the scrambled kinds' extra parameter.
#define __WARPLINT_SOBOL(name, word, first_set, scramble, ...) \
    typedef struct name { \
        word i, x, c, direction_vectors[8 * sizeof(word)]; \
    } name##_t; \
    __WARPLINT_DEVICE word curand(name *state) \
    { \
        word drawn = state->x; \
        state->x ^= state->direction_vectors[first_set(~state->i++) - 1]; \
        return drawn; \
    } \
    __WARPLINT_DEVICE void skipahead(word count, name *state) \
    { \
        state->i += count; \
        word gray = state->i ^ state->i >> 1, x = state->c; \
        for (unsigned bit = 0; bit < 8 * sizeof(word); bit++) \
            x ^= gray >> bit & 1 ? state->direction_vectors[bit] : 0; \
        state->x = x; \
    } \
    __WARPLINT_DEVICE void curand_init(const word *directions, ##__VA_ARGS__, word offset, \
                                       name *state) \
    { \
        for (unsigned bit = 0; bit < 8 * sizeof(word); bit++) \
            state->direction_vectors[bit] = directions[bit]; \
        state->i = 0; \
        state->c = scramble; \
        skipahead(offset, state); \
    }

__WARPLINT_SOBOL(curandStateSobol32, unsigned, __ffs, 0)
__WARPLINT_SOBOL(curandStateSobol64, unsigned long long, __ffsll, 0)
__WARPLINT_SOBOL(curandStateScrambledSobol32, unsigned, __ffs, scramble, unsigned scramble)
__WARPLINT_SOBOL(curandStateScrambledSobol64, unsigned long long, __ffsll, scramble,
                 unsigned long long scramble)
