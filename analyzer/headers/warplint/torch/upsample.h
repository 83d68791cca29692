// PyTorch's bicubic interpolation: Keys' cubic convolution, with a parameter of -3/4.
#pragma once
#pragma clang system_header

#include "atomics.h"

namespace at::native {

template <class _Real>
__WARPLINT_DEVICE void get_cubic_upsampling_coefficients(_Real weights[4], _Real t)
{
    _Real u = 1 - t;
    weights[0] = _Real(-0.75) * t * u * u;
    weights[1] = 1 + t * t * (_Real(1.25) * t - _Real(2.25));
    weights[2] = 1 + u * u * (_Real(1.25) * u - _Real(2.25));
    weights[3] = _Real(-0.75) * u * t * t;
}

template <class _Value, class _Real>
__WARPLINT_DEVICE _Real cubic_interp1d(_Value a, _Value b, _Value c, _Value d, _Real t)
{
    _Real weights[4];
    get_cubic_upsampling_coefficients(weights, t);
    return weights[0] * a + weights[1] * b + weights[2] * c + weights[3] * d;
}

} // namespace at::native
