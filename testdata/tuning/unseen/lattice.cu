// One D3Q19 lattice Boltzmann step on a periodic box of 256 x 128 x 128 cells: pull from the
// neighbours, then relax. A thread takes CELLS cells along z. If BOUNDED, launch bounds ask for
// 2,048 threads on a multiprocessor, which leaves each 32 registers.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef BLOCK_X // Values: 4 16 64 128
#define BLOCK_X 64
#endif
#ifndef BLOCK_Y // Values: 1 2 8
#define BLOCK_Y 2
#endif
#ifndef CELLS // Values: 1 16
#define CELLS 1
#endif
#ifndef BOUNDED // Values: 0 1
#define BOUNDED 0
#endif

constexpr int kDirections = 19;
constexpr int kThreads = BLOCK_X * BLOCK_Y;
constexpr int kResident = !BOUNDED ? 1 : kThreads < 64 ? 32 : 2048 / kThreads;

// A component of velocity q: rest, then the six faces, then the twelve edges.
__device__ constexpr int velocity(int q, int axis)
{
    if (q < 7)
        return q > 0 && (q - 1) / 2 == axis ? q % 2 * 2 - 1 : 0;
    const int edge = q - 7, turn = (axis + 3 - edge / 4) % 3;
    return turn == 2 ? 0 : (edge >> turn & 1) * 2 - 1;
}

__device__ constexpr float weight(int q)
{
    return q == 0 ? 1.0f / 3 : q < 7 ? 1.0f / 18 : 1.0f / 36;
}

// The arrays are [direction][z][y][x], and hold each population's departure from rest in
// hundredths. The sides are powers of two.
__global__ void __launch_bounds__(kThreads, kResident)
    lattice(const float *__restrict__ in, float *__restrict__ out, int nx, int ny, int nz)
{
    const int x = blockIdx.x * BLOCK_X + threadIdx.x, y = blockIdx.y * BLOCK_Y + threadIdx.y;
#pragma unroll 1
    for (int cell = 0; cell < CELLS; ++cell) {
        const int z = blockIdx.z * CELLS + cell;
        float f[kDirections], density = 0, flow[3] = {};
#pragma unroll
        for (int q = 0; q < kDirections; ++q) {
            const int fx = (x - velocity(q, 0)) & (nx - 1), fy = (y - velocity(q, 1)) & (ny - 1);
            const int fz = (z - velocity(q, 2)) & (nz - 1);
            f[q] = weight(q) + 0.01f * in[((q * nz + fz) * ny + fy) * nx + fx];
            density += f[q];
#pragma unroll
            for (int axis = 0; axis < 3; ++axis) {
                if (velocity(q, axis))
                    flow[axis] += velocity(q, axis) * f[q];
            }
        }
        const float inverse = 1 / density;
        float base = 1;
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) {
            flow[axis] *= inverse;
            base -= 1.5f * flow[axis] * flow[axis];
        }
#pragma unroll
        for (int q = 0; q < kDirections; ++q) {
            float along = 0;
#pragma unroll
            for (int axis = 0; axis < 3; ++axis) {
                if (velocity(q, axis))
                    along += velocity(q, axis) * flow[axis];
            }
            const float balance = weight(q) * density * (base + along * (3 + 4.5f * along));
            out[((q * nz + z) * ny + y) * nx + x] =
                100 * (f[q] + 1.6f * (balance - f[q]) - weight(q));
        }
    }
}

int main()
{
    const int nx = 256, ny = 128, nz = 128;
    const int count = kDirections * nx * ny * nz;
    float *in, *out;
    cudaMalloc(&in, count * sizeof(float));
    cudaMalloc(&out, count * sizeof(float));
    cudaMemset(in, 0, count * sizeof(float));

    const dim3 grid(nx / BLOCK_X, ny / BLOCK_Y, nz / CELLS), block(BLOCK_X, BLOCK_Y);
#ifdef TIMED
    randomise(in, count, 1);
    for (Timer timer(out, count); timer.next();)
#endif
        lattice<<<grid, block>>>(in, out, nx, ny, nz);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(in);
    cudaFree(out);
    return failed;
}
