// Four time steps of heat flow on a chip of 4096 x 4096 cells. A block keeps its tile and a halo,
// which shrinks with each step, in shared memory. The tile has WORK_X x WORK_Y cells for each
// thread; the power map is staged too, or read from global memory at each step.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef BLOCK_X // Values: 16 32 64
#define BLOCK_X 32
#endif
#ifndef BLOCK_Y // Values: 4 16
#define BLOCK_Y 4
#endif
#ifndef WORK_X // Values: 1 2
#define WORK_X 1
#endif
#ifndef WORK_Y // Values: 1 4
#define WORK_Y 4
#endif
#ifndef SHARED_POWER // Values: 0 1
#define SHARED_POWER 1
#endif

constexpr int kSteps = 4;
constexpr int kTileX = BLOCK_X * WORK_X, kTileY = BLOCK_Y * WORK_Y;
constexpr int kWide = kTileX + 2 * kSteps, kHigh = kTileY + 2 * kSteps;

// Calls visit(y, x) for this thread's share of the cells that are at least `inset` from the rim.
template <class Visit> __device__ inline void each_cell(int inset, Visit visit)
{
#pragma unroll
    for (int y0 = inset; y0 < kHigh - inset; y0 += BLOCK_Y) {
#pragma unroll
        for (int x0 = inset; x0 < kWide - inset; x0 += BLOCK_X) {
            const int y = y0 + threadIdx.y, x = x0 + threadIdx.x;
            if (y < kHigh - inset && x < kWide - inset)
                visit(y, x);
        }
    }
}

// The inputs have a margin of kSteps cells on every side.
__global__ void __launch_bounds__(BLOCK_X *BLOCK_Y)
    hotspot(const float *__restrict__ start, const float *__restrict__ power,
            float *__restrict__ out, int n)
{
    __shared__ float heat[2][kHigh][kWide];
    __shared__ float staged[SHARED_POWER ? kHigh : 1][kWide];
    const int pitch = n + 2 * kSteps;
    const int top = blockIdx.y * kTileY, left = blockIdx.x * kTileX;
    start += top * pitch + left;
    power += top * pitch + left;

    each_cell(0, [&](int y, int x) {
        heat[0][y][x] = start[y * pitch + x];
        if (SHARED_POWER)
            staged[y][x] = power[y * pitch + x];
    });
#pragma unroll
    for (int step = 1; step <= kSteps; ++step) {
        __syncthreads();
        each_cell(step, [&](int y, int x) {
            const auto &old = heat[(step - 1) % 2];
            const float source = SHARED_POWER ? staged[y][x] : power[y * pitch + x];
            const float next = 0.45f * old[y][x] + 0.15f * (old[y][x - 1] + old[y][x + 1]) +
                               0.12f * (old[y - 1][x] + old[y + 1][x]) + 0.05f * source;
            if (step < kSteps)
                heat[step % 2][y][x] = next;
            else
                out[(top + y - kSteps) * n + left + x - kSteps] = next;
        });
    }
}

int main()
{
    const int n = 4096;
    const int inputs = (n + 2 * kSteps) * (n + 2 * kSteps);
    float *start, *power, *out;
    cudaMalloc(&start, inputs * sizeof(float));
    cudaMalloc(&power, inputs * sizeof(float));
    cudaMalloc(&out, n * n * sizeof(float));
    cudaMemset(start, 0, inputs * sizeof(float));
    cudaMemset(power, 0, inputs * sizeof(float));

    const dim3 grid(n / kTileX, n / kTileY), block(BLOCK_X, BLOCK_Y);
#ifdef TIMED
    randomise(start, inputs, 1);
    randomise(power, inputs, 2);
    for (Timer timer(out, n * n); timer.next();)
#endif
        hotspot<<<grid, block>>>(start, power, out, n);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(start);
    cudaFree(power);
    cudaFree(out);
    return failed;
}
