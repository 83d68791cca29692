// A particle step and a histogram of speeds. The particle count is known only at run time.
#include <cuda_runtime.h>

__global__ void advance(float4 *position, const float4 *velocity, float dt, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    float4 p = position[i], v = velocity[i];
    position[i] = make_float4(p.x + dt * v.x, p.y + dt * v.y, p.z + dt * v.z, p.w);
}

template <int BINS> __global__ void count_speeds(const float4 *velocity, int *histogram, int count)
{
    __shared__ int bins[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        bins[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float4 v = velocity[i];
        atomicAdd(&bins[min(int(sqrtf(v.x * v.x + v.y * v.y + v.z * v.z)), BINS - 1)], 1);
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        atomicAdd(&histogram[bin], bins[bin]);
}

void step(float4 *position, const float4 *velocity, int *histogram, int count)
{
    advance<<<(count + 255) / 256, 256>>>(position, velocity, 0.01f, count);
    count_speeds<128><<<1056, 256>>>(velocity, histogram, count);
}
