// Cooperative groups: blocks, tiles, coalesced threads, clusters and the grid.
#pragma once
#define _COOPERATIVE_GROUPS_H_

#include "warplint/groups_of_blocks.h"
#include "warplint/groups_of_lanes.h"

namespace cooperative_groups {

template <class _Group> __WARPLINT_DEVICE void sync(const _Group &group) { group.sync(); }
template <class _Group>
__WARPLINT_DEVICE auto thread_rank(const _Group &group) -> decltype(group.thread_rank())
{
    return group.thread_rank();
}
template <class _Group>
__WARPLINT_DEVICE auto group_size(const _Group &group) -> decltype(group.num_threads())
{
    return group.num_threads();
}

template <class _Group, class _Function, class... _Arguments>
__WARPLINT_DEVICE void invoke_one(const _Group &group, _Function &&function,
                                  _Arguments &&...arguments)
{
    if (group.thread_rank() == 0)
        function(std::forward<_Arguments>(arguments)...);
}

template <class _Group, class _Function, class... _Arguments>
__WARPLINT_DEVICE auto invoke_one_broadcast(const _Group &group, _Function &&function,
                                            _Arguments &&...arguments) ->
    typename std::decay<decltype(function(arguments...))>::type
{
    typename std::decay<decltype(function(arguments...))>::type result{};
    if (group.thread_rank() == 0)
        result = function(std::forward<_Arguments>(arguments)...);
    return group.shfl(result, 0);
}

} // namespace cooperative_groups
