// The bases of function objects that Thrust had until CUDA 13. This is included only in a file that
// fails for want of them.
#pragma once
#pragma clang system_header

namespace thrust {

template <class _In, class _Out> struct unary_function {
    using argument_type = _In;
    using result_type = _Out;
};

template <class _Left, class _Right, class _Out> struct binary_function {
    using first_argument_type = _Left;
    using second_argument_type = _Right;
    using result_type = _Out;
};

} // namespace thrust
