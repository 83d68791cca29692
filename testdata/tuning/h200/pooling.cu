// 3 x 3 max pooling with a stride of 2 on 48 images of 113 x 113 pixels with 128 interleaved
// channels. A thread makes ROWS x COLS pixels of VECTOR channels.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef THREADS // Values: 64 512
#define THREADS 512
#endif
#ifndef VECTOR // Values: 1 2 4
#define VECTOR 4
#endif
#ifndef COLS // Values: 1 2 4
#define COLS 2
#endif
#ifndef ROWS // Values: 1 4
#define ROWS 1
#endif

struct alignas(4 * VECTOR) Pack {
    float at[VECTOR];
};

// An output image has n x n pixels of depth packs.
__global__ void __launch_bounds__(THREADS)
    pooling(const Pack *__restrict__ in, Pack *__restrict__ out, int n, int depth)
{
    const int thread = blockIdx.x * THREADS + threadIdx.x, side = 2 * n + 1;
    const int channel = thread % depth, patch = thread / depth, band = patch / (n / COLS);
    const int x = patch % (n / COLS) * COLS, y = band % (n / ROWS) * ROWS,
              image = band / (n / ROWS);
    in += ((image * side + 2 * y) * side + 2 * x) * depth + channel;
    out += ((image * n + y) * n + x) * depth + channel;

    Pack peak[COLS];
#pragma unroll
    for (int r = 0; r <= 2 * ROWS; ++r) {
        Pack line[2 * COLS + 1];
#pragma unroll
        for (int c = 0; c <= 2 * COLS; ++c)
            line[c] = in[(r * side + c) * depth];
#pragma unroll
        for (int c = 0; c < COLS; ++c) {
            Pack wide;
#pragma unroll
            for (int v = 0; v < VECTOR; ++v) {
                wide.at[v] =
                    fmaxf(fmaxf(line[2 * c].at[v], line[2 * c + 1].at[v]), line[2 * c + 2].at[v]);
                peak[c].at[v] = r ? fmaxf(peak[c].at[v], wide.at[v]) : wide.at[v];
            }
            if (r > 0 && r % 2 == 0) { // this line ends one window and starts the next
                out[((r / 2 - 1) * n + c) * depth] = peak[c];
                peak[c] = wide;
            }
        }
    }
}

int main()
{
    const int images = 48, n = 56, channels = 128;
    const int inputs = images * (2 * n + 1) * (2 * n + 1) * channels;
    const int outputs = images * n * n * channels;
    float *in, *out;
    cudaMalloc(&in, inputs * sizeof(float));
    cudaMalloc(&out, outputs * sizeof(float));
    cudaMemset(in, 0, inputs * sizeof(float));

    const int blocks = outputs / (THREADS * VECTOR * COLS * ROWS);
#ifdef TIMED
    randomise(in, inputs, 1);
    for (Timer timer(out, outputs); timer.next();)
#endif
        pooling<<<blocks, THREADS>>>(reinterpret_cast<Pack *>(in), reinterpret_cast<Pack *>(out), n,
                                     channels / VECTOR);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(in);
    cudaFree(out);
    return failed;
}
