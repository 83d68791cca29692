// Faults in imported code are not the project's to fix; the launches are.
#include "third_party/vendored.cuh"

__global__ void caller(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = vendored_load(in, i);
}

void launch(const float *in, float *out)
{
    caller<<<65536, 256>>>(in, out);
    vendored_kernel<<<65536, 256>>>(in, out);
    vendored_kernel<<<65536, 2048>>>(in, out); // expect: invalid-launch
}
