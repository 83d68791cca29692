const int N = 4096;

__global__ void rows_from_x(const float *in, float *out)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int col = blockIdx.y * blockDim.y + threadIdx.y;
    out[row * N + col] = 2 * in[row * N + col]; // expect: uncoalesced-access 32 sectors per request where 4 would do
}

__global__ void columns_from_x(const float *in, float *out)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    out[row * N + col] = 2 * in[row * N + col];
}

// One finding stands for both instantiations.
template <int Stride> __global__ void strided(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i * Stride]; // expect: uncoalesced-access load of 'in'
}

__global__ void shifted(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i + 1] + in[blockIdx.x];
}

__global__ void gathered(const float *in, const int *where, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[where[i]];
}

// Whole vectors, through a shared array that is declared with narrower elements.
__global__ void vector_copies(const float *in, float *out)
{
    __shared__ float staged[1024];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    *(float4 *)&staged[threadIdx.x * 4] = *(const float4 *)&in[i * 4];
    __syncthreads();
    *(float4 *)&out[i * 4] = *(float4 *)&staged[(255 - threadIdx.x) * 4];
}

// Whatever the width, it is that of a row.
__global__ void width_unknown(float *x, int width)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int col = 0; col < width; col++)
        x[row * width + col] = 0; // expect: uncoalesced-access a whole row apart
}

// The stride may be 1.
__global__ void stride_unknown(const float *in, float *out, int stride)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[(size_t)i * stride];
}

// One strided load beside thousands of operations costs nothing.
__global__ void too_cheap(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i * 2];
    for (int k = 0; k < 4096; k++)
        x = x * x + 0.25f;
    out[i] = x;
}

void launch(const float *in, const int *where, float *out, int stride)
{
    dim3 grid(N / 32, N / 32), block(32, 32);
    rows_from_x<<<grid, block>>>(in, out);
    columns_from_x<<<grid, block>>>(in, out);
    strided<8><<<65536, 256>>>(in, out);
    strided<32><<<65536, 256>>>(in, out);
    shifted<<<65536, 256>>>(in, out);
    gathered<<<65536, 256>>>(in, where, out);
    stride_unknown<<<65536, 256>>>(in, out, stride);
    too_cheap<<<65536, 256>>>(in, out);
}

// A vector is a vector under any name, though only some of its members are used.
typedef float4 Body;
#define BODY(i) bodies[i]

__global__ void vector_by_typedef(const Body *bodies, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Body body = BODY(i);
    out[i] = body.y * body.z;
}

// Naming a vector does not move one.
__global__ void members_of_a_vector(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i * (sizeof(float4) / sizeof(float))]; // expect: uncoalesced-access 16 bytes apart
}

struct Point {
    float x, y, scale, descriptor[29];
};

// Only another layout would mend this, and the callers own that.
__global__ void rescale(Point *points, int n)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        points[i].scale *= 2; // expect: note uncoalesced-access 128 bytes apart
}

// One change of the threads' order mends both accesses.
__global__ void normalise_rows(const float *in, float *out, int rows, int columns)
{
    size_t row = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0;
    for (int k = 0; k < columns; k++)
        sum += in[row * columns + k]; // expect: note uncoalesced-access a whole row apart
    for (int k = 0; k < columns; k++)
        out[row * columns + k] = sum; // expect: note uncoalesced-access a whole row apart
}

void launch_for_callers(Point *points, const float *in, float *out, int n, int columns)
{
    if (n <= 0)
        return;
    rescale<<<(n - 1) / 256 + 1, 256>>>(points, n);
    normalise_rows<<<(n - 1) / 256 + 1, 256>>>(in, out, n, columns);
}

// These are launched in ways that warplint does not read.
const void *exported[] = {(const void *)width_unknown, (const void *)members_of_a_vector};
