// PyTorch's complex numbers use Thrust's in device code.
#pragma once

#include <cfloat>
#include <climits>

#define __WARPLINT_COMPLEX_NAMESPACE thrust
#include "../../complex.h"
