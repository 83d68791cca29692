// The host's side of PyTorch apart from tensors: streams, guards, generators, the allocator,
// autograd and the registration of operators.
#pragma once

#include "tensor.h"

#define __WARPLINT_REGISTRATION(module) \
    static void C10_CONCATENATE(__warplint_registration_, __COUNTER__)(torch::Library & module)

#define TORCH_LIBRARY(name, module) __WARPLINT_REGISTRATION(module)
#define TORCH_LIBRARY_FRAGMENT(name, module) __WARPLINT_REGISTRATION(module)
#define TORCH_LIBRARY_IMPL(name, backend, module) __WARPLINT_REGISTRATION(module)
#define TORCH_FN(...) __VA_ARGS__
#define TORCH_SELECTIVE_NAME(name) name
#define TORCH_SELECTIVE_SCHEMA(schema) schema

namespace c10 {

struct DeviceGuard {
    DeviceGuard(__warplint::anything = {});
    __WARPLINT_METHODS(void, (), set_device, set_index, reset_device, reset)
};

typedef DeviceGuard OptionalDeviceGuard, NoGradGuard, InferenceMode,
    AutoDispatchBelowADInplaceOrView;

struct DataPtr {
    void *get() const, *mutable_get();
};

struct Allocator {
    DataPtr allocate(size_t bytes);
    void *raw_allocate(size_t bytes), raw_deallocate(void *pointer);
};

namespace cuda {

struct CUDAStream {
    operator cudaStream_t() const;
    cudaStream_t stream() const;
    Device device() const;
    DeviceIndex device_index() const;
    void synchronize() const;
};

typedef DeviceGuard CUDAGuard, OptionalCUDAGuard, CUDAStreamGuard, OptionalCUDAStreamGuard;

enum class CaptureStatus { None, Active, Invalidated };

__WARPLINT_FUNCTIONS(CUDAStream, (), getCurrentCUDAStream, getDefaultCUDAStream, getStreamFromPool,
                     getStreamFromExternal)
__WARPLINT_FUNCTIONS(DeviceIndex, (), current_device, device_count)
__WARPLINT_FUNCTIONS(cudaError_t, (), GetDevice, SetDevice, MaybeSetDevice)
__WARPLINT_FUNCTIONS(void, (), setCurrentCUDAStream, set_device, device_synchronize,
                     stream_synchronize)
CaptureStatus currentStreamCaptureStatusMayInitCtx();

namespace CUDACachingAllocator {
Allocator *get();
void *raw_alloc(size_t bytes), raw_delete(void *pointer), emptyCache();
void recordStream(__WARPLINT_ANY_ARGUMENTS);
} // namespace CUDACachingAllocator

} // namespace cuda
} // namespace c10

namespace at {

struct CUDAGeneratorImpl {
    std::mutex mutex_;
    PhiloxCudaState philox_cuda_state(uint64_t increment);
    std::pair<uint64_t, uint64_t> philox_engine_inputs(uint64_t increment);
    uint64_t current_seed() const;
};

struct Generator {
    std::mutex &mutex() const;
    template <class _Impl> _Impl *get() const;
};

template <class _Impl> _Impl *get_generator_or_default(__WARPLINT_ANY_ARGUMENTS);
template <class _Impl> _Impl *check_generator(__WARPLINT_ANY_ARGUMENTS);

struct Context {
    __WARPLINT_METHODS(void, (), alertNotDeterministic, lazyInitCUDA, lazyInitDevice)
    __WARPLINT_METHODS(bool, (), deterministicAlgorithms, allowTF32CuBLAS, hasCUDA)
    const Generator &defaultGenerator(__warplint::anything device);
};

Context &globalContext();

namespace cuda {

using namespace c10::cuda;

struct CUDAEvent {
    CUDAEvent(unsigned flags = 0);
    __WARPLINT_METHODS(void, (), record, block, synchronize)
};

cudaDeviceProp *getCurrentDeviceProperties(), *getDeviceProperties(DeviceIndex device);
cublasHandle_t getCurrentCUDABlasHandle();
cublasLtHandle_t getCurrentCUDABlasLtHandle();
Allocator *getCUDADeviceAllocator();
CaptureStatus currentStreamCaptureStatus();
int64_t getNumGPUs();
bool is_available();
inline int warp_size() { return 32; }

namespace detail {
const Generator &getDefaultCUDAGenerator(DeviceIndex device = -1);
}

} // namespace cuda
} // namespace at

namespace torch {

using namespace at;

typedef ScalarType Dtype;

// Binding a function template's instance is enough to instantiate the kernels that it launches.
struct Library {
    template <class... _Arguments> Library &def(_Arguments...) { return *this; }
    template <class... _Arguments> Library &impl(_Arguments...) { return *this; }
};

struct CustomClassHolder {};

namespace cuda {
void synchronize(int64_t device = -1);
bool is_available();
size_t device_count();
} // namespace cuda

namespace autograd {

typedef Tensor Variable;
typedef std::vector<Tensor> variable_list, tensor_list;

struct __saved_value : Scalar {
    void operator=(__warplint::anything);
    Tensor toTensor() const;
};

struct AutogradContext {
    std::map<std::string, __saved_value> saved_data;
    variable_list get_saved_variables() const;
    bool needs_input_grad(size_t index) const;
    void save_for_backward(variable_list), mark_non_differentiable(variable_list);
    void mark_dirty(variable_list), set_materialize_grads(bool);
};

template <class _Derived> struct Function {
    template <class _Self = _Derived, class... _Arguments>
    static auto apply(_Arguments &&...arguments)
    {
        return _Self::forward(nullptr, arguments...);
    }
};

void increment_version(const Tensor &tensor);

} // namespace autograd
} // namespace torch
