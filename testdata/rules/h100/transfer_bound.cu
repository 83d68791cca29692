const int N = 1 << 24;

template <int Rounds> __global__ void iterate(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = x[i];
    for (int k = 0; k < Rounds; k++)
        value = value * value + 0.25f;
    x[i] = value;
}

void touched_once(float *host)
{
    float *x;
    cudaMalloc(&x, N * sizeof(float));
    cudaMemcpy(x, host, N * sizeof(float), cudaMemcpyHostToDevice);
    iterate<1><<<N / 256, 256>>>(x); // expect: transfer-bound 67.1 MB in
    cudaMemcpy(host, x, N * sizeof(float), cudaMemcpyDeviceToHost);
}

void worked_on(float *host)
{
    float *x;
    cudaMalloc(&x, N * sizeof(float));
    cudaMemcpy(x, host, N * sizeof(float), cudaMemcpyHostToDevice);
    iterate<8192><<<N / 256, 256>>>(x);
    cudaMemcpy(host, x, N * sizeof(float), cudaMemcpyDeviceToHost);
}

void resident(float *x)
{
    iterate<2><<<N / 256, 256>>>(x);
}
