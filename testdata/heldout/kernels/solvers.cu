// Steps of iterative solvers, dynamic programmes and cellular models.
#include "common.cuh"

__global__ void red_sweep(double* u, const double* f, int n) {
    int y = blockIdx.y * blockDim.y + threadIdx.y + 1, x = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + 1 + y % 2;
    if (x >= n - 1 || y >= n - 1) return;
    u[y * n + x] = 0.25 * (u[y * n + x - 1] + u[y * n + x + 1] + u[(y - 1) * n + x] + u[(y + 1) * n + x] - f[y * n + x]);
}

__global__ void banded_product(const float* bands, const float* x, float* y, int n, int count, int spacing) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float sum = 0;
    for (int b = 0; b < count; ++b) {
        int j = i + (b - count / 2) * spacing;
        if (j >= 0 && j < n) sum += bands[b * n + i] * x[j];
    }
    y[i] = sum;
}

__global__ void life_step(const unsigned char* now, unsigned char* next, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, around = 0;
    for (int j = -1; j <= 1; ++j)
        for (int i = -1; i <= 1; ++i) around += now[((y + j) & (side - 1)) * side + ((x + i) & (side - 1))];
    next[y * side + x] = (around == 3) | ((around == 4) & now[y * side + x]);
}

__global__ void eliminate_column_major(float* m, const float* factor, int n, int pivot) {
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row > pivot && col >= pivot) m[col * n + row] -= factor[row] * m[col * n + pivot];
}

__global__ void binomial_tree(const float* spot, float* price, int steps) {
    __shared__ float value[2][257];
    const int t = threadIdx.x;
    value[0][t] = fmaxf(spot[blockIdx.x] * __expf(0.01f * (2 * t - steps)) - 1, 0);
    for (int s = 0; s < steps; ++s) {
        __syncthreads();
        if (t < steps - s) value[(s + 1) % 2][t] = 0.49f * value[s % 2][t] + 0.5f * value[s % 2][t + 1];
    }
    if (t == 0) price[blockIdx.x] = value[steps % 2][0];
}

__global__ void lorenz_steps(double3* state, double dt, int steps) {
    double3 p = state[blockIdx.x * blockDim.x + threadIdx.x];
    for (int s = 0; s < steps; ++s) {
        double x = p.x + 5 * dt * (p.y - p.x), y = p.y + dt / 2 * (p.x * (28 - p.z) - p.y);
        double z = p.z + dt / 2 * (p.x * p.y - 2.667 * p.z);
        p = make_double3(p.x + 10 * dt * (y - x), p.y + dt * (x * (28 - z) - y), p.z + dt * (x * y - 2.667 * z));
    }
    state[blockIdx.x * blockDim.x + threadIdx.x] = p;
}

__global__ void great_circle(const float2* places, float* distance, int n) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y;
    float2 a = places[i], b = places[j];
    float north = sinf((a.x - b.x) / 2), east = sinf((a.y - b.y) / 2);
    distance[i * n + j] = 12742 * asinf(sqrtf(north * north + cosf(a.x) * cosf(b.x) * east * east));
}

__global__ void restrict_grid(const float* fine, float* coarse, int n) {
    int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, z = blockIdx.z * 8 + threadIdx.z;
    float sum = 0;
    for (int k = 0; k < 8; ++k) sum += fine[((2 * z + k / 4) * 2 * n + 2 * y + k / 2 % 2) * 2 * n + 2 * x + k % 2];
    coarse[(z * n + y) * n + x] = sum / 8;
}

int main() {
    const int n = 1 << 25;
    float *a = reals<float>(n), *b = reals<float>(n), *c = reals<float>(n);
    double *u = reals<double>(3000 * 3000), *f = reals<double>(3000 * 3000);
    unsigned char* cells = integers<unsigned char>(4096 * 4096, 2);
    red_sweep<<<dim3(47, 750), dim3(32, 4)>>>(u, f, 3000);
    banded_product<<<(1500000 + 255) / 256, 256>>>(a, b, c, 1500000, 19, 1001);
    life_step<<<dim3(4096 / 32, 4096 / 32), dim3(32, 32)>>>(cells, (unsigned char*)c, 4096);
    eliminate_column_major<<<dim3(192, 192), dim3(16, 16)>>>(c, b, 3072, 100);
    binomial_tree<<<8000, 256>>>(a, c, 255);
    lorenz_steps<<<600, 128>>>((double3*)f, 1e-3, 2000);
    great_circle<<<dim3(4096 / 256, 4096), 256>>>((const float2*)a, c, 4096);
    restrict_grid<<<dim3(20, 20, 20), dim3(8, 8, 8)>>>(a, c, 160);
    return finish();
}
