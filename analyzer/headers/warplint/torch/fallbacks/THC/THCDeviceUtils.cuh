// A CPU build of PyTorch lacks this older name.
#include <ATen/ceil_div.h>
#include <ATen/cuda/DeviceUtils.cuh>
