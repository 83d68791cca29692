// Pointer types for the driver functions that programs look up at run time.
#pragma once

#include "cuda.h"

typedef decltype(&cuGetProcAddress) PFN_cuGetProcAddress, PFN_cuGetProcAddress_v12000;
typedef decltype(&cuTensorMapEncodeTiled) PFN_cuTensorMapEncodeTiled,
    PFN_cuTensorMapEncodeTiled_v12000;
typedef decltype(&cuTensorMapEncodeIm2col) PFN_cuTensorMapEncodeIm2col,
    PFN_cuTensorMapEncodeIm2col_v12000;
