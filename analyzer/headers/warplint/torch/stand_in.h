// Stands in for PyTorch's C++ headers when they cannot be found.
//
// An extension's template kernels exist only because its host code launches them, so that code has
// to compile. Host functions here accept any arguments; what kernels use has PyTorch's layout.
#pragma once
#pragma clang system_header

#include <algorithm>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>

#include "device_types.h"
#include "dispatch.h"
#include "tensor.h"

#define __WARPLINT_REQUIRE(condition, ...) \
    { \
        if (!(condition)) \
            throw std::runtime_error(""); \
    }

#define TORCH_CHECK __WARPLINT_REQUIRE
#define TORCH_INTERNAL_ASSERT __WARPLINT_REQUIRE
#define AT_ASSERT __WARPLINT_REQUIRE
#define AT_ASSERTM __WARPLINT_REQUIRE
#define TORCH_CHECK_EQ(a, b) __WARPLINT_REQUIRE((a) == (b))
#define AT_ERROR(...) __WARPLINT_REQUIRE(false)
#define TORCH_WARN(...) (void)0
#define AT_CUDA_CHECK(call) (void)(call)
#define C10_CUDA_CHECK(call) (void)(call)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() (void)0
#define CUDA_KERNEL_ASSERT(condition) assert(condition)
#define C10_WARP_SIZE 32
#define C10_DEVICE __device__
#define C10_HOST_DEVICE __host__ __device__
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)

#define __WARPLINT_JOIN(a, b) a##b
#define __WARPLINT_REGISTRATION(number, module) \
    void __WARPLINT_JOIN(__warplint_registration_, number)(__warplint::registry & module)

#define PYBIND11_MODULE(name, module) __WARPLINT_REGISTRATION(__COUNTER__, module)
#define TORCH_LIBRARY(name, module) __WARPLINT_REGISTRATION(__COUNTER__, module)
#define TORCH_LIBRARY_FRAGMENT(name, module) __WARPLINT_REGISTRATION(__COUNTER__, module)
#define TORCH_LIBRARY_IMPL(name, backend, module) __WARPLINT_REGISTRATION(__COUNTER__, module)

struct cublasContext;

namespace __warplint {

// Binding a function template's instance is enough to instantiate the kernels that it launches.
struct registry {
    template <class... _Arguments> registry &def(_Arguments...);
    template <class... _Arguments> registry &impl(_Arguments...);
    std::string &doc();
};

} // namespace __warplint

namespace c10 {
namespace cuda {

struct CUDAStream {
    operator cudaStream_t() const;
    cudaStream_t stream() const;
    void synchronize() const;
};

using CUDAGuard = __warplint::anything;
using OptionalCUDAGuard = __warplint::anything;
using CUDAStreamGuard = __warplint::anything;

CUDAStream getCurrentCUDAStream(__warplint::anything = {});
CUDAStream getDefaultCUDAStream(__warplint::anything = {});
cudaDeviceProp *getCurrentDeviceProperties();
cudaDeviceProp *getDeviceProperties(int device);
::cublasContext *getCurrentCUDABlasHandle();
int current_device();
int warp_size();

} // namespace cuda
} // namespace c10

namespace at {
using namespace c10;
namespace cuda {
using namespace c10::cuda;
}
} // namespace at

namespace torch {
using namespace at;
namespace cuda {
void synchronize(int device = -1);
}
} // namespace torch
