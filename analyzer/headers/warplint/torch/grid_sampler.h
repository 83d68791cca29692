// What PyTorch's grid_sample shares with extensions: from a coordinate in [-1, 1] to a pixel.
#pragma once
#pragma clang system_header

#include "atomics.h"
#include "grid_modes.h"

namespace __warplint {

// A coordinate, and its derivative by the one that the caller gave.
template <class _Real> struct Pixel {
    using Padding = at::native::detail::GridSamplerPadding;
    _Real at, slope = 1;

    __WARPLINT_DEVICE Pixel scaled(int size, bool corners) const
    {
        _Real half_span = _Real(size - corners) / 2;
        return {at * half_span + _Real(size - 1) / 2, slope * half_span};
    }
    __WARPLINT_DEVICE Pixel clamped(int size) const
    {
        return at <= 0 ? Pixel{0, 0} : at >= size - 1 ? Pixel{_Real(size - 1), 0} : *this;
    }
    // The mirrors stand at half of each bound.
    __WARPLINT_DEVICE Pixel mirrored(int twice_first, int twice_last) const
    {
        if (twice_first == twice_last)
            return {0, 0};
        _Real first = _Real(twice_first) / 2, span = _Real(twice_last - twice_first) / 2;
        _Real distance = ::fabs(at - first), rest = ::fmod(distance, span);
        bool backwards = (int)(distance / span) & 1;
        return {first + (backwards ? _Real(span - rest) : rest),
                backwards != (at < first) ? _Real(-slope) : slope};
    }
    __WARPLINT_DEVICE Pixel made_finite() const
    {
        return {::fabs((double)at) < INT_MAX ? at : _Real(-100), slope};
    }
    __WARPLINT_DEVICE Pixel padded(int size, Padding padding, bool corners) const
    {
        Pixel pixel =
            padding == Padding::Reflection ? mirrored(corners - 1, 2 * size - 1 - corners) : *this;
        return (padding == Padding::Zeros ? pixel : pixel.clamped(size)).made_finite();
    }
    __WARPLINT_DEVICE _Real with_slope(_Real *to) const { return *to = slope, at; }
};

} // namespace __warplint

namespace at::native {

using detail::GridSamplerInterpolation, detail::GridSamplerPadding;

#define __WARPLINT_PIXEL_STEP(name, steps, ...) \
    template <class _Real> __WARPLINT_DEVICE _Real name(_Real at, __VA_ARGS__) \
    { \
        return __warplint::Pixel<_Real>{at}.steps.at; \
    } \
    template <class _Real> \
    __WARPLINT_DEVICE _Real name##_set_grad(_Real at, __VA_ARGS__, _Real *slope) \
    { \
        return __warplint::Pixel<_Real>{at}.steps.with_slope(slope); \
    }

__WARPLINT_PIXEL_STEP(grid_sampler_unnormalize, scaled(size, corners), int size, bool corners)
__WARPLINT_PIXEL_STEP(clip_coordinates, clamped(size), int size)
__WARPLINT_PIXEL_STEP(reflect_coordinates, mirrored(first, last), int first, int last)
__WARPLINT_PIXEL_STEP(compute_coordinates, padded(size, padding, corners), int size,
                      GridSamplerPadding padding, bool corners)
__WARPLINT_PIXEL_STEP(grid_sampler_compute_source_index,
                      scaled(size, corners).padded(size, padding, corners), int size,
                      GridSamplerPadding padding, bool corners)

template <class _Real> __WARPLINT_DEVICE _Real safe_downgrade_to_int_range(_Real at)
{
    return __warplint::Pixel<_Real>{at}.made_finite().at;
}

__WARPLINT_DEVICE bool within_bounds_2d(int y, int x, int height, int width)
{
    return 0 <= y && y < height && 0 <= x && x < width;
}

__WARPLINT_DEVICE bool within_bounds_3d(int z, int y, int x, int depth, int height, int width)
{
    return 0 <= z && z < depth && within_bounds_2d(y, x, height, width);
}

template <class _Real, class _Index>
__WARPLINT_DEVICE void safe_add_2d(_Real *to, int y, int x, int y_step, int x_step, int height,
                                   int width, _Real value, _Index plane, _Index)
{
    if (within_bounds_2d(y, x, height, width))
        gpuAtomicAdd(to + (plane + y * y_step + x * x_step), value);
}

template <class _Real, class _Index>
__WARPLINT_DEVICE void safe_add_3d(_Real *to, int z, int y, int x, int z_step, int y_step,
                                   int x_step, int depth, int height, int width, _Real value,
                                   _Index volume, _Index count)
{
    if (0 <= z && z < depth)
        safe_add_2d(to, y, x, y_step, x_step, height, width, value, _Index(volume + z * z_step),
                    count);
}

template <class _Real>
__WARPLINT_DEVICE _Real get_value_bounded(const _Real *from, _Real x, _Real y, int width,
                                          int height, int x_step, int y_step,
                                          GridSamplerPadding padding, bool corners)
{
    int column = compute_coordinates(x, width, padding, corners);
    int row = compute_coordinates(y, height, padding, corners);
    return within_bounds_2d(row, column, height, width) ? from[row * y_step + column * x_step]
                                                        : _Real(0);
}

template <class _Real, class _Index>
__WARPLINT_DEVICE void
add_value_bounded(_Real *to, _Real x, _Real y, int width, int height, int x_step, int y_step,
                  _Real value, GridSamplerPadding padding, bool corners, _Index plane, _Index count)
{
    safe_add_2d(to, (int)compute_coordinates(y, height, padding, corners),
                (int)compute_coordinates(x, width, padding, corners), y_step, x_step, height, width,
                value, plane, count);
}

// How fast each weight of get_cubic_upsampling_coefficients falls as t grows.
template <class _Real> __WARPLINT_DEVICE void get_cubic_coefficients_grad(_Real slopes[4], _Real t)
{
    _Real u = 1 - t;
    slopes[0] = _Real(0.75) * u * (3 * u - 2);
    slopes[1] = t * (_Real(4.5) - _Real(3.75) * t);
    slopes[2] = u * (_Real(3.75) * u - _Real(4.5));
    slopes[3] = _Real(0.75) * t * (2 - 3 * t);
}

} // namespace at::native
