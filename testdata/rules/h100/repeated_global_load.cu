// The store to `sums` may change `weights`, so the weights are loaded again in every round.
__global__ void aliased(const float *weights, float *sums)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = 1;
    for (int round = 0; round < 64; round++) {
        for (int k = 0; k < 8; k++)
            x = x * x + weights[k * 256 + threadIdx.x]; // expect: repeated-global-load 'weights'
        sums[i] = x;
    }
}

__global__ void restricted(const float *__restrict__ weights, float *__restrict__ sums)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = 1;
    for (int round = 0; round < 64; round++) {
        for (int k = 0; k < 8; k++)
            x = x * x + weights[k * 256 + threadIdx.x];
        sums[i] = x;
    }
}

// Loaded twice, but DRAM bounds the kernel.
__global__ void cheap_repeat(const float *factor, float *a, float *b)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] *= *factor;
    b[i] *= *factor;
}

void launch(const float *in, float *a, float *b)
{
    aliased<<<4096, 256>>>(in, a);
    restricted<<<4096, 256>>>(in, a);
    cheap_repeat<<<65536, 256>>>(in, a, b);
}
