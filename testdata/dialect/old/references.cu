// Texture and surface references, which nvcc has refused since CUDA 12.
texture<float, 2> image;
static texture<int2, 1, cudaReadModeElementType> pairs;
texture<uchar4, cudaTextureType2D, cudaReadModeNormalizedFloat> colours(false, cudaFilterModeLinear);
texture<unsigned char, 3, cudaReadModeNormalizedFloat> volume;
surface<void, cudaSurfaceType2D> canvas;
static __inline__ __device__ double fetch_double(texture<int2, 1> from, int i)
{
    int2 halves = tex1Dfetch(from, i);
    return __hiloint2double(halves.y, halves.x);
}
__global__ void blend(float *out, int width)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    float4 colour = tex2D(colours, x + 0.5f, y + 0.5f);
    float value = tex2D(image, x, y) * colour.w + tex3D(volume, x, y, 0) + fetch_double(pairs, x);
    surf2Dwrite(value, canvas, x * 4, y);
    out[y * width + x] = value;
}
void run(float *out, int2 *data, cudaArray *array)
{
    image.filterMode = cudaFilterModeLinear;
    image.addressMode[0] = cudaAddressModeWrap;
    cudaBindTextureToArray(image, array);
    cudaBindTexture(0, pairs, data, 4096 * sizeof *data);
    blend<<<dim3(16, 1024), 256>>>(out, 4096);
    cudaUnbindTexture(&pairs);
}
