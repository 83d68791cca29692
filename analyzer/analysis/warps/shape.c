#include "analysis/warps/shape.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

enum {
    LANES_PER_LOCAL_SECTOR = SECTOR_BYTES / WORD_BYTES,
    STEPS_PER_WARP = 4,
};

/* Keeps sums of offsets from overflowing when an address is garbage. */
static const uint64_t OFFSET_MASK = (UINT64_C(1) << 48) - 1;

static unsigned divide_up(unsigned a, unsigned b)
{
    return (a + b - 1) / b;
}

static bool is_active(const WarpRequest *request, unsigned lane)
{
    return request->active >> lane & 1;
}

static void sort_offsets(WarpShape *shape)
{
    const WarpRequest *request = &shape->request;
    int64_t sorted[WARP_LANES];
    unsigned count = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        if (!is_active(request, lane))
            continue;
        unsigned at = count++;
        for (; at > 0 && sorted[at - 1] > request->offset[lane]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = request->offset[lane];
    }
    for (unsigned i = 0, same = 0; i < count; i++) {
        int64_t gap = i == 0 ? request->bytes : sorted[i] - sorted[i - 1];
        same = gap == 0 ? same + 1 : 1;
        if (same > shape->serial_lanes)
            shape->serial_lanes = same;
        if (gap > 0)
            shape->distinct[shape->distinct_count++] = sorted[i];
        shape->useful_bytes += gap < request->bytes ? (unsigned)gap : request->bytes;
    }
}

static WarpShape *intern_warp(LanePool *pool, Index *known, const WarpRequest *request)
{
    void **slot = index_slot(pool->persistent, known, XXH3_64bits(request, sizeof *request));
    WarpShape *shape = *slot;
    if (shape && memcmp(&shape->request, request, sizeof *request) == 0)
        return shape;
    *slot = shape = ARENA_NEW(pool->persistent, WarpShape);
    shape->request = *request;
    sort_offsets(shape);
    pool->steps += 16 * (uint64_t)STEPS_PER_WARP;
    return shape;
}

static PlacedWarp place_warp(LanePool *pool, Index *known, WarpRequest request,
                             const int64_t *offsets, int64_t lowest)
{
    int64_t start = INT64_MAX;
    for (uint32_t left = request.active; left; left &= left - 1) {
        int lane = __builtin_ctz(left);
        request.offset[lane] =
            (int64_t)((uint64_t)wrapping_sum(offsets[lane], lowest, -1) & OFFSET_MASK);
        start = request.offset[lane] < start ? request.offset[lane] : start;
    }
    for (uint32_t left = request.active; left; left &= left - 1)
        request.offset[__builtin_ctz(left)] -= start;
    return (PlacedWarp){intern_warp(pool, known, &request), start, 1};
}

static void add_warp(Shape *shape, PlacedWarp warp)
{
    const WarpShape *added = warp.shape;
    int64_t end = warp.start + added->distinct[added->distinct_count - 1] + added->request.bytes;
    if (end > shape->span_bytes)
        shape->span_bytes = end;
    for (unsigned i = 0; i < shape->count && warp.alike; i++) {
        PlacedWarp *earlier = &shape->warps[i];
        if (earlier->shape == warp.shape && (warp.start - earlier->start) % LINE_BYTES == 0) {
            earlier->alike++;
            warp.alike = 0;
        }
    }
    shape->warps[shape->count++] = warp;
}

const Shape *shape_of(LanePool *pool, Index *known, const Lanes *lanes, const Mask *mask,
                      Memory memory, AccessKind kind, uint32_t bytes)
{
    MemoKey key = MEMO_KEY(MEMO_SHAPE, lanes->id, mask->id, memory, kind, bytes);
    Memo memo;
    if (memo_get(pool, &key, &memo))
        return memo.object;
    Shape *shape =
        arena_alloc(pool->persistent, 1, sizeof *shape + (mask->warps * sizeof(PlacedWarp)));
    shape->lowest = lanes_range(pool, lanes, mask).low;
    for (size_t warp = 0; warp < pool->warps; warp++) {
        WarpRequest request = {
            {0}, mask->words[warp], (uint16_t)bytes, (uint8_t)memory, (uint8_t)kind};
        if (request.active)
            add_warp(shape, place_warp(pool, known, request, &lanes->at[warp * WARP_LANES],
                                       shape->lowest));
    }
    pool->steps += (uint64_t)STEPS_PER_WARP * shape->count;
    memo_put(pool, &key, (Memo){shape, 0, 0});
    return shape;
}

/* The distinct units of `unit` bytes that the request touches, and how many it covers wholly. */
static unsigned count_units(const WarpShape *shape, int64_t start, int64_t unit, unsigned *whole)
{
    unsigned touched = 0;
    int64_t last_unit = -1;
    *whole = 0;
    for (unsigned i = 0; i < shape->distinct_count;) {
        int64_t from = start + shape->distinct[i];
        int64_t to = from;
        for (; i < shape->distinct_count && start + shape->distinct[i] <= to; i++)
            to = start + shape->distinct[i] + shape->request.bytes;
        touched += (unsigned)(((to - 1) / unit) - (from / unit) + (from / unit != last_unit));
        last_unit = (to - 1) / unit;
        if (to / unit > (from + unit - 1) / unit)
            *whole += (unsigned)((to / unit) - ((from + unit - 1) / unit));
    }
    return touched;
}

/* The most distinct words that these lanes want from one bank. Wide accesses are aligned, so their
 * first words tell. */
static unsigned conflict_degree(const WarpRequest *request, int64_t start, unsigned first,
                                unsigned count)
{
    int64_t words[SHARED_BANKS][WARP_LANES];
    uint8_t in_bank[SHARED_BANKS] = {0};
    unsigned degree = 0;
    for (unsigned lane = first; lane < first + count; lane++) {
        if (!is_active(request, lane))
            continue;
        int64_t word = (start + request->offset[lane]) / WORD_BYTES;
        int64_t bank = word % SHARED_BANKS;
        unsigned at = 0;
        while (at < in_bank[bank] && words[bank][at] != word)
            at++;
        words[bank][at] = word;
        if (at == in_bank[bank])
            in_bank[bank]++;
        degree = in_bank[bank] > degree ? in_bank[bank] : degree;
    }
    return degree;
}

static bool shares_with_partner(const WarpRequest *request, unsigned distance)
{
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        if (is_active(request, lane) && is_active(request, lane ^ distance) &&
            request->offset[lane] != request->offset[lane ^ distance])
            return false;
    return true;
}

/* 64-bit accesses are served by halves of the warp and 128-bit ones by quarters. Two such groups
 * go together if the load's lanes share addresses in pairs, unless that makes a conflict. */
static void count_wavefronts(WarpShape *shape, int64_t start)
{
    const WarpRequest *request = &shape->request;
    unsigned group = WARP_LANES;
    while (group > 1 && group * request->bytes > LINE_BYTES) /* a box's row can have any length */
        group /= 2;
    bool pairs = group < WARP_LANES && request->kind == ACCESS_LOAD &&
                 request->memory == MEMORY_SHARED &&
                 (shares_with_partner(request, 1) || shares_with_partner(request, 2));
    unsigned wavefronts = 0;
    unsigned ideal = 0;
    for (unsigned first = 0; first < WARP_LANES; first += group) {
        unsigned degree = conflict_degree(request, start, first, group);
        if (pairs && first % (2 * group) == 0 &&
            conflict_degree(request, start, first, 2 * group) == 1) {
            degree = 1;
            first += group;
        }
        wavefronts += degree;
        ideal += degree > 0;
        if (degree > shape->conflict_ways)
            shape->conflict_ways = (uint16_t)degree;
    }
    shape->wavefronts[start] = (uint16_t)wavefronts;
    shape->ideal_wavefronts = (uint16_t)ideal;
}

/* Each word of a thread's stack lies beside the same word of the other lanes. The cost does not
 * depend on where the request starts, so it is kept under start 0. */
static void find_local_units(WarpShape *shape)
{
    const WarpRequest *request = &shape->request;
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        bool new_line = is_active(request, lane);
        bool new_sector = new_line;
        for (unsigned other = 0; other < lane && new_sector; other++) {
            if (!is_active(request, other) ||
                request->offset[other] / WORD_BYTES != request->offset[lane] / WORD_BYTES)
                continue;
            new_line = false;
            new_sector = other / LANES_PER_LOCAL_SECTOR != lane / LANES_PER_LOCAL_SECTOR;
        }
        shape->lines[0] += new_line;
        shape->sectors[0] += new_sector;
    }
}

static void count_local(WarpShape *shape, MemoryWork *cost)
{
    if (!shape->sectors[0])
        find_local_units(shape);
    unsigned words = divide_up(shape->request.bytes, WORD_BYTES);
    cost->sectors = words * shape->sectors[0];
    cost->lines = cost->wavefronts = words * shape->lines[0];
    cost->ideal_wavefronts = words;
    cost->ideal_sectors = words * divide_up((unsigned)cost->lanes, LANES_PER_LOCAL_SECTOR);
}

static void count_global(WarpShape *shape, int64_t start, MemoryWork *cost)
{
    int64_t in_sector = start % SECTOR_BYTES;
    unsigned whole;
    if (!shape->lines[start])
        shape->lines[start] = (uint8_t)count_units(shape, start, LINE_BYTES, &whole);
    if (!shape->sectors[in_sector]) {
        shape->sectors[in_sector] = (uint8_t)count_units(shape, in_sector, SECTOR_BYTES, &whole);
        shape->partial_sectors[in_sector] = (uint8_t)(shape->sectors[in_sector] - whole);
    }
    cost->lines = shape->lines[start];
    cost->wavefronts = fmax(cost->wavefronts, divide_up(shape->lines[start], TAGS_PER_CYCLE));
    cost->sectors = shape->sectors[in_sector];
    cost->partial_sectors = shape->partial_sectors[in_sector];
    cost->ideal_sectors = divide_up(shape->useful_bytes, SECTOR_BYTES);
}

MemoryWork shape_warp_cost(WarpShape *shape, int64_t start)
{
    const WarpRequest *request = &shape->request;
    MemoryWork cost = {.requests = 1, .lanes = __builtin_popcount(request->active)};
    start &= LINE_BYTES - 1;
    if (request->kind == ACCESS_ATOMIC)
        cost.serial_lanes = shape->serial_lanes;
    if (request->memory == MEMORY_LOCAL) {
        count_local(shape, &cost);
    } else if (request->memory == MEMORY_CONSTANT) {
        cost.wavefronts = shape->conflict_ways = (uint16_t)shape->distinct_count;
        cost.ideal_wavefronts = 1;
    } else {
        if (!shape->wavefronts[start % WORD_BYTES])
            count_wavefronts(shape, start % WORD_BYTES);
        cost.wavefronts = shape->wavefronts[start % WORD_BYTES];
        cost.ideal_wavefronts = shape->ideal_wavefronts;
        if (request->memory != MEMORY_SHARED)
            count_global(shape, start, &cost);
    }
    return cost;
}

MemoryWork shape_cost(const Shape *shape, int64_t start)
{
    MemoryWork sum = {0};
    for (unsigned i = 0; i < shape->count; i++) {
        const PlacedWarp *warp = &shape->warps[i];
        if (warp->alike) {
            MemoryWork cost = shape_warp_cost(warp->shape, wrapping_sum(start, warp->start, 1));
            memory_work_add(&sum, &cost, warp->alike);
        }
    }
    return sum;
}

/* Where each warp takes one transaction, or one for each lane. */
static MemoryWork extreme_cost(const Shape *shape, bool most)
{
    const WarpRequest *request = &shape->warps[0].shape->request;
    MemoryWork cost = shape_cost(shape, 0);
    double each = most ? cost.lanes : cost.requests;
    if (request->memory == MEMORY_LOCAL)
        each = most ? each * divide_up(request->bytes, WORD_BYTES) : cost.ideal_sectors;
    cost.wavefronts = each;
    if (cost.sectors > 0)
        cost.sectors = cost.partial_sectors = cost.lines = each;
    if (cost.serial_lanes > 0)
        cost.serial_lanes = most ? cost.lanes : cost.requests;
    if (!most) {
        cost.ideal_sectors = cost.sectors;
        cost.ideal_wavefronts = cost.wavefronts;
    }
    return cost;
}

MemoryWork shape_least_cost(const Shape *shape)
{
    return extreme_cost(shape, false);
}

MemoryWork shape_most_cost(const Shape *shape)
{
    return extreme_cost(shape, true);
}

void memory_work_add(MemoryWork *sum, const MemoryWork *more, double times)
{
    sum->requests += times * more->requests;
    sum->lanes += times * more->lanes;
    sum->sectors += times * more->sectors;
    sum->ideal_sectors += times * more->ideal_sectors;
    sum->partial_sectors += times * more->partial_sectors;
    sum->lines += times * more->lines;
    sum->wavefronts += times * more->wavefronts;
    sum->ideal_wavefronts += times * more->ideal_wavefronts;
    sum->serial_lanes += times * more->serial_lanes;
}
