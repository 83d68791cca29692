// warplint: ignore-file[small-grid, all]

// warplint: ignore[bank-conflict]
template <int N>
__global__ void k(float *x) {
  /* warplint: ignore */
#pragma unroll
  for (int i = 0; i < N; i++)
    x[i] = 1.0e-3; // warplint: ignore-kernel[implicit-double] why
}
