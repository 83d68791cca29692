// PyTorch's macros for checks and qualifiers, and the tools that the rest of the stand-in uses.
#pragma once

#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 9
#define TORCH_VERSION_PATCH 0
#define AT_PARALLEL_OPENMP 1

// Expands to macro(name, shared...) for each of up to 40 names. `shared` is in parentheses.
#define __WARPLINT_EACH(macro, shared, ...) \
    __WARPLINT_RESCAN_40(__WARPLINT_EACH_NEXT(macro, shared, __VA_ARGS__))
#define __WARPLINT_EACH_NEXT(macro, shared, name, ...) \
    macro(name, __WARPLINT_RESCAN shared) \
        __VA_OPT__(__WARPLINT_EACH_AGAIN __WARPLINT_PARENTHESES(macro, shared, __VA_ARGS__))
#define __WARPLINT_EACH_AGAIN() __WARPLINT_EACH_NEXT
#define __WARPLINT_PARENTHESES ()
#define __WARPLINT_RESCAN(...) __VA_ARGS__
#define __WARPLINT_RESCAN_1(...) __VA_ARGS__
#define __WARPLINT_RESCAN_4(...) \
    __WARPLINT_RESCAN_1(__WARPLINT_RESCAN_1(__WARPLINT_RESCAN_1(__VA_ARGS__)))
#define __WARPLINT_RESCAN_13(...) \
    __WARPLINT_RESCAN_4(__WARPLINT_RESCAN_4(__WARPLINT_RESCAN_4(__VA_ARGS__)))
#define __WARPLINT_RESCAN_40(...) \
    __WARPLINT_RESCAN_13(__WARPLINT_RESCAN_13(__WARPLINT_RESCAN_13(__VA_ARGS__)))

#define __WARPLINT_REQUIRE(condition, ...) \
    if (!(condition)) { \
        throw c10::Error(); \
    }

#define TORCH_CHECK __WARPLINT_REQUIRE
#define TORCH_CHECK_VALUE __WARPLINT_REQUIRE
#define TORCH_CHECK_TYPE __WARPLINT_REQUIRE
#define TORCH_CHECK_INDEX __WARPLINT_REQUIRE
#define TORCH_CHECK_ARG __WARPLINT_REQUIRE
#define TORCH_CHECK_NOT_IMPLEMENTED __WARPLINT_REQUIRE
#define TORCH_INTERNAL_ASSERT __WARPLINT_REQUIRE
#define STD_TORCH_CHECK __WARPLINT_REQUIRE
#define AT_ASSERT __WARPLINT_REQUIRE
#define AT_ASSERTM __WARPLINT_REQUIRE
#define AT_CHECK __WARPLINT_REQUIRE
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY(...) (void)0
#define AT_ERROR(...) \
    do { \
        throw c10::Error(); \
    } while (false)
#define C10_THROW_ERROR(...) throw c10::Error()
#define TORCH_WARN(...) (void)0;
#define TORCH_WARN_ONCE(...) (void)0;
#define C10_LOG_API_USAGE_ONCE(...) (void)0;
#define RECORD_FUNCTION(...) (void)0;

// A message may be streamed to these.
#define __WARPLINT_COMPARE(condition) \
    if (!(condition)) \
    __warplint::failed_check()
#define CHECK(condition) __WARPLINT_COMPARE(condition)
#define DCHECK(condition) (void)0, std::cerr
#define LOG(severity) std::cerr
#define VLOG(level) std::cerr
#define LOG_IF(severity, condition) std::cerr
#define TORCH_CHECK_EQ(a, b) __WARPLINT_COMPARE((a) == (b))
#define TORCH_CHECK_NE(a, b) __WARPLINT_COMPARE((a) != (b))
#define TORCH_CHECK_LT(a, b) __WARPLINT_COMPARE((a) < (b))
#define TORCH_CHECK_LE(a, b) __WARPLINT_COMPARE((a) <= (b))
#define TORCH_CHECK_GT(a, b) __WARPLINT_COMPARE((a) > (b))
#define TORCH_CHECK_GE(a, b) __WARPLINT_COMPARE((a) >= (b))

#define C10_CUDA_CHECK(...) (void)(__VA_ARGS__)
#define C10_CUDA_CHECK_WARN C10_CUDA_CHECK
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define AT_CUDA_DRIVER_CHECK C10_CUDA_CHECK
#define TORCH_CUDABLAS_CHECK C10_CUDA_CHECK
#define THCudaCheck C10_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() (void)0
#define CUDA_KERNEL_ASSERT(condition) \
    if (__builtin_expect(!(condition), 0)) { \
        __assert_fail(#condition, __FILE__, __LINE__, __func__); \
    }
#define CUDA_KERNEL_ASSERT_MSG(condition, message) CUDA_KERNEL_ASSERT(condition)

#define TORCH_API
#define C10_API
#define C10_EXPORT
#define C10_UNUSED __attribute__((unused))
#define C10_UNUSED_DISPATCH_CUDA_WORKAROUND C10_UNUSED
#define C10_RESTRICT __restrict__
#define C10_NOINLINE __attribute__((noinline))
#define C10_ALWAYS_INLINE __attribute__((always_inline)) inline
#define C10_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), 1)
#define C10_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), 0)
#define C10_HOST __host__
#define C10_DEVICE __device__
#define C10_HOST_DEVICE __host__ __device__
#define C10_WARP_SIZE 32
#define LEGACY_CONTIGUOUS_MEMORY_FORMAT c10::MemoryFormat::Contiguous
#define C10_LAUNCH_BOUNDS_0 __launch_bounds__(256, 4)
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__((threads))
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__((threads), (blocks))
#define C10_MAX_THREADS_PER_BLOCK(threads) (threads)
constexpr unsigned CUDA_MAX_THREADS_PER_BLOCK = 1024;
#define C10_CONCATENATE(a, b) __WARPLINT_CONCATENATE(a, b)
#define __WARPLINT_CONCATENATE(a, b) a##b

namespace __warplint {

// Made from any value or braced list.
struct anything {
    template <class... _Values> anything(const _Values &...) {}
    template <class _Value> anything(std::initializer_list<_Value>) {}
};

[[noreturn]] std::ostream &failed_check();

} // namespace __warplint

#define __WARPLINT_ANY_ARGUMENTS \
    __warplint::anything = {}, __warplint::anything = {}, __warplint::anything = {}, \
    __warplint::anything = {}, __warplint::anything = {}, __warplint::anything = {}

namespace __warplint {

// Recovery puts this for a host function that is not here.
struct any_value {
    template <class _Value> operator _Value() const;
};
any_value any_helper(__WARPLINT_ANY_ARGUMENTS);

} // namespace __warplint

// Functions that take any arguments after those in `first`, which is in parentheses.
#define __WARPLINT_FUNCTIONS(result, first, ...) \
    __WARPLINT_EACH(__WARPLINT_FUNCTION, (result, first), __VA_ARGS__)
#define __WARPLINT_FUNCTION(name, ...) __WARPLINT_DECLARE(name, , __VA_ARGS__)
#define __WARPLINT_METHODS(result, first, ...) \
    __WARPLINT_EACH(__WARPLINT_METHOD, (result, first), __VA_ARGS__)
#define __WARPLINT_METHOD(name, ...) __WARPLINT_DECLARE(name, const, __VA_ARGS__)
#define __WARPLINT_DECLARE(name, qualifier, result, first) \
    result name(__WARPLINT_LEADING first __WARPLINT_ANY_ARGUMENTS) qualifier;
#define __WARPLINT_LEADING(...) __VA_ARGS__ __VA_OPT__(, )
