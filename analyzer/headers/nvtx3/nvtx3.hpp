// NVTX's C++ ranges, which accept any description and do nothing.
#pragma once

#include "nvToolsExt.h"

#define NVTX3_FUNC_RANGE() (void)0
#define NVTX3_FUNC_RANGE_IN(domain) (void)0

namespace nvtx3 {

struct domain {
    struct global {};
};

struct __anything {
    template <class... _Arguments> __anything(const _Arguments &...) {}
};

using event_attributes = __anything;
using message = __anything;
using color = __anything;
using rgb = __anything;
using argb = __anything;
using category = __anything;
using payload = __anything;
using scoped_range = __anything;
using unique_range = __anything;
template <class _Domain = domain::global> using scoped_range_in = __anything;
template <class _Domain = domain::global> using unique_range_in = __anything;
template <class _Domain = domain::global> using registered_string_in = __anything;

__WARPLINT_HOST_FUNCTIONS(void, mark)

} // namespace nvtx3
