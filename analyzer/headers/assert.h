// The system's <assert.h>, made callable from kernels. Like it, this file may be included again.
//
// A device overload of __assert_fail would not do, because libcu++ declares that function for both
// execution spaces, as nvcc does.
#pragma clang force_cuda_host_device begin
#include_next <assert.h>
#pragma clang force_cuda_host_device end

#if !defined(__WARPLINT_ASSERT_FAIL) && defined(__GLIBC__) && defined(__CUDA_ARCH__)
#define __WARPLINT_ASSERT_FAIL
extern "C" __WARPLINT_BOTH __attribute__((noreturn)) void
__assert_fail(const char *message, const char *file, unsigned line, const char *function) noexcept
{
    __assertfail(message, file, line, function, sizeof(char));
}
#endif
