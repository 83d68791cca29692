// Shared memory: merged accesses, tensor-core tiles and asynchronous copies.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>
#include <cuda_runtime.h>

// Every float in it is about 0.75, and every double is small and positive.
template <typename T>
static T* filled(size_t count) {
    T* device;
    cudaMalloc(&device, count * sizeof(T));
    cudaMemset(device, 0x3f, count * sizeof(T));
    return device;
}

using namespace nvcuda;

__global__ void guarded_tiles(const float* a, const float* b, float* c, int n) {
    __shared__ float left[16][16], top[16][16];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0;
    for (int k = 0; k < n; k += 16) {
        left[y][x] = row < n && k + x < n ? a[row * n + k + x] : 0;
        top[y][x] = col < n && k + y < n ? b[(k + y) * n + col] : 0;
        __syncthreads();
        for (int i = 0; i < 16; ++i) sum += left[y][i] * top[i][x];
        __syncthreads();
    }
    if (row < n && col < n) c[row * n + col] = sum;
}

__global__ void padded_tiles(const double* a, const double* b, double* c, int n) {
    __shared__ double left[16][17], top[16][17];
    int x = threadIdx.x, y = threadIdx.y;
    double sum = 0;
    for (int k = 0; k < n; k += 16) {
        left[y][x] = a[(blockIdx.y * 16 + y) * n + k + x];
        top[y][x] = b[(blockIdx.x * 16 + y) * n + k + x];
        __syncthreads();
        for (int i = 0; i < 16; ++i) sum += left[y][i] * top[x][i];
        __syncthreads();
    }
    c[(blockIdx.y * 16 + y) * n + blockIdx.x * 16 + x] = sum;
}

__global__ void four_by_four(const float* a, const float* b, float* c, int n) {
    __shared__ float left[2][64][8], top[2][8][64];
    int t = threadIdx.x, row = t / 16 * 4, col = t % 16 * 4;
    float sum[4][4] = {};
    for (int k = 0, side = 0; k < n; k += 8, side ^= 1) {
        for (int e = t; e < 512; e += 256) {
            left[side][e / 8][e % 8] = a[(blockIdx.y * 64 + e / 8) * n + k + e % 8];
            top[side][e / 64][e % 64] = b[(k + e / 64) * n + blockIdx.x * 64 + e % 64];
        }
        __syncthreads();
        for (int d = 0; d < 8; ++d)
            for (int i = 0; i < 4; ++i)
                for (int j = 0; j < 4; ++j) sum[i][j] += left[side][row + i][d] * top[side][d][col + j];
    }
    for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) c[(blockIdx.y * 64 + row + i) * n + blockIdx.x * 64 + col + j] = sum[i][j];
}

__global__ void halo_blur(const float* in, float* out, int w, int h) {
    __shared__ float tile[18][18];
    for (int e = threadIdx.y * 16 + threadIdx.x; e < 18 * 18; e += 256) {
        int x = min(max((int)blockIdx.x * 16 + e % 18 - 1, 0), w - 1);
        int y = min(max((int)blockIdx.y * 16 + e / 18 - 1, 0), h - 1);
        tile[e / 18][e % 18] = in[y * w + x];
    }
    __syncthreads();
    float sum = 0;
    for (int j = 0; j < 3; ++j)
        for (int i = 0; i < 3; ++i) sum += tile[threadIdx.y + j][threadIdx.x + i];
    out[(blockIdx.y * 16 + threadIdx.y) * w + blockIdx.x * 16 + threadIdx.x] = sum / 9;
}

__global__ void modulo_reduce(const float* in, float* out) {
    extern __shared__ float cell[];
    cell[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    for (unsigned s = 1; s < blockDim.x; s *= 2) {
        if (threadIdx.x % (2 * s) == 0) cell[threadIdx.x] += cell[threadIdx.x + s];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = cell[0];
}

__global__ void doubling_scan(const float* in, float* out) {
    __shared__ float cell[2][512];
    int t = threadIdx.x, from = 0;
    cell[0][t] = in[blockIdx.x * 512 + t];
    __syncthreads();
    for (int d = 1; d < 512; d *= 2, from = 1 - from) {
        cell[1 - from][t] = t >= d ? cell[from][t] + cell[from][t - d] : cell[from][t];
        __syncthreads();
    }
    out[blockIdx.x * 512 + t] = cell[from][t];
}

__global__ void nearest_centre(const float* points, const float* centres, int* nearest, int count) {
    __shared__ float centre[64 * 3];
    if (threadIdx.x < 3 * count) centre[threadIdx.x] = centres[threadIdx.x];
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    float x = points[3 * i], y = points[3 * i + 1], z = points[3 * i + 2], least = 1e30f;
    for (int k = 0; k < count; ++k) {
        float dx = x - centre[3 * k], dy = y - centre[3 * k + 1], dz = z - centre[3 * k + 2];
        float d = dx * dx + dy * dy + dz * dz;
        if (d < least) least = d, best = k;
    }
    nearest[i] = best;
}

__global__ void staged_vector(const float* m, const float* x, float* y, int n) {
    extern __shared__ float staged[];
    for (int k = threadIdx.x; k < n; k += blockDim.x) staged[k] = x[k];
    __syncthreads();
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += m[k * gridDim.x * blockDim.x + r] * staged[k];
    y[r] = sum;
}

__global__ void staged_points(const float4* in, float* out) {
    __shared__ float4 point[128];
    __shared__ float odd[3], row[128][4];
    point[threadIdx.x] = in[blockIdx.x * 128 + threadIdx.x];
    if (threadIdx.x < 3) odd[threadIdx.x] = out[threadIdx.x + (1 << 22)];
    for (int k = 0; k < 4; ++k) row[threadIdx.x][k] = out[(1 << 22) + k * 128 + threadIdx.x];
    __syncthreads();
    float sum = odd[0] + odd[1] + odd[2];
    for (int k = 0; k < 32; ++k) sum += point[k].x * point[k].y + point[k].z * row[127 - threadIdx.x][k % 4];
    out[blockIdx.x * 128 + threadIdx.x] = sum;
}

__global__ void bitonic_block(float* data) {
    __shared__ float key[512];
    unsigned t = threadIdx.x;
    key[t] = data[blockIdx.x * 512 + t];
    key[t + 256] = data[blockIdx.x * 512 + t + 256];
    for (unsigned size = 2; size <= 512; size *= 2)
        for (unsigned gap = size / 2; gap > 0; gap /= 2) {
            __syncthreads();
            unsigned at = 2 * t - (t & (gap - 1));
            float a = key[at], b = key[at + gap];
            bool up = (at & size) == 0;
            key[at] = up ? fminf(a, b) : fmaxf(a, b);
            key[at + gap] = up ? fmaxf(a, b) : fminf(a, b);
        }
    __syncthreads();
    data[blockIdx.x * 512 + t] = key[t];
    data[blockIdx.x * 512 + t + 256] = key[t + 256];
}

__global__ void byte_window(const unsigned char* in, unsigned char* out) {
    __shared__ unsigned char text[1024];
    __shared__ short total[256];
    for (int k = threadIdx.x; k < 1024; k += 256) text[k] = in[blockIdx.x * 1024 + k];
    __syncthreads();
    int sum = 0;
    for (int k = 0; k < 4; ++k) sum += text[4 * threadIdx.x + k];
    total[threadIdx.x] = sum;
    __syncthreads();
    out[blockIdx.x * 256 + threadIdx.x] = total[255 - threadIdx.x] / 4;
}

__global__ void staged_fragments(const half* a, const half* b, float* c, int n) {
    __shared__ half left[32][32], top[32][40];
    __shared__ float result[32][32];
    int warp = threadIdx.x / 32, row = warp / 2 * 16, col = warp % 2 * 16;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> fb;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0);
    for (int k = 0; k < n; k += 32) {
        for (int e = threadIdx.x; e < 1024; e += 128) {
            left[e / 32][e % 32] = a[(blockIdx.y * 32 + e / 32) * n + k + e % 32];
            top[e / 32][e % 32] = b[(k + e / 32) * n + blockIdx.x * 32 + e % 32];
        }
        __syncthreads();
        for (int d = 0; d < 32; d += 16) {
            wmma::load_matrix_sync(fa, &left[row][d], 32);
            wmma::load_matrix_sync(fb, &top[d][col], 40);
            wmma::mma_sync(sum, fa, fb, sum);
        }
        __syncthreads();
    }
    wmma::store_matrix_sync(&result[row][col], sum, 32, wmma::mem_row_major);
    __syncthreads();
    for (int e = threadIdx.x; e < 1024; e += 128)
        c[(blockIdx.y * 32 + e / 32) * n + blockIdx.x * 32 + e % 32] = result[e / 32][e % 32];
}

__global__ void column_fragments(const half* a, const half* b, float* c, int n) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::col_major> fa;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> fb;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    float* tile = c + blockIdx.x * 16 * n + blockIdx.y * 16;
    wmma::load_matrix_sync(sum, tile, n, wmma::mem_col_major);
    for (int k = 0; k < n; k += 16) {
        wmma::load_matrix_sync(fa, a + k * n + blockIdx.y * 16, n);
        wmma::load_matrix_sync(fb, b + blockIdx.x * 16 * n + k, n);
        wmma::mma_sync(sum, fa, fb, sum);
    }
    wmma::store_matrix_sync(tile, sum, n, wmma::mem_col_major);
}

__global__ void asynchronous_reverse(const float4* in, float4* out) {
    __shared__ float4 staged[256];
    __pipeline_memcpy_async(&staged[threadIdx.x], &in[blockIdx.x * 256 + threadIdx.x], 16);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    out[blockIdx.x * 256 + threadIdx.x] = staged[255 - threadIdx.x];
}

int main() {
    float *a = filled<float>(1 << 23), *b = filled<float>(1 << 23), *c = filled<float>(1 << 23);
    guarded_tiles<<<dim3(44, 44), dim3(16, 16)>>>(a, b, c, 700);
    padded_tiles<<<dim3(32, 32), dim3(16, 16)>>>((const double*)a, (const double*)b, (double*)c, 512);
    four_by_four<<<dim3(16, 16), 256>>>(a, b, c, 1024);
    halo_blur<<<dim3(128, 128), dim3(16, 16)>>>(a, c, 2048, 2048);
    modulo_reduce<<<16384, 256, 1024>>>(a, c);
    doubling_scan<<<8192, 512>>>(a, c);
    nearest_centre<<<4096, 256>>>(a, b, (int*)c, 50);
    staged_vector<<<32, 256, 4000>>>(a, b, c, 1000);
    staged_points<<<8192, 128>>>((const float4*)a, c);
    bitonic_block<<<4096, 256>>>(b);
    byte_window<<<16384, 256>>>((const unsigned char*)a, (unsigned char*)c);
    staged_fragments<<<dim3(32, 32), 128>>>((const half*)a, (const half*)b, c, 1024);
    column_fragments<<<dim3(32, 32), 32>>>((const half*)a, (const half*)b, c, 512);
    asynchronous_reverse<<<8192, 256>>>((const float4*)a, (float4*)c);
    return cudaDeviceSynchronize();
}
