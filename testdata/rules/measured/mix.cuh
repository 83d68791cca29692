// Keeps Count values and their addresses live, and Extra values without an address.
template <int Count, int Extra = 0> __device__ void mix(float *x, int rounds)
{
    float *own = x + blockIdx.x * blockDim.x * Count + threadIdx.x;
    float state[Count + Extra];
#pragma unroll
    for (int k = 0; k < Count + Extra; k++)
        state[k] = k < Count ? own[k * blockDim.x] : k;
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int k = 0; k < Count + Extra; k++)
            state[k] = state[k] * state[(k + 1) % (Count + Extra)] + 0.25f;
#pragma unroll
    for (int k = 0; k < Count; k++)
        own[k * blockDim.x] = state[k];
}
