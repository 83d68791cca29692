// A bank conflict and a strided store, so that reports have findings and pictures of lanes.
__global__ void columns(const float *in, float *out)
{
    __shared__ float tile[32][32];
    int x = blockIdx.x * 32 + threadIdx.x;
    int y = blockIdx.y * 32 + threadIdx.y;
    tile[threadIdx.x][threadIdx.y] = in[y * 4096 + x];
    __syncthreads();
    out[x * 4096 + y] = 2 * tile[threadIdx.x][31 - threadIdx.y];
}

void launch_columns(const float *in, float *out)
{
    columns<<<dim3(128, 128), dim3(32, 32)>>>(in, out);
}
