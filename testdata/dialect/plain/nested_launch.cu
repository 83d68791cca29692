// Launches from a kernel.
namespace tree {
template <int Depth> __global__ void leaf(int *p) { p[threadIdx.x] = Depth; }
template __global__ void leaf<1>(int *);
}

__global__ void no_arguments() {}

__global__ void parent(int *p, int depth)
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (depth > 0)
        parent<<<1, 32, 0, stream>>>(p, depth - 1);
    tree::leaf<1><<<dim3(2, 2), 32>>>(p);
    no_arguments<<<1, 1>>>();
}
