// Whoever uses this defines TAPS, TILE and EXTRA. All the taps are live at once, so the registers
// grow with TAPS.
template <int Tile> __global__ void blur(const float *in, float *out, int rounds EXTRA)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float taps[TAPS];
#pragma unroll
    for (int t = 0; t < TAPS; t++)
        taps[t] = in[i + t * 1048576];
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int t = 0; t < TAPS; t++)
            taps[t] = 0.5f * taps[t] + taps[(t + 1) % TAPS];
    }
    float sum = 0;
#pragma unroll
    for (int t = 0; t < TAPS; t++)
        sum += taps[t];
    out[i] = sum;
}

void launch(const float *in, float *out)
{
    blur<TILE><<<4096, 256>>>(in, out, 4);
}
