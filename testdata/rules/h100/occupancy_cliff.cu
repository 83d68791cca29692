// Six blocks fit an SM with 37,888 bytes each, and five with one float more.
template <int Floats> __device__ void relay(float *x)
{
    __shared__ float table[Floats];
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    table[threadIdx.x] = x[i];
    __syncthreads();
    x[i] = table[blockDim.x - 1 - threadIdx.x];
}

__global__ void just_over(float *x) { relay<9473>(x); } // expect: occupancy-cliff where 37,888 would allow 6
__global__ void just_under(float *x) { relay<9472>(x); }
__global__ void far_over(float *x) { relay<11000>(x); }

void launch(float *x)
{
    just_over<<<131072, 128>>>(x);
    just_under<<<131072, 128>>>(x);
    far_over<<<131072, 128>>>(x);
}
