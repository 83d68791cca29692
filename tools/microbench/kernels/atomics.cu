// Atomic additions by how many addresses they share.
#include "common.cuh"

template <typename T, int CELLS> __global__ void add_in_order(T *out)
{
    atomicAdd(&out[thread_index() % CELLS], (T)threadIdx.x);
}

template <int CELLS> __global__ void add_scattered(unsigned *out)
{
    atomicAdd(&out[scramble(thread_index()) % CELLS], 1u);
}

__global__ void add_per_warp(float *out)
{
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, 1.0f);
}

template <typename T, int CELLS> __global__ void add_shared(T *out, int rounds)
{
    __shared__ T cells[256];
    cells[threadIdx.x] = 0;
    __syncthreads();
    for (int r = 0; r < rounds; ++r)
        atomicAdd(&cells[(threadIdx.x + r) % CELLS], (T)threadIdx.x);
    __syncthreads();
    out[thread_index()] = cells[threadIdx.x];
}

int main()
{
    float *out = (float *)allocate(256 * MB);
    add_in_order<float, 1><<<2048, 256>>>(out);
    add_in_order<float, 32><<<2048, 256>>>(out);
    add_in_order<float, 1024><<<16384, 256>>>(out);
    add_in_order<float, 1048576><<<16384, 256>>>(out);
    add_in_order<unsigned, 1><<<2048, 256>>>((unsigned *)out);
    add_in_order<unsigned, 32><<<2048, 256>>>((unsigned *)out);
    add_in_order<unsigned, 1024><<<16384, 256>>>((unsigned *)out);
    add_in_order<unsigned, 1048576><<<16384, 256>>>((unsigned *)out);
    add_in_order<double, 1><<<2048, 256>>>((double *)out);
    add_scattered<16><<<8192, 256>>>((unsigned *)out);
    add_scattered<256><<<8192, 256>>>((unsigned *)out);
    add_scattered<4096><<<8192, 256>>>((unsigned *)out);
    add_scattered<65536><<<8192, 256>>>((unsigned *)out);
    add_scattered<1048576><<<8192, 256>>>((unsigned *)out);
    add_scattered<33554432><<<8192, 256>>>((unsigned *)out);
    add_per_warp<<<16384, 256>>>(out);
    add_shared<float, 1><<<8 * SMS, 256>>>((float *)out, 32);
    add_shared<float, 8><<<8 * SMS, 256>>>((float *)out, 32);
    add_shared<float, 256><<<8 * SMS, 256>>>((float *)out, 32);
    add_shared<unsigned, 1><<<8 * SMS, 256>>>((unsigned *)out, 32);
    add_shared<unsigned, 8><<<8 * SMS, 256>>>((unsigned *)out, 32);
    add_shared<unsigned, 256><<<8 * SMS, 256>>>((unsigned *)out, 32);
    return finish();
}
