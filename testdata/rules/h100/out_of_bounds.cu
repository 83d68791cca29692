__global__ void unguarded(float *y)
{
    y[blockIdx.x * blockDim.x + threadIdx.x] = 2; // expect: out-of-bounds of 'y', which has 1,000,000
}

__global__ void guarded(float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = 2;
}

__global__ void unguarded_but_exact(float *y) { y[blockIdx.x * blockDim.x + threadIdx.x] = 2; }
__global__ void size_unknown(float *y) { y[blockIdx.x * blockDim.x + threadIdx.x] = 2; }

__global__ void past_shared(float *x)
{
    __shared__ float halo[256];
    halo[threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
    __syncthreads();
    x[blockIdx.x * 256 + threadIdx.x] = halo[threadIdx.x + 1]; // expect: out-of-bounds element 256 of 'halo'
}

// Nothing launches it, so its block may well be 64.
__global__ void block_unknown(float *x)
{
    __shared__ float small[64];
    small[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = small[63 - threadIdx.x];
}

__global__ void index_from_data(float *x, const int *where)
{
    __shared__ float table[256];
    table[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[blockIdx.x * 256 + threadIdx.x] = table[where[threadIdx.x]];
}

void launch(float *x, const int *where)
{
    const int n = 1000000;
    float *y;
    cudaMalloc(&y, n * sizeof(float));
    unguarded<<<(n + 255) / 256, 256>>>(y);
    guarded<<<(n + 255) / 256, 256>>>(y, n);
    unguarded_but_exact<<<n / 64, 64>>>(y);
    size_unknown<<<(n + 255) / 256, 256>>>(x);
    past_shared<<<1024, 256>>>(x);
    index_from_data<<<1024, 256>>>(x, where);
}

// Unrolling removes this array, and the access past its end with it.
__global__ void past_unrolled_local(float *x)
{
    float window[8];
    for (int i = 0; i <= 8; i++)
        window[i] = x[i * 32 + threadIdx.x]; // expect: out-of-bounds element 8 of 'window'
    x[threadIdx.x] = window[0] * window[7];
}

// The index climbs steadily between wraps, and the loop is too long to run in full.
__global__ void ring_counter(const unsigned *seeds, unsigned *out, int rounds)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned ring[19];
    ring[0] = seeds[i];
    for (int k = 1; k < 19; k++)
        ring[k] = 69069 * (ring[k - 1] ^ ring[k - 1] >> 30) + k;
    int at = 0;
    for (int round = 0; round < rounds; round++) {
        int next = at + 1, far = at + 9;
        if (next >= 19)
            next -= 19;
        if (far >= 19)
            far -= 19;
        ring[at] = ring[far] ^ ring[next] >> 1; // expect: note local-array
        out[round * 4096 + i] = ring[at];
        at = next;
    }
}

void launch_ring_counter(const unsigned *seeds, unsigned *out)
{
    ring_counter<<<32, 128>>>(seeds, out, 5860);
}
