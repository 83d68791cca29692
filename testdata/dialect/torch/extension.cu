// A PyTorch extension, whose template kernels only its host code instantiates.
#include <pybind11/numpy.h>

#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/csrc/stable/tensor.h>
#include <torch/extension.h>

template <class scalar_t>
__global__ void scale(const scalar_t *in, scalar_t *out, float factor, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = in[i] > 0 ? in[i] * in[i] : static_cast<scalar_t>(exp(in[i] * factor) + 1);
}

template <int Columns>
__global__ void row_sums(torch::PackedTensorAccessor32<float, 2, torch::RestrictPtrTraits> rows)
{
    for (int column = 1; column < Columns; column++)
        rows[threadIdx.x][0] += rows[threadIdx.x][column];
}

std::vector<torch::Tensor> forward(torch::Tensor x, const c10::optional<at::Tensor> &bias)
{
    TORCH_CHECK(x.is_cuda() && x.dtype() != torch::kInt8, "x is ", x.sizes());
    const at::cuda::OptionalCUDAGuard guard(device_of(x));
    auto y = torch::empty({x.size(0), x.size(1)}, x.options().dtype(torch::kFloat32));
    const int threads = 128;
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "scale", ([&] {
        scale<scalar_t><<<(x.numel() + threads - 1) / threads, threads, 0,
                          at::cuda::getCurrentCUDAStream()>>>(
            x.data_ptr<scalar_t>(), y.data_ptr<scalar_t>(), 2, x.numel());
    }));
    row_sums<4><<<1, 64>>>(y.packed_accessor32<float, 2, torch::RestrictPtrTraits>());
    return {y.erfinv(), torch::logcumsumexp(y, 0), y.view({-1}).contiguous() + *bias};
}

at::Tensor noise(const at::Tensor &x) { return randint_like(x, 2); }

// The stable ABI, a helper that the stand-in lacks, and an operator that the build must allow.
template <class T> __global__ void twice(T *x) { x[threadIdx.x] += x[threadIdx.x]; }

void stable(torch::stable::Tensor x)
{
    STD_TORCH_CHECK(x.scalar_type() == torch::headeronly::ScalarType::Half && !at::cuda::is_bf16_supported());
    torch::stable::accelerator::DeviceGuard guard(x.get_device_index());
    twice<<<x.size(0), 96>>>(static_cast<__half *>(x.data_ptr()));
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &forward, "Scale and sum"); }
