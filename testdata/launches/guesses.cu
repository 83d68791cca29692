// Guesses that exercise the kernel, and that the versions of an algorithm share.
#include <assert.h>
#include <math.h>

__device__ int thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Four ways to share out one product of matrices.
__global__ void product_plain(int n, const float *a, float *c)
{
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    for (int k = 0; k < n; ++k)
        c[y * n + x] += a[y * n + k] * a[k * n + x];
}
__global__ void product_tiles(int n, const float *a, float *c)
{
    for (int i = threadIdx.x; i < 128 * 128; i += 256)
        for (int k = 0; k < n; ++k)
            c[(blockIdx.y * 128 + i / 128) * n + blockIdx.x * 128 + i % 128] += a[k * n + i % 128];
}
__global__ void product_rows(int n, const float *a, float *c)
{
    for (int x = 0; x < n && thread_id() < n; ++x)
        for (int k = 0; k < n; ++k)
            c[thread_id() * n + x] += a[k * n + x];
}
__global__ void product_strided(int n, const float *a, float *c)
{
    for (int i = thread_id(); i < n * n; i += gridDim.x * blockDim.x)
        for (int k = 0; k < n; ++k)
            c[i] += a[k * n + i % n];
}
void products(int n, float *a, float *c)
{
    product_plain<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(n, a, c); // launch: n=4096? grid=128x128?
    product_tiles<<<dim3(n / 128, n / 128), 256>>>(n, a, c); // launch: n=4096? grid=32x32?
    product_rows<<<(n + 63) / 64, 64>>>(n, a, c); // launch: n=4096? grid=64?
    product_strided<<<264, 256>>>(n, a, c); // launch: n=4096? grid=264
}

__global__ void blur(const float *in, float *out, int width, int height, int window)
{
    int x = thread_id(), y = blockIdx.y;
    for (int j = 0; j < window && x < width; ++j)
        for (int i = 0; i < window; ++i)
            out[y * width + x] += in[(y + j) * width + x + i];
}
void smooth(const float *in, float *out, int width, int height, int window)
{
    blur<<<dim3((width + 255) / 256, height), 256>>>(in, out, width, height, window); // launch: width=4096? window=16?
}

template <int> __global__ void range(int first, int last, float *x)
{
    if (thread_id() + first < last)
        x[thread_id() + first] = 0;
}
struct Domain {
    int first, last;
    void step(float *x);
};
void Domain::step(float *x)
{
    range<0><<<(last - first - 1) / 64 + 1, 64>>>(first, last, x); // launch: first=0? last=4194304? !idle
}
void between(float *begin, float *end)
{
    range<1><<<(end - begin + 63) / 64, 64>>>(0, end - begin, begin); // launch: last=4194304? grid=65536?
    range<2><<<(begin + 640 - begin) / 64, 64>>>(0, 640, begin); // launch: grid=10
}

[[noreturn]] void give_up(const char *why);
void checked(int n, int m, float *x)
{
    if (n % 3 != 0)
        give_up("n");
    assert(m == n);
    range<3><<<(m + 63) / 64, 64>>>(0, n, x); // launch: last=4194303? grid=65536?
}

// Four dimensions, of which the grid has one.
__global__ void expand(float *out, int items, int shells, int orders, int terms)
{
    for (int i = 0; i < shells && thread_id() < items; ++i)
        for (int j = 0; j < orders; ++j)
            for (int k = 0; k < terms; ++k)
                out[((i * orders + j) * terms + k) * items + thread_id()] = 0;
}
void describe(float *out, int items, int shells, int orders, int terms)
{
    expand<<<(items + 63) / 64, 64>>>(out, items, shells, orders, terms); // launch: grid=1024? terms=16?
}

// A window's stride and padding are no sizes.
__global__ void convolve(const float *in, float *out, int count, int width, int stride, int padding)
{
    int x = thread_id() % width, row = thread_id() / width;
    for (int tap = 0; tap < 5 && thread_id() < count; ++tap) {
        int from = x * stride - padding + tap;
        if (from >= 0 && from < width)
            out[thread_id()] += in[row * width + from];
    }
}
void filter(const float *in, float *out, int rows, int width, int stride, int padding)
{
    convolve<<<(rows * width + 255) / 256, 256>>>(in, out, rows * width, width, stride, padding); // launch: width=4096? stride=1? padding=0?
}

__global__ void unfold(float *out, int count, int taps, int stride) { out[thread_id()] = count + taps + stride; }
void unfold_rows(float *out, int rows, int width, int taps, int padding, int dilation, int stride)
{
    int columns = (width + 2 * padding - (dilation * (taps - 1) + 1)) / stride + 1;
    unfold<<<rows * columns / 256, 256>>>(out, rows * columns, taps, stride); // launch: count=16777216? taps=3? stride=1?
}

// One of these cannot take the others' sizes, so they take its.
template <int> __device__ void sum_row(const float *in, float *out, int length)
{
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        atomicAdd(out + blockIdx.x, in[blockIdx.x * length + i]);
}
__global__ void sum_direct(const float *in, float *out, int length) { sum_row<0>(in, out, length); }
__global__ void sum_again(const float *in, float *out, int length) { sum_row<1>(in, out, length); }
__global__ void sum_staged(const float *in, float *out, int length) { sum_row<2>(in, out, length); }
void sum_one_way(const float *in, float *out, int batch, int length)
{
    sum_direct<<<batch, 256>>>(in, out, length); // launch: grid=4096? length=2048?
    sum_again<<<batch, 1 << (int)(log(fmin(length, 600)) / log(2.0))>>>(in, out, length); // launch: block=512? length=2048?
}
void sum_another_way(const float *in, float *out, int batch, int length)
{
    sum_staged<<<batch, 256, 16 * length>>>(in, out, length); // launch: grid=4096? length=2048?
}

// The host fills this in, so its size is not the zero that it starts as.
__constant__ int configured_count;
__global__ void configured(const float *in, float *out) // launch: !idle
{
    for (int i = 0; i < configured_count; ++i)
        out[thread_id()] += in[i];
}

// The choice that picks a kernel also holds for its block.
template <int> __global__ void tuned(float *x) { x[threadIdx.x] = 0; }
bool prefers_small();
void launch_tuned(float *x)
{
    int threads = prefers_small() ? 32 : 64;
    if (threads == 32)
        tuned<32><<<1, threads>>>(x); // launch: block=32?
    if (threads == 64)
        tuned<64><<<1, threads>>>(x); // launch: block=64?
}

// Only the kernel says what these need.
__global__ void in_mode(float *x, int mode, int n) // launch: mode=7? n=4194304? !idle
{
    if (mode == 7 && thread_id() < n)
        x[thread_id()] = 0;
}
__global__ void from_to(const float *x, float *sum, int from, int to) // launch: from=0? to=1024? !idle
{
    float total = 0;
    for (int i = from; i < to; ++i)
        total += x[i];
    sum[threadIdx.x] = total;
}
__global__ void out_of_reach(float *x, unsigned key) // launch: idle
{
    if (key * key % 1009 == 441)
        x[threadIdx.x] = 0;
}

// One condition picks both the block and the kernel.
void launch_either(float *x, int rows, int columns)
{
    bool tall = rows > 3 * columns + 5;
    dim3 block(tall ? 8 : 32, tall ? 32 : 8);
    if (tall)
        tuned<1><<<1, block>>>(x); // launch: block=8x32?
    else
        tuned<2><<<1, block>>>(x); // launch: block=32x8?
}

// Blocks are counted up until a batch is full.
void launch_batches(float *x, int chunks)
{
    int blocks = 0;
    for (int chunk = 0; chunk < chunks; chunk++) {
        blocks++;
        if (blocks == 320 || chunk == chunks - 1) {
            tuned<3><<<blocks, 32>>>(x); // launch: grid=320?
            blocks = 0;
        }
    }
}

// With every size at 4,096 this would run for minutes.
__global__ void best_few(const float *scores, int *best, int choices, int few)
{
    for (int rank = 0; rank < few; rank++)
        for (int c = threadIdx.x; c < choices; c += 256)
            for (int earlier = 0; earlier < rank; earlier++)
                if (best[blockIdx.x * few + earlier] < scores[blockIdx.x * choices + c])
                    best[blockIdx.x * few + rank] = c;
}
void launch_best_few(const float *scores, int *best, int tokens, int choices, int few)
{
    best_few<<<tokens, 256>>>(scores, best, choices, few); // launch: few=16? !idle
}

// A quotient of guesses is not left at zero.
__global__ void in_groups(float *x, int length) { x[(size_t)blockIdx.x * length + threadIdx.x] = 0; }
void launch_in_groups(float *x, int count, int nodes, int devices)
{
    in_groups<<<8, 32>>>(x, count / (nodes * devices)); // launch: length=16?
}

// A product that a loop builds is a size, and not the 1 that it starts from.
template <int> __global__ void counted(float *x, int n) { if (thread_id() < n) x[thread_id()] = 0; }
void launch_counted(float *x, const int *sizes, int rank)
{
    int n = 1;
    for (int d = 0; d < rank; d++)
        n *= sizes[d];
    counted<0><<<(n + 255) / 256, 256>>>(x, n); // launch: n=4194304?
}

// A size that shapes the block also fills the grid.
__global__ void row_each(float *x) { x[(blockIdx.x * 8 + threadIdx.y) * 32 + threadIdx.x] = 0; }
void launch_few_rows(float *x, int rows)
{
    int together = rows < 8 ? rows : 8;
    row_each<<<(rows + together - 1) / together, dim3(32, together)>>>(x); // launch: block=32x8? grid=524288?
}

// Reading a texture counts as work.
__global__ void levels(cudaTextureObject_t in, cudaSurfaceObject_t out, int from, int to) // launch: from=0? !idle
{
    for (int level = from; level < to; ++level)
        surf1Dwrite(tex1Dfetch<float>(in, level), out, 4 * level);
}

// Two sizes that look like offsets start at 0, and only help if both are raised.
__global__ void plane(float *x, int rows, int columns, int below, int beside)
{
    if (blockIdx.x < rows && threadIdx.x < columns)
        x[blockIdx.x * columns + threadIdx.x] = below + beside;
}
void launch_plane(float *x, int rows, int columns, int height, int width)
{
    plane<<<64, 256>>>(x, rows, columns, height - rows, width - columns); // launch: !idle
}

// Only a little too much work: the loop keeps many rounds.
__global__ void nearest(const float *points, float *image, int count, int width, int height)
{
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    float least = 1e30f;
    for (int i = 0; i < count; i++)
        least = fminf(least, powf(points[2 * i] - x, points[2 * i + 1] - y));
    if (x < width && y < height)
        image[y * width + x] = least;
}
void launch_nearest(const float *points, float *image, int count, int width, int height)
{
    dim3 grid((width + 15) / 16, (height + 15) / 16), block(16, 16);
    nearest<<<grid, block>>>(points, image, count, width, height); // launch: count=1024? !idle
}

// Neither size alone can meet the launcher's check.
__global__ void small_product(float *x, int rows, int columns)
{
    for (int i = threadIdx.x; i < rows * columns; i += blockDim.x)
        x[blockIdx.x * rows * columns + i] = 0;
}
void launch_small_product(float *x, int batch, int rows, int columns)
{
    if (max(rows, columns) <= 8)
        small_product<<<batch, 64>>>(x, rows, columns); // launch: rows=8? columns=8?
}

// The sizes that suit the grid would make the count wrap to zero.
__global__ void scores(float *x, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        x[i] = 0;
}
static void launch_scores(float *x, int rows)
{
    int count = rows * 32;
    scores<<<(count + 255) / 256, 256>>>(x, count); // launch: !idle
}
void attend(float *x, int heads, int batch) { launch_scores(x, heads * batch * 64); }
