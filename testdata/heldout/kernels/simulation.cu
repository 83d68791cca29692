// Physics and finance.
#include "common.cuh"

__device__ float normal_cdf(float d) {
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float tail = 0.39894228f * expf(-0.5f * d * d) * k *
                 (0.3193815f + k * (-0.3565638f + k * (1.781478f + k * (-1.821256f + k * 1.330274f))));
    return d > 0 ? 1 - tail : tail;
}

__global__ void price_options(const float* spot, const float* strike, const float* years, float* call, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float s = spot[i], k = strike[i], t = years[i], spread = 0.3f * sqrtf(t);
    float d = (logf(s / k) + 0.065f * t) / spread;
    call[i] = s * normal_cdf(d) - k * expf(-0.02f * t) * normal_cdf(d - spread);
}

__global__ void lattice_stream(const float* __restrict__ from, float* __restrict__ to, int nx, int ny) {
    const int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    float f[9], density = 0;
#pragma unroll
    for (int q = 0; q < 9; ++q) density += f[q] = from[(q * ny + (y - dy[q] + ny) % ny) * nx + (x - dx[q] + nx) % nx];
#pragma unroll
    for (int q = 0; q < 9; ++q) to[(q * ny + y) * nx + x] = 0.4f * f[q] + 0.0666f * density;
}

// Each thread marches up one column, keeping its vertical neighbours in registers.
__global__ void wave_march(const float* now, float* next, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    if (x >= n - 1 || y >= n - 1) return;
    int at = y * n + x;
    float below = now[at], here = now[at + n * n];
    for (int z = 1; z < n - 1; ++z) {
        at += n * n;
        float above = now[at + n * n];
        next[at] = 2 * here - next[at] +
                   0.1f * (now[at - 1] + now[at + 1] + now[at - n] + now[at + n] + above + below - 6 * here);
        below = here;
        here = above;
    }
}

__global__ void estimate_pi(unsigned* hits, int samples) {
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x, state = id * 747796405u + 1, inside = 0;
    for (int s = 0; s < samples; ++s) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        float x = (state >> 16) / 65536.0f, y = (state & 65535) / 65536.0f;
        inside += x * x + y * y < 1;
    }
    hits[id] = inside;
}

struct Atom {
    double x, y, z, w;
};

__global__ void coulomb_grid(const Atom* atoms, double* potential, int count, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    double sum = 0;
    for (int a = 0; a < count; ++a) {
        double ex = 0.01 * x - atoms[a].x, ey = 0.01 * y - atoms[a].y;
        sum += atoms[a].w / sqrt(ex * ex + ey * ey + atoms[a].z * atoms[a].z);
    }
    potential[y * side + x] = sum;
}

// One tridiagonal system per thread, interleaved in memory.
__global__ void thomas_solve(const double* lower, const double* diagonal, const double* upper, double* x, int systems) {
    constexpr int N = 64;
    int s = blockIdx.x * blockDim.x + threadIdx.x;
    double factor[N], c = 0, d = 0;
#pragma unroll 1
    for (int i = 0; i < N; ++i) {
        int at = i * systems + s;
        double scale = 1 / (4 + diagonal[at] - lower[at] * c);
        d = (x[at] - lower[at] * d) * scale;
        factor[i] = c = upper[at] * scale;
        x[at] = d;
    }
#pragma unroll 1
    for (int i = N - 2; i >= 0; --i) x[i * systems + s] = d = x[i * systems + s] - factor[i] * d;
}

int main() {
    const int n = 10000000, large = 9 * 2048 * 1536;
    float *a = reals<float>(large), *b = reals<float>(large), *c = reals<float>(n), *d = reals<float>(n);
    price_options<<<(n + 127) / 128, 128>>>(a, b, c, d, n);
    lattice_stream<<<dim3(2048 / 128, 1536), 128>>>(a, b, 2048, 1536);
    wave_march<<<dim3(10, 38), dim3(32, 8)>>>(a, b, 300);
    estimate_pi<<<2000, 256>>>((unsigned*)c, 1000);
    const int systems = 65536;
    double *p = reals<double>(64 * systems), *q = reals<double>(64 * systems);
    double *r = reals<double>(64 * systems), *x = reals<double>(64 * systems);
    coulomb_grid<<<dim3(32, 32), dim3(16, 16)>>>((const Atom*)p, x, 400, 512);
    thomas_solve<<<systems / 128, 128>>>(p, q, r, x, systems);
    return finish();
}
