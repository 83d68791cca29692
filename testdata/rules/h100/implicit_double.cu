// On a card with fast FP64, one double multiplication hides behind the memory traffic.
__global__ void scale(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = 0.1 * x[i];
}

void launch(float *x) { scale<<<65536, 256>>>(x); }
