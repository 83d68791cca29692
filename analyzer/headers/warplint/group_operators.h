// The operators that reductions and scans over a cooperative group take.
#pragma once

#include "../cooperative_groups.h"

#define __WARPLINT_GROUP_OPERATOR(name, result) \
    template <class _Value> struct name { \
        __WARPLINT_DEVICE _Value operator()(_Value a, _Value b) const { return result; } \
    };

namespace cooperative_groups {

__WARPLINT_GROUP_OPERATOR(plus, a + b)
__WARPLINT_GROUP_OPERATOR(less, b < a ? b : a)
__WARPLINT_GROUP_OPERATOR(greater, a < b ? b : a)
__WARPLINT_GROUP_OPERATOR(bit_and, (a & b))
__WARPLINT_GROUP_OPERATOR(bit_or, a | b)
__WARPLINT_GROUP_OPERATOR(bit_xor, a ^ b)

} // namespace cooperative_groups
