// The newer home of c10/macros/Macros.h, wrapped for the same reason.
#pragma clang force_cuda_host_device begin
#include_next <torch/headeronly/macros/Macros.h>
#pragma clang force_cuda_host_device end
