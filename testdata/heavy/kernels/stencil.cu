// High-order stencils, a convolution and a lattice Boltzmann step.

__constant__ float taps[33];

// Marches along z, with the column of neighbours in registers and the plane in shared memory.
template <class T, int R>
__global__ void wave_march(const T *__restrict__ now, const T *__restrict__ speed, T *other, int nx,
                           int ny, int nz)
{
    __shared__ T plane[16 + 2 * R][32 + 2 * R];
    const int tx = threadIdx.x + R, ty = threadIdx.y + R, slice = nx * ny;
    int at = (blockIdx.y * 16 + ty) * nx + blockIdx.x * 32 + tx;
    T column[2 * R + 1];
    for (int i = 1; i <= 2 * R; i++)
        column[i] = now[at + (i - 1) * slice];
    at += R * slice;
    for (int z = R; z < nz - R; z++, at += slice) {
        for (int i = 0; i < 2 * R; i++)
            column[i] = column[i + 1];
        column[2 * R] = now[at + R * slice];
        __syncthreads();
        plane[ty][tx] = column[R];
        if (threadIdx.y < R) {
            plane[ty - R][tx] = now[at - R * nx];
            plane[ty + 16][tx] = now[at + 16 * nx];
        }
        if (threadIdx.x < R) {
            plane[ty][tx - R] = now[at - R];
            plane[ty][tx + 32] = now[at + 32];
        }
        __syncthreads();
        T sum = taps[0] * column[R];
        for (int i = 1; i <= R; i++)
            sum += taps[i] * (column[R - i] + column[R + i] + plane[ty - i][tx] + plane[ty + i][tx] +
                              plane[ty][tx - i] + plane[ty][tx + i]);
        other[at] = 2 * column[R] - other[at] + speed[at] * sum;
    }
}

#define MARCH(T, R) \
    template __global__ void wave_march<T, R>(const T *, const T *, T *, int, int, int);
MARCH(float, 8)
MARCH(float, 16)
MARCH(double, 4)
MARCH(double, 8)

// Each thread makes a square of outputs from a window that it holds in registers.
template <int SIDE, int TAPS>
__global__ void convolve_blocked(const float *__restrict__ in, const float *__restrict__ filters,
                                 float *__restrict__ out, int width, int height, int channels)
{
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * SIDE;
    const int y = (blockIdx.y * blockDim.y + threadIdx.y) * SIDE;
    if (x + SIDE + TAPS > width || y + SIDE + TAPS > height)
        return;
    float sums[SIDE][SIDE] = {};
    for (int channel = 0; channel < channels; channel++) {
        float window[SIDE + TAPS - 1][SIDE + TAPS - 1];
#pragma unroll
        for (int i = 0; i < SIDE + TAPS - 1; i++)
#pragma unroll
            for (int j = 0; j < SIDE + TAPS - 1; j++)
                window[i][j] = in[(channel * height + y + i) * width + x + j];
#pragma unroll
        for (int tap = 0; tap < TAPS * TAPS; tap++) {
            const float weight = filters[channel * TAPS * TAPS + tap];
#pragma unroll
            for (int i = 0; i < SIDE * SIDE; i++)
                sums[i / SIDE][i % SIDE] += weight * window[i / SIDE + tap / TAPS][i % SIDE + tap % TAPS];
        }
    }
#pragma unroll
    for (int i = 0; i < SIDE * SIDE; i++)
        out[(y + i / SIDE) * width + x + i % SIDE] = fmaxf(sums[i / SIDE][i % SIDE], 0);
}

template __global__ void convolve_blocked<4, 3>(const float *, const float *, float *, int, int, int);
template __global__ void convolve_blocked<4, 5>(const float *, const float *, float *, int, int, int);

// D3Q27 with one relaxation time.
template <class T>
__global__ void lattice_step(const T *__restrict__ in, T *__restrict__ out, int nx, int ny,
                             size_t cells, T rate)
{
    const size_t cell = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= cells)
        return;
    T f[27], density = 0, ux = 0, uy = 0, uz = 0;
#pragma unroll
    for (int i = 0; i < 27; i++) {
        const int cx = i % 3 - 1, cy = i / 3 % 3 - 1, cz = i / 9 - 1;
        f[i] = in[i * cells + cell - ((cz * ny + cy) * nx + cx)];
        density += f[i];
        ux += cx * f[i];
        uy += cy * f[i];
        uz += cz * f[i];
    }
    ux /= density;
    uy /= density;
    uz /= density;
    const T rest = 1 - T(1.5) * (ux * ux + uy * uy + uz * uz);
#pragma unroll
    for (int i = 0; i < 27; i++) {
        const int cx = i % 3 - 1, cy = i / 3 % 3 - 1, cz = i / 9 - 1;
        const T weight = T(8) / 27 / (1 << 2 * (cx * cx + cy * cy + cz * cz));
        const T along = 3 * (cx * ux + cy * uy + cz * uz);
        out[i * cells + cell] =
            f[i] + rate * (weight * density * (rest + along + along * along / 2) - f[i]);
    }
}

template __global__ void lattice_step<float>(const float *, float *, int, int, size_t, float);
template __global__ void lattice_step<double>(const double *, double *, int, int, size_t, double);
