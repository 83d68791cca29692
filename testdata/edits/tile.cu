using real = float;
constexpr int ROWS = 4, COLUMNS = 4;

__global__ void tile(const real *a, const real *b, real *c, int n)
{
    const int row = (blockIdx.y * 16 + threadIdx.y) * ROWS;
    const int column = (blockIdx.x * 16 + threadIdx.x) * COLUMNS;
    real sums[ROWS][COLUMNS] = {};
#pragma unroll 1
    for (int k = 0; k < n; k++)
#pragma unroll
        for (int i = 0; i < ROWS * COLUMNS; i++)
            sums[i / COLUMNS][i % COLUMNS] += a[k * n + row + i / COLUMNS] * b[k * n + column + i % COLUMNS];
#pragma unroll
    for (int i = 0; i < ROWS * COLUMNS; i++)
        c[(row + i / COLUMNS) * n + column + i % COLUMNS] = sums[i / COLUMNS][i % COLUMNS];
}
