/* Finds cuda_occupancy.h, and keeps our warnings out of it. */
#pragma GCC system_header

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#define TOOLKIT_FOUND
#elif __has_include("/usr/local/cuda/include/cuda_occupancy.h")
#include "/usr/local/cuda/include/cuda_occupancy.h"
#define TOOLKIT_FOUND
#endif
