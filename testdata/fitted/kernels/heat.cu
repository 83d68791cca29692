// One step of the 7-point heat equation in fp64. The input has a ghost layer, two wide in x.
// Architectures: sm_90
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#define CUDA_OK(expr)                                                                              \
    do {                                                                                           \
        const cudaError_t status = (expr);                                                         \
        if (status != cudaSuccess) {                                                               \
            std::fprintf(stderr, "%s: %s\n", #expr, cudaGetErrorString(status));                   \
            std::exit(EXIT_FAILURE);                                                               \
        }                                                                                          \
    } while (0)

// Bytes of 0x3c are an ordinary positive number in every floating-point format.
template <typename T> T *device_array(size_t count)
{
    T *p = nullptr;
    CUDA_OK(cudaMalloc(&p, count * sizeof(T)));
    CUDA_OK(cudaMemset(p, 0x3c, count * sizeof(T)));
    return p;
}

__device__ __forceinline__ uint32_t smem_u32(const void *p)
{
    return static_cast<uint32_t>(__cvta_generic_to_shared(p));
}

__device__ __forceinline__ void cp_async16(void *dst, const void *src)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(smem_u32(dst)), "l"(src)
                 : "memory");
}

__device__ __forceinline__ void cp_async_commit()
{
    asm volatile("cp.async.commit_group;" ::: "memory");
}

template <int PENDING> __device__ __forceinline__ void cp_async_wait()
{
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

constexpr int NX = 512, NY = 384, NZ = 192, PITCH = NX + 4, PLANE = PITCH * (NY + 2);
constexpr int TX = 64, TY = 4;

__device__ __forceinline__ int cell(int x, int y, int z)
{
    return (z + 1) * PLANE + (y + 1) * PITCH + x + 2;
}

__device__ __forceinline__ double update(double centre, double neighbours)
{
    return 0.4 * centre + 0.1 * neighbours;
}

// A thread per cell.
__global__ void heat_pointwise(const double *__restrict__ in, double *__restrict__ out)
{
    const int x = blockIdx.x * TX + threadIdx.x, y = blockIdx.y * TY + threadIdx.y, z = blockIdx.z;
    const double *p = in + cell(x, y, z);
    out[(z * NY + y) * NX + x] =
        update(p[0], p[-1] + p[1] + p[-PITCH] + p[PITCH] + p[-PLANE] + p[PLANE]);
}

// A thread marches through DEPTH planes and keeps its column in registers.
template <int DEPTH>
__global__ void heat_march(const double *__restrict__ in, double *__restrict__ out)
{
    const int x = blockIdx.x * TX + threadIdx.x, y = blockIdx.y * TY + threadIdx.y,
              z0 = blockIdx.z * DEPTH;
    const double *p = in + cell(x, y, z0);
    double below = p[-PLANE], centre = p[0];
    for (int z = z0; z < z0 + DEPTH; ++z, p += PLANE) {
        const double above = p[PLANE];
        out[(z * NY + y) * NX + x] =
            update(centre, p[-1] + p[1] + p[-PITCH] + p[PITCH] + below + above);
        below = centre, centre = above;
    }
}

// The same march, with the present plane in shared memory.
template <int DEPTH>
__global__ void heat_shared(const double *__restrict__ in, double *__restrict__ out)
{
    __shared__ double tile[TY + 2][TX + 2];
    const int x = blockIdx.x * TX + threadIdx.x, y = blockIdx.y * TY + threadIdx.y,
              z0 = blockIdx.z * DEPTH;
    const int i = threadIdx.x + 1, j = threadIdx.y + 1;
    const double *p = in + cell(x, y, z0);
    double below = p[-PLANE], centre = p[0];
    for (int z = z0; z < z0 + DEPTH; ++z, p += PLANE) {
        const double above = p[PLANE];
        tile[j][i] = centre;
        if (i == 1)
            tile[j][0] = p[-1];
        if (i == TX)
            tile[j][TX + 1] = p[1];
        if (j == 1)
            tile[0][i] = p[-PITCH];
        if (j == TY)
            tile[TY + 1][i] = p[PITCH];
        __syncthreads();
        out[(z * NY + y) * NX + x] =
            update(centre, tile[j][i - 1] + tile[j][i + 1] + tile[j - 1][i] + tile[j + 1][i] +
                               below + above);
        __syncthreads();
        below = centre, centre = above;
    }
}

// Planes arrive in a cp.async ring, of which two slots are being read.
template <int DEPTH, int SLOTS>
__global__ void __launch_bounds__(TX *TY)
    heat_ring(const double *__restrict__ in, double *__restrict__ out)
{
    constexpr int CHUNKS = (TX + 4) / 2;
    __shared__ __align__(16) double ring[SLOTS][TY + 2][TX + 4];
    const int x0 = blockIdx.x * TX, y0 = blockIdx.y * TY, z0 = blockIdx.z * DEPTH;
    const int t = threadIdx.y * TX + threadIdx.x, i = threadIdx.x + 2, j = threadIdx.y + 1;
    auto fetch = [&](int d) {
        if (d <= DEPTH && t < CHUNKS * (TY + 2))
            cp_async16(&ring[d % SLOTS][t / CHUNKS][t % CHUNKS * 2],
                       in + cell(x0 - 2 + t % CHUNKS * 2, y0 - 1 + t / CHUNKS, z0 + d));
        cp_async_commit();
    };
    for (int d = 0; d < SLOTS - 1; ++d)
        fetch(d);
    double below = in[cell(x0 + threadIdx.x, y0 + threadIdx.y, z0 - 1)];
    for (int d = 0; d < DEPTH; ++d) {
        cp_async_wait<SLOTS - 3>();
        __syncthreads();
        fetch(d + SLOTS - 1);
        const int s = d % SLOTS;
        const double centre = ring[s][j][i], above = ring[(d + 1) % SLOTS][j][i];
        out[((z0 + d) * NY + y0 + threadIdx.y) * NX + x0 + threadIdx.x] =
            update(centre, ring[s][j][i - 1] + ring[s][j][i + 1] + ring[s][j - 1][i] +
                               ring[s][j + 1][i] + below + above);
        below = centre;
    }
}

int main()
{
    double *in = device_array<double>(PLANE * (NZ + 2)), *out = device_array<double>(NX * NY * NZ);
    const dim3 block(TX, TY);
    heat_pointwise<<<dim3(NX / TX, NY / TY, NZ), block>>>(in, out);
    heat_march<16><<<dim3(NX / TX, NY / TY, NZ / 16), block>>>(in, out);
    heat_shared<NZ><<<dim3(NX / TX, NY / TY, 1), block>>>(in, out);
    heat_ring<NZ, 3><<<dim3(NX / TX, NY / TY, 1), block>>>(in, out);
    heat_ring<48, 6><<<dim3(NX / TX, NY / TY, NZ / 48), block>>>(in, out);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
