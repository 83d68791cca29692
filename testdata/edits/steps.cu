using real = float;
constexpr int SIZE = 8;

__device__ void slope(const real *y, real *dy)
{
#pragma unroll
    for (int i = 0; i < SIZE; i++)
        dy[i] = (y[(i + 1) % SIZE] - y[(i + SIZE - 2) % SIZE]) * y[(i + SIZE - 1) % SIZE] - y[i] + 8;
}

__global__ void steps(real *states, real h, int count)
{
    real *state = states + (blockIdx.x * blockDim.x + threadIdx.x) * SIZE;
    real y[SIZE], first[SIZE], middle[SIZE], second[SIZE];
    for (int i = 0; i < SIZE; i++)
        y[i] = state[i];
    for (int step = 0; step < count; step++) {
        slope(y, first);
        for (int i = 0; i < SIZE; i++)
            middle[i] = y[i] + h * first[i];
        slope(middle, second);
        for (int i = 0; i < SIZE; i++)
            y[i] += h / 2 * (first[i] + second[i]);
    }
    for (int i = 0; i < SIZE; i++)
        state[i] = y[i];
}
