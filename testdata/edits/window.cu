using real = float;
constexpr int TAPS = 24;

__global__ void window(const real *in, const real *weights, real *out, int channels, int n)
{
    const int channel = blockIdx.x * blockDim.x + threadIdx.x;
    real past[TAPS] = {}, weight[TAPS];
#pragma unroll
    for (int k = 0; k < TAPS; k++)
        weight[k] = weights[k * channels + channel];
    for (int t = 0; t < n; t++) {
        real sum = 0;
#pragma unroll
        for (int k = TAPS - 1; k > 0; k--)
            past[k] = past[k - 1];
        past[0] = in[t * channels + channel];
#pragma unroll
        for (int k = 0; k < TAPS; k++)
            sum += weight[k] * past[k];
        out[t * channels + channel] = sum;
    }
}
