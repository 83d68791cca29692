// Each `// launch:` comment in this folder gives the launches found on its line, separated by `|`.
// A value that is not exact ends in `?`.
#pragma once

template <int Line> __global__ void scale(float *data, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] *= 2;
}

// A kernel of its own for each line, so that no launch is dropped as a repeat of another.
#define K scale<__LINE__>
