// A group's asynchronous copy from global to shared memory.
#pragma once

#include "../cooperative_groups.h"
#include "../cuda_pipeline_primitives.h"

namespace __warplint {

// A size may promise an alignment (cuda::aligned_size_t); otherwise the element's is used.
template <class _Element, class _Size, size_t = _Size::align> constexpr size_t copy_alignment(int)
{
    return _Size::align;
}
template <class _Element, class _Size> constexpr size_t copy_alignment(long)
{
    return __alignof__(_Element);
}

} // namespace __warplint

namespace cooperative_groups {

template <class _Group, class _Element, class _Size>
__WARPLINT_DEVICE void memcpy_async(const _Group &group, _Element *to, const _Element *from,
                                    const _Size &bytes)
{
    constexpr size_t alignment = __warplint::copy_alignment<_Element, _Size>(0);
    constexpr unsigned step = alignment < 16 ? alignment : 16;
    for (unsigned at = group.thread_rank() * step; at < (size_t)bytes; at += group.size() * step) {
        if (step >= 4)
            __pipeline_memcpy_async((char *)to + at, (const char *)from + at, step);
        else
            __builtin_memcpy(__builtin_assume_aligned((char *)to + at, step),
                             __builtin_assume_aligned((const char *)from + at, step), step);
    }
    __pipeline_commit();
}

template <class _Group, class _Element>
__WARPLINT_DEVICE void memcpy_async(const _Group &group, _Element *to, size_t to_count,
                                    const _Element *from, size_t from_count)
{
    memcpy_async(group, to, from, min(to_count, from_count) * sizeof(_Element));
}

template <unsigned _Pending, class _Group> __WARPLINT_DEVICE void wait_prior(const _Group &group)
{
    __pipeline_wait_prior(_Pending);
    group.sync();
}

template <class _Group> __WARPLINT_DEVICE void wait(const _Group &group) { wait_prior<0>(group); }

} // namespace cooperative_groups
