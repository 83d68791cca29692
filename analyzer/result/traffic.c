#include "result/traffic.h"

#include <inttypes.h>

const char *const memory_names[] = {"global", "shared", "constant", "local", "texture", NULL};
const char *const access_kind_names[] = {"load", "store", "atomic", NULL};
static const char *const pattern_names[] = {
    "coalesced", "broadcast", "strided", "misaligned", "scattered", "data-dependent", NULL,
};
const char *const hazard_kind_names[] = {
    "divergent-barrier", "exit-before-barrier",   "out-of-bounds",       "index-overflow",
    "repeated-load",     "barrier-under-data",    "exit-under-data",     "misaligned",
    "shared-race",       "cluster-race",          "cluster-not-started", "cluster-exited",
    "copy-in-flight",    "accumulator-in-flight", "mask-omits-caller",   "mask-names-absent",
    "mask-under-data",   "inactive-source",       "uninitialized",       NULL,
};

static const Codec memory_codec = CODEC_ENUM(Memory, memory_names);
static const Codec access_kind_codec = CODEC_ENUM(AccessKind, access_kind_names);
static const Codec pattern_codec = CODEC_ENUM(Pattern, pattern_names);
static const Codec hazard_kind_codec = CODEC_ENUM(HazardKind, hazard_kind_names);

static const Field pipes_fields[] = {
    FIELD_DOUBLE(Pipes, fp32),    FIELD_DOUBLE(Pipes, fp64),    FIELD_DOUBLE(Pipes, half),
    FIELD_DOUBLE(Pipes, tensor),  FIELD_DOUBLE(Pipes, integer), FIELD_DOUBLE(Pipes, special),
    FIELD_DOUBLE(Pipes, memory),  FIELD_DOUBLE(Pipes, shuffle), FIELD_DOUBLE(Pipes, barrier),
    FIELD_DOUBLE(Pipes, control), FIELD_DOUBLE(Pipes, imad),
};
static const Codec pipes_codec = CODEC_STRUCT(Pipes, pipes_fields);

static const Field memory_work_fields[] = {
    FIELD_DOUBLE(MemoryWork, requests),        FIELD_DOUBLE(MemoryWork, lanes),
    FIELD_DOUBLE(MemoryWork, sectors),         FIELD_DOUBLE(MemoryWork, ideal_sectors),
    FIELD_DOUBLE(MemoryWork, partial_sectors), FIELD_DOUBLE(MemoryWork, lines),
    FIELD_DOUBLE(MemoryWork, wavefronts),      FIELD_DOUBLE(MemoryWork, ideal_wavefronts),
    FIELD_DOUBLE(MemoryWork, serial_lanes),
};
static const Codec memory_work_codec = CODEC_STRUCT(MemoryWork, memory_work_fields);

static const Field tma_fields[] = {
    FIELD_DOUBLE(TmaWork, load_bytes),   FIELD_DOUBLE(TmaWork, load_lines),
    FIELD_DOUBLE(TmaWork, store_bytes),  FIELD_DOUBLE(TmaWork, store_lines),
    FIELD_DOUBLE(TmaWork, shared_bytes),
};
static const Codec tma_codec = CODEC_STRUCT(TmaWork, tma_fields);

static const Field tensor_fields[] = {
    FIELD_ARRAY(TensorWork, dense_flops, double_codec),
    FIELD_DOUBLE(TensorWork, warpgroup_flops),
    FIELD_DOUBLE(TensorWork, operand_wavefronts),
};
static const Codec tensor_codec = CODEC_STRUCT(TensorWork, tensor_fields);

static const Field extent_fields[] = {
    FIELD_DOUBLE(Extent, useful_bytes),
    FIELD_DOUBLE(Extent, sector_bytes),
    FIELD_DOUBLE(Extent, piece_bytes),
};
static const Codec extent_codec = CODEC_STRUCT(Extent, extent_fields);

static const Field footprint_fields[] = {
    FIELD(Footprint, read, extent_codec),
    FIELD(Footprint, written, extent_codec),
    FIELD(Footprint, touched, extent_codec),
};
static const Codec footprint_codec = CODEC_STRUCT(Footprint, footprint_fields);

static const Field chain_fields[] = {
    FIELD_DOUBLE(Chain, global_rounds),     FIELD_DOUBLE(Chain, shared_rounds),
    FIELD_DOUBLE(Chain, arithmetic_depth),  FIELD_DOUBLE(Chain, barriers),
    FIELD_DOUBLE(Chain, instructions),      FIELD_DOUBLE(Chain, global_loads),
    FIELD_DOUBLE(Chain, prefetched_rounds), FIELD_DOUBLE(Chain, prefetch_cover),
    FIELD_DOUBLE(Chain, tensor_rounds),     FIELD_DOUBLE(Chain, loaded_words),
    FIELD_DOUBLE(Chain, fresh_loads),       FIELD_DOUBLE(Chain, stale_rounds),
};
static const Codec chain_codec = CODEC_STRUCT(Chain, chain_fields);

static const Field work_fields[] = {
    FIELD_DOUBLE(Work, blocks),
    FIELD_DOUBLE(Work, warps),
    FIELD_DOUBLE(Work, busy_warps),
    FIELD_DOUBLE(Work, imbalance),
    FIELD_DOUBLE(Work, warp_instructions),
    FIELD_DOUBLE(Work, lane_instructions),
    FIELD_DOUBLE(Work, divergent_instructions),
    FIELD(Work, pipes, pipes_codec),
    FIELD_DOUBLE(Work, flops_fp32),
    FIELD_DOUBLE(Work, flops_fp64),
    FIELD_DOUBLE(Work, flops_half),
    FIELD_DOUBLE(Work, flops_tensor),
    FIELD_DOUBLE(Work, special_operations),
    FIELD(Work, global_load, memory_work_codec),
    FIELD(Work, global_store, memory_work_codec),
    FIELD(Work, global_atomic, memory_work_codec),
    FIELD(Work, texture, memory_work_codec),
    FIELD(Work, local_load, memory_work_codec),
    FIELD(Work, local_store, memory_work_codec),
    FIELD(Work, shared_load, memory_work_codec),
    FIELD(Work, shared_store, memory_work_codec),
    FIELD(Work, shared_atomic, memory_work_codec),
    FIELD(Work, constant, memory_work_codec),
    FIELD(Work, tma, tma_codec),
    FIELD(Work, tensor, tensor_codec),
    FIELD_DOUBLE(Work, copy_wavefronts),
    FIELD_DOUBLE(Work, refetched_sectors),
    FIELD_DOUBLE(Work, spill_requests),
    FIELD_DOUBLE(Work, indexed_constant_words),
    FIELD_DOUBLE(Work, indexed_constant_bytes),
    FIELD_DOUBLE(Work, uncached_load_sectors),
    FIELD_DOUBLE(Work, scattered_load_sectors),
    FIELD_DOUBLE(Work, scattered_store_sectors),
    FIELD_DOUBLE(Work, scattered_span_bytes),
    FIELD_DOUBLE(Work, hottest_atomic_requests),

    FIELD_ARRAY(Work, runs, footprint_codec),
    FIELD(Work, launch, footprint_codec),
    FIELD_DOUBLE(Work, passes),
    FIELD(Work, pass, footprint_codec),
    FIELD_DOUBLE(Work, reuse_distance_bytes),
    FIELD_DOUBLE(Work, local_bytes_per_thread),
    FIELD(Work, chain, chain_codec),
};
static const Codec work_codec = CODEC_STRUCT(Work, work_fields);

#define COUNTER_FIELD(name, ...) FIELD_FIGURE(Counters, name),
static const Field counters_fields[] = {COUNTER_METRICS(COUNTER_FIELD)};
static const Codec counters_codec = CODEC_STRUCT(Counters, counters_fields);

static const Field access_fields[] = {
    FIELD_LOC(Access, at),
    FIELD_TEXT(Access, variable),
    FIELD(Access, memory, memory_codec),
    FIELD(Access, kind, access_kind_codec),
    FIELD_U32(Access, lane_bytes),
    FIELD_DOUBLE(Access, requests),
    FIELD_FIGURE(Access, transactions),
    FIELD_DOUBLE(Access, ideal_transactions),
    FIELD(Access, work, memory_work_codec),
    FIELD(Access, pattern, pattern_codec),
    FIELD_I64(Access, stride_bytes),
    FIELD_U32(Access, conflict_ways),
    FIELD_BOOL(Access, assumed_stride),
    FIELD_BOOL(Access, along_row),
    FIELD_BOOL(Access, proven),
    FIELD_LOC(Access, depends_on),
    FIELD_VEC(Access, example, i64_codec),
};
static const Codec access_codec = CODEC_STRUCT(Access, access_fields);

static const Field branch_fields[] = {
    FIELD_LOC(Branch, at),
    FIELD_DOUBLE(Branch, executions),
    FIELD_DOUBLE(Branch, divergent_executions),
    FIELD_DOUBLE(Branch, mean_active_lanes),
    FIELD_DOUBLE(Branch, wasted_warp_instructions),
    FIELD_BOOL(Branch, bounds_check),
    FIELD_BOOL(Branch, proven),
};
static const Codec branch_codec = CODEC_STRUCT(Branch, branch_fields);

static const Field hazard_fields[] = {
    FIELD(Hazard, kind, hazard_kind_codec),
    FIELD_LOC(Hazard, at),
    FIELD_LOC(Hazard, cause),
    FIELD_TEXT(Hazard, variable),
    FIELD_ARRAY(Hazard, block, u32_codec),
    FIELD_ARRAY(Hazard, thread, u32_codec),
    FIELD_DOUBLE(Hazard, found),
    FIELD_DOUBLE(Hazard, limit),
    FIELD_BOOL(Hazard, proven),
    FIELD_ARRAY(Hazard, cause_thread, u32_codec),
    FIELD_U32(Hazard, iteration),
    FIELD_U32(Hazard, cause_iteration),
    FIELD_U32(Hazard, block_threads),
    FIELD(Hazard, access, access_kind_codec),
    FIELD(Hazard, cause_access, access_kind_codec),
    FIELD_LOC(Hazard, barrier_after),
    FIELD_LOC(Hazard, barrier_before),
    FIELD_BOOL(Hazard, barrier_is_uniform),
    FIELD_BOOL(Hazard, within_warp),
    FIELD_BOOL(Hazard, read_is_discarded),
    FIELD_BOOL(Hazard, address_is_assumed),
    FIELD_BOOL(Hazard, needs_long_loop),
    FIELD_BOOL(Hazard, is_guarded_by_data),
};
static const Codec hazard_codec = CODEC_STRUCT(Hazard, hazard_fields);

static const Field line_work_fields[] = {
    FIELD_LOC(LineWork, at),
    FIELD_DOUBLE(LineWork, warp_instructions),
    FIELD_DOUBLE(LineWork, flops_fp32),
    FIELD_DOUBLE(LineWork, flops_fp64),
    FIELD_DOUBLE(LineWork, double_instructions),
    FIELD_DOUBLE(LineWork, double_special),
    FIELD_BOOL(LineWork, promotes_float),
};
static const Codec line_work_codec = CODEC_STRUCT(LineWork, line_work_fields);

static const Field layout_fields[] = {
    FIELD_REQUIRED_TEXT(SharedLayout, variable), FIELD_REQUIRED_TEXT(SharedLayout, index),
    FIELD_U32(SharedLayout, element_bytes),      FIELD_U32(SharedLayout, added_bytes),
    FIELD_U32(SharedLayout, row_padding),        FIELD_BOOL(SharedLayout, is_swizzle),
    FIELD_DOUBLE(SharedLayout, share_left),
};
static const Codec layout_codec = CODEC_STRUCT(SharedLayout, layout_fields);

static const Field traffic_fields[] = {
    FIELD(Traffic, counters, counters_codec),
    FIELD(Traffic, work, work_codec),
    FIELD(Traffic, work_low, work_codec),
    FIELD(Traffic, work_high, work_codec),
    FIELD_BOOL(Traffic, ranged),
    FIELD_BOOL(Traffic, bounded),
    FIELD_BOOL(Traffic, unmodelled),
    FIELD_BOOL(Traffic, calls_unseen),
    FIELD(Traffic, basis, basis_codec),
    FIELD_VEC(Traffic, accesses, access_codec),
    FIELD_VEC(Traffic, layouts, layout_codec),
    FIELD_VEC(Traffic, branches, branch_codec),
    FIELD_VEC(Traffic, hazards, hazard_codec),
    FIELD_TEXT(Traffic, unchecked),
    FIELD_LOC(Traffic, unchecked_at),
    FIELD_VEC(Traffic, lines, line_work_codec),
    FIELD_VEC(Traffic, caveats, text_codec),
};
const Codec traffic_codec = CODEC_STRUCT(Traffic, traffic_fields);

static const char *stride_text(Arena *arena, const Access *access)
{
    if (access->lane_bytes && access->stride_bytes % access->lane_bytes == 0)
        return arena_printf(arena, "stride %" PRId64, access->stride_bytes / access->lane_bytes);
    return arena_printf(arena, "stride %" PRId64 " B", access->stride_bytes);
}

const char *access_pattern_text(Arena *arena, const Access *access)
{
    if (access->pattern == PATTERN_DATA_DEPENDENT)
        return "depends on data";
    if (access->pattern == PATTERN_BROADCAST)
        return "broadcast";
    if (access->memory == MEMORY_SHARED && access->conflict_ways > 1)
        return arena_printf(arena, "%u-way conflict", access->conflict_ways);
    if (access->memory == MEMORY_SHARED)
        return "no conflict";
    if (access->memory == MEMORY_CONSTANT)
        return arena_printf(arena, "%u addresses in turn", access->conflict_ways);
    if (access->pattern == PATTERN_STRIDED)
        return stride_text(arena, access);
    return pattern_names[access->pattern];
}
