// Textbook examples whose figures can be worked out on paper.
#include <cuda_fp16.h>
#include <mma.h>

__global__ void vector_add(const float* a, const float* b, float* c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[i] = a[i] + b[i];
}

template <int SIDE>
__global__ void row_from_y(const double* a, double* b) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < SIDE && col < SIDE) b[row * SIDE + col] = 2 * a[row * SIDE + col];
}

__global__ void row_from_x(const double* a, double* b, int side) {
    int row = blockIdx.x * blockDim.x + threadIdx.x, col = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < side && col < side) b[row * side + col] = 2 * a[row * side + col];
}

template <int FLOATS>
__global__ void staged(float* x) {
    __shared__ float cells[FLOATS];
    cells[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = cells[127 - threadIdx.x];
}

__global__ void two_of_512(float* x) {
    float cells[512];
    cells[3] = x[threadIdx.x];
    cells[400] = x[threadIdx.x + 32];
    x[threadIdx.x] = cells[3] * cells[400];
}

__global__ void matmul(const float* a, const float* b, float* c, int k, int n) {
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

// A batch of square matrices times one matrix of weights; a warp has a 16 x 16 tile.
template <int BATCH>
__global__ void batched_matmul(const half* a, const half* weights, half* c, int n) {
    using namespace nvcuda::wmma;
    size_t row = blockIdx.y * 16, col = blockIdx.x * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, row_major> right;
    fragment<accumulator, 16, 16, 16, half> sum;
    fill_fragment(sum, __float2half(0));
    for (size_t i = 0; i < n; i += 16) {
        load_matrix_sync(left, a + row * n + i, n);
        load_matrix_sync(right, weights + i * n + col, n);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c + row * n + col, sum, n, mem_row_major);
}

void launch(float* a, float* b, float* c, double* x, double* y, half* p, half* q, half* r) {
    vector_add<<<4096, 256>>>(a, b, c);
    row_from_y<1024><<<dim3(64, 64), dim3(16, 16)>>>(x, y);
    row_from_y<1030><<<dim3((1030 + 15) / 16, (1030 + 15) / 16), dim3(16, 16)>>>(x, y);
    row_from_x<<<dim3(64, 64), dim3(16, 16)>>>(x, y, 1024);
    staged<8192><<<1, 128>>>(a);
    staged<4096><<<1, 128>>>(a);
    two_of_512<<<1, 32>>>(a);
    matmul<<<dim3(512 / 32, 256 / 8), dim3(32, 8)>>>(a, b, c, 300, 512);
    batched_matmul<1><<<dim3(256, 256), 32>>>(p, q, r, 4096);
    batched_matmul<8><<<dim3(256, 8 * 256), 32>>>(p, q, r, 4096);
}
