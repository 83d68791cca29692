// A CPU build of PyTorch lacks this older name.
#include <ATen/cuda/Atomic.cuh>
