constexpr int ITEMS = 32;

__global__ void normalise(const float *in, const float *gain, float *out, float *copy)
{
    const int start = blockIdx.x * ITEMS * 32 + threadIdx.x;
    float items[ITEMS], sum = 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        items[i] = in[start + i * 32];
        sum += items[i] * items[i];
    }
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        out[start + i * 32] = items[i] * rsqrtf(sum) * gain[i];
}
