// nvcc's keywords, macros and builtins, which clang lacks or treats otherwise.
#include <omp.h>

#if !defined(__NVCC__) || __CUDACC_VER_MAJOR__ < 12 || !defined(CUDART_VERSION)
#error "this should look like nvcc"
#endif

__managed__ int total;
__device__ __managed__ float weights[4];

__global__ void managed_variables() { total += weights[threadIdx.x % 4]; }

__global__ void register_keyword(int *p)
{
    register int x = p[0];
    p[1] = x;
}

__global__ void narrowing_in_braces(int2 *p)
{
    int place[] = {threadIdx.x, blockIdx.x};
    *p = make_int2(place[0], place[1]);
}

__global__ void cache_hints(float4 *to, const float4 *from, char *bytes, double *wide)
{
    __stcs(to, __ldlu(from));
    __stcg(bytes, __ldcs(bytes + 1));
    __stwt(wide, __ldg(wide + 1));
}

__global__ void scoped_atomics(int *p)
{
    __nv_atomic_fetch_add(p, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
    atomicMax_block(p + 1, atomicCAS_system(p + 2, 0, 1));
}

__global__ void __maxnreg__(32) register_limit(int *p) { *p = 1; }
__global__ void __cluster_dims__(2, 1, 1) cluster_shape(int *p) { *p = 1; }
__global__ void grid_constant(const __grid_constant__ int4 v, int *p) { *p = v.x; }

__device__ unsigned sum_of(const uint3 &index, dim3 extent) { return index.x + extent.y; }

__global__ void builtin_variables_as_values(unsigned *p)
{
    auto index = threadIdx;
    dim3 extent = gridDim;
    *p = index.y + extent.z + sum_of(blockIdx, blockDim) + warpSize;
}

__global__ void library_calls(int *p)
{
    assert(p);
    int *block = new int[*p];
    memcpy(block, p, 8);
    printf("%d %lld\n", block[1], clock64());
    delete[] block;
}

template <class T> __device__ int never_instantiated(T value)
{
    return value.size() + helper_that_does_not_exist(value, typename T::missing{}.x);
}

template <class T> struct Unused {
    int broken() { return undeclared_function(); }
};

template <bool B> struct OnlyIf {};
template <> struct OnlyIf<true> { typedef int type; };

// Newer clangs write the type of the second parameter into the symbol.
template <class T, typename OnlyIf<sizeof(T) == 4>::type = 0> __global__ void constrained(T *p)
{
    *p = 0;
}

template <class Body> __global__ void for_each(Body body) { body(threadIdx.x); }

int main()
{
    dim3 blockDim(min(omp_get_max_threads(), 32) * max(1u, 2));
    float *data;
    cudaMalloc(&data, 256 * rsqrtf(1.0f));
    constrained<<<1, blockDim>>>(data);
    for_each<<<1, blockDim>>>([=] __device__(int i) { data[i] = 0; });
    return total;
}
