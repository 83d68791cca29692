// Launches whose sizes the tests set.
#include "kernel.cuh"

#define SIDE 2048

struct Extent {
    int width;
};

__global__ void square(float *x, int side)
{
    x[(blockIdx.y * 16 + threadIdx.y) * side + blockIdx.x * 16 + threadIdx.x] = 0;
}

__global__ void stripe(float *x, Extent p) { x[blockIdx.x * p.width] = 0; }

void start(void (*kernel)(float *, int), dim3 grid, dim3 block, int shared_bytes, float *data, int n);

int main()
{
    const int n = 1 << 20;
    float *data;
    cudaMalloc(&data, n * sizeof(float));
    int threads = 128, blocks = (n + threads - 1) / threads;
    scale<1><<<blocks, threads, threads * 4>>>(data, n);
    if (blocks > 1000)
        blocks = 1000;
    scale<2><<<blocks, 128>>>(data, n);
    scale<3><<<(5000 + 255) / 256, 256>>>(data, 5000);
    square<<<dim3(SIDE / 16, SIDE / 16), dim3(16, 16)>>>(data, SIDE);
    Extent extent = {64};
    stripe<<<extent.width / 2, 32>>>(data, extent);
    start(scale<4>, 3, 96, 12, data, 200);
}
