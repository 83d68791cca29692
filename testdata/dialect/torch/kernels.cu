// Kernels whose code comes from PyTorch's headers. The stand-in must make the same of them.
#include <ATen/ATen.h>
#include <ATen/AccumulateType.h>
#include <ATen/cuda/Atomic.cuh>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/detail/KernelUtils.h>
#include <ATen/native/cuda/GridSampler.cuh>
#include <ATen/native/cuda/UpSample.cuh>
#include <THC/THCAtomics.cuh>
#include <c10/util/complex.h>

static_assert(sizeof(at::PackedTensorAccessor32<float, 3>) == 32);
static_assert(sizeof(at::PackedTensorAccessor64<float, 2>) == 40);
static_assert(alignof(c10::complex<float>) == 8 && sizeof(at::Float8_e4m3fn) == 1);
static_assert((int)at::kBFloat16 == 15 && (int)at::kFloat8_e4m3fn == 24);
static_assert(std::is_same_v<at::acc_type<at::Half, true>, float>);
static_assert(std::is_same_v<at::acc_type<int, true>, int64_t>);
static_assert(std::numeric_limits<at::Half>::max().x == 0x7bff);
static_assert(std::numeric_limits<at::BFloat16>::lowest().x == 0xff7f);

template <class T> __global__ void axpy(const T *x, T *y, int count)
{
    __shared__ at::acc_type<T, true> scales[256];
    scales[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    CUDA_KERNEL_LOOP(i, count) y[i] += x[i] * scales[0];
}

template <class T> __global__ void gather(at::PackedTensorAccessor32<T, 2> rows, T *sums)
{
    gpuAtomicAdd(sums + blockIdx.x, rows[blockIdx.x][threadIdx.x]);
}

__global__ void rotate(c10::complex<float> *z) { z[threadIdx.x] *= z[threadIdx.x + 32]; }

__global__ void splat(float *image, const float *at)
{
    using namespace at::native;
    float slope;
    float x = grid_sampler_compute_source_index_set_grad(at[threadIdx.x], 64,
                                                         GridSamplerPadding::Border, true, &slope);
    safe_add_2d(image, 0, (int)x, 64, 1, 64, 64, cubic_interp1d(1.f, 2.f, 3.f, x, slope), 0, 4096);
    fastSpecializedAtomicAdd(image, 0, 4096, x);
}

__global__ void fill_low(float *x)
{
#if defined(USE_ROCM)
    x[threadIdx.x % 64] = 0;
#else
    x[threadIdx.x] = -FLT_MAX;
#endif
}

void run(at::Tensor x, at::Tensor y, c10::complex<float> *z)
{
    cudaStream_t stream = at::cuda::getCurrentCUDAStream();
    AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "axpy", [&] {
        axpy<<<64, 256, 0, stream>>>(x.data_ptr<scalar_t>(), y.data_ptr<scalar_t>(), 1 << 16);
    });
    AT_DISPATCH_INTEGRAL_TYPES(x.scalar_type(), "gather", [&] {
        gather<<<8, 64>>>(x.packed_accessor32<scalar_t, 2>(), y.data_ptr<scalar_t>());
    });
    rotate<<<1, 32>>>(z);
    splat<<<1, 64>>>(x.data_ptr<float>(), y.data_ptr<float>());
    fill_low<<<1, 128>>>(y.data_ptr<float>());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
}
