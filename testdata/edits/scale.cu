using position = int;

__global__ void scale(const float *in, float *out, position n, position width, float factor)
{
    const position i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = factor * in[i];
}
