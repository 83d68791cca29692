// cuBLAS as it was before handles.
#pragma once

#include "cublas_api.h"

typedef cublasStatus_t cublasStatus;

__WARPLINT_HOST_FUNCTIONS(cublasStatus_t, cublasInit, cublasShutdown, cublasGetError, cublasAlloc,
                          cublasFree, cublasSetKernelStream)
