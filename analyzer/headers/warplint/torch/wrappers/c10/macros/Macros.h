// With NDEBUG, PyTorch declares __assert_fail again, and under clang for the host alone.
#pragma clang force_cuda_host_device begin
#include_next <c10/macros/Macros.h>
#pragma clang force_cuda_host_device end
