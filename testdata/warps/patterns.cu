// Access patterns and branches, and when they count as proven.
#include <cuda_runtime.h>

__global__ void plain_patterns(const float* in, float* out, const int* keep) {
    __shared__ float tile[32][32];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = in[i];                   // access: coalesced
    sum += in[blockIdx.x];               // access: broadcast
    sum += in[i * 4];                    // access: strided
    sum += in[i + 1000001];              // access: misaligned
    sum += in[i * i % 1009 * 16];        // access: scattered
    if (keep[i]) sum += in[i * 64];      // access: strided doubtful
    tile[threadIdx.x % 32][3] = sum;     // access: strided
    __syncthreads();
    out[i] = tile[5][threadIdx.x % 32];  // access: coalesced
}

// Whatever the length of a row is, neighbouring threads are a row apart.
__global__ void row_per_thread(const float* in, float* out, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int c = 0; c < width; ++c) sum += in[row * width + c];  // access: strided
    out[row] = sum;
}

// But an increment may well be 1.
__global__ void with_increment(float* x, int increment) {
    x[(blockIdx.x * blockDim.x + threadIdx.x) * increment] = 0;  // access: strided doubtful
}

// No launch gives the block's shape, but neighbours in x conflict in any.
__global__ void column_of_tile(float* out) {
    __shared__ float tile[32][32];
    tile[threadIdx.y][threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];  // access: strided
}

__global__ void branches(float* x, float* y, int n, int rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;  // branch: bounds-check
    float v = x[i];
    if (threadIdx.x % 2) {  // branch: divergent
        for (int r = 0; r < rounds; ++r) v = v * v + 1;
    } else {
        for (int r = 0; r < rounds; ++r) v = sinf(v);
    }
    if (threadIdx.x % 4 == 0) y[i] = v;            // branch: divergent
    if (threadIdx.x % 32 == 7) atomicAdd(y, v);    // branch: bounds-check
    for (int k = i; k < 2 * n; k += 1000) x[k] = v;
}

void launch(float* a, float* b, int unknown) {
    plain_patterns<<<64, 256>>>(a, b, (int*)a);
    row_per_thread<<<64, 256>>>(a, b, unknown);
    with_increment<<<64, 256>>>(a, unknown);
    branches<<<64, 256>>>(a, b, 16001, 100);
}
