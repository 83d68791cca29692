// The modes of PyTorch's grid_sample. They are apart, since code that takes only these has helpers
// of its own.
#pragma once
#pragma clang system_header

#include "stand_in.h"

namespace at::native::detail {
enum class GridSamplerInterpolation { Bilinear, Nearest, Bicubic };
enum class GridSamplerPadding { Zeros, Border, Reflection };
} // namespace at::native::detail
