// Faults, each beside a near miss that is none.
#include <cuda_runtime.h>

__global__ void barrier_in_branch(float* x) {
    __shared__ float s[256];
    if (threadIdx.x < 128) {
        s[threadIdx.x] = x[threadIdx.x];
        __syncthreads();  // hazard: divergent-barrier
    }
    x[threadIdx.x] = s[0];
}

__device__ __noinline__ void publish(float* cell, float v) {
    *cell = v;
    __syncthreads();  // hazard: divergent-barrier
}

__global__ void barrier_in_callee(float* x) {
    __shared__ float s[256];
    if (threadIdx.x % 2) publish(&s[threadIdx.x], x[0]);
    x[threadIdx.x] = s[1];
}

__global__ void barrier_in_ragged_loop(float* x, float* y, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        x[i] += 1;
        __syncthreads();  // hazard: divergent-barrier
    }
    y[threadIdx.x] = x[0];
}

__global__ void barrier_in_even_loop(float* x, float* y, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        x[i] += 1;
        __syncthreads();
    }
    y[threadIdx.x] = x[0];
}

__global__ void barrier_for_whole_blocks(float* x) {
    if (blockIdx.x % 2) __syncthreads();
    if (x[blockIdx.x] > 0) __syncthreads();
    x[1000 + threadIdx.x] = 0;
}

__global__ void return_before_barrier(float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    x[i] += 1;
    __syncthreads();  // hazard: exit-before-barrier
    x[i] += x[0];
}

__global__ void barrier_inside_halving(float* x) {
    __shared__ float s[256];
    s[threadIdx.x] = x[threadIdx.x];
    for (int half = 128; half > 0; half /= 2)
        if (threadIdx.x < half) {
            __syncthreads();  // hazard: divergent-barrier
            s[threadIdx.x] += s[threadIdx.x + half];
        }
    if (threadIdx.x == 0) x[0] = s[0];
}

// Those that leave the loop are not seen again.
__global__ void break_before_barrier(float* x) {
    __shared__ float s[256];
    s[threadIdx.x] = x[threadIdx.x];
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();  // hazard: exit-before-barrier
        if (threadIdx.x >= half) break;
        s[threadIdx.x] += s[threadIdx.x + half];
    }
    if (threadIdx.x == 0) x[0] = s[0];
}

__global__ void past_shared(float* x) {
    __shared__ float s[256];
    s[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = s[threadIdx.x + 1];  // hazard: out-of-bounds
}

__global__ void guarded_neighbour(float* x) {
    __shared__ float s[256];
    s[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = (threadIdx.x < 255 ? s[threadIdx.x + 1] : 0) + (threadIdx.x > 0 ? s[threadIdx.x - 1] : 0);
}

// The three loads become one of 16 bytes.
__global__ void widened_load(float* x) {
    __shared__ float s[3];
    if (threadIdx.x < 3) s[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = s[0] + s[1] + s[2];
}

__global__ void past_dynamic_shared(float* x) {
    extern __shared__ float dynamic[];
    dynamic[threadIdx.x] = x[threadIdx.x];  // hazard: out-of-bounds
}

__global__ void past_local_late(float* x, int n) {
    float history[100];
    for (int k = 0; k < n; ++k) history[k] = x[k * 256 + threadIdx.x];  // hazard: out-of-bounds
    x[threadIdx.x] = history[(int)x[0]];
}

// Unrolled, these arrays live in registers.
__global__ void past_unrolled(float* x, int n) {
    float a[8], b[4], sum = 0;
    for (int k = 0; k <= 8; ++k) a[k] = x[k * 256 + threadIdx.x];  // hazard: out-of-bounds
    for (int k = 0; k < 8; ++k)
        if (k < n) b[k] = a[k] * a[7 - k];
    for (int k = 0; k < 4; ++k) sum += b[k] * (k > 0 ? a[k - 1] : 1);
    x[threadIdx.x] = sum;
}

__global__ void past_local_if_assumed(float* x, int n) {
    float history[3 * 5];
#pragma unroll 1
    for (int k = 0; k < n; ++k) history[k] = x[k * 256 + threadIdx.x];  // hazard: out-of-bounds doubtful
    x[threadIdx.x] = history[(int)x[0]];
}

__global__ void past_shared_if_data_allows(float* x, const int* valid) {
    __shared__ float s[100];
    if (valid[threadIdx.x]) s[threadIdx.x] = 1;
    __syncthreads();
    x[threadIdx.x] = s[0];
}

__global__ void missing_guard(float* x) {
    x[blockIdx.x * blockDim.x + threadIdx.x] = 0;  // hazard: out-of-bounds
}

__global__ void widened_too_late(char* x, int pitch) {
    size_t at = blockIdx.x * pitch;
    x[at + threadIdx.x] = 0;  // hazard: index-overflow
}

__global__ void widened_in_time(char* x, int pitch) { x[(size_t)blockIdx.x * pitch + threadIdx.x] = 0; }

__global__ void signed_product(char* x, int rows, int pitch) {
    for (int r = 0; r < rows; ++r) x[r * pitch + (int)threadIdx.x] = 0;  // hazard: index-overflow
}

__global__ void stride_wraps(char* x, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        x[i] = 0;  // hazard: index-overflow
}

__global__ void stride_fits(char* x, int n) {
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x[i] = 0;
}

__global__ void hash_wraps(int* table, unsigned size) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    table[i * 2654435761u % size] = table[(i * 40503u) >> 20] + table[(i + 1u - 2u) * 4u + 4u];
}

__global__ void loads_again(const float* x, const float* scale, float* y, int n) {
    for (int k = 0; k < n; ++k) y[k * 256 + threadIdx.x] = x[k] * scale[threadIdx.x];  // hazard: repeated-load
}

void launch(float* a, float* b, float* c, int unknown) {
    barrier_in_branch<<<4, 256>>>(a);
    barrier_in_callee<<<4, 256>>>(a);
    barrier_in_ragged_loop<<<4, 256>>>(a, b, 100000);
    barrier_in_even_loop<<<4, 256>>>(a, b, 102400);
    barrier_for_whole_blocks<<<4, 256>>>(a);
    return_before_barrier<<<4, 256>>>(a, 1000);
    barrier_inside_halving<<<4, 256>>>(a);
    break_before_barrier<<<4, 256>>>(a);
    past_shared<<<4, 256>>>(a);
    guarded_neighbour<<<4, 256>>>(a);
    widened_load<<<4, 256>>>(a);
    past_dynamic_shared<<<4, 256, 256>>>(a);
    past_unrolled<<<4, 256>>>(a, 4);
    past_local_late<<<4, 256>>>(a, 101);
    past_local_if_assumed<<<4, 256>>>(a, unknown);
    past_shared_if_data_allows<<<4, 256>>>(a, (int*)b);
    float* known;
    cudaMalloc(&known, 1000001 * sizeof(float));
    missing_guard<<<(1000001 + 255) / 256, 256>>>(known);
    widened_too_late<<<100000, 256>>>((char*)a, 50000);
    widened_in_time<<<100000, 256>>>((char*)a, 50000);
    signed_product<<<1, 256>>>((char*)a, 50000, 50000);
    stride_wraps<<<1000, 256>>>((char*)a, 2147483600);
    stride_fits<<<1000, 256>>>((char*)a, 2147483600);
    hash_wraps<<<100000, 256>>>((int*)a, 1000);
    loads_again<<<4, 256>>>(a, b, c, 100);
}
