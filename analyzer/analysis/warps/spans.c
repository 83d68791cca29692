#include "analysis/warps/spans.h"

#include <math.h>

/* An estimate rests on at least so many copies, which cover at least so many bytes. */
enum { LEAST_COPIES = 4, LEAST_COVERED_BYTES = 256, LONGEST_LIST = 16384 };

static inline void append(Spans *spans, Span span)
{
    if (spans->count > 0 && span.start <= VEC_LAST(spans)->end) {
        if (span.end > VEC_LAST(spans)->end)
            VEC_LAST(spans)->end = span.end;
    } else {
        spans->items[spans->count++] = span;
    }
}

void spans_add(SpanShop *shop, Spans *spans, const Spans *more, int64_t shift)
{
    size_t needed = spans->count + more->count;
    Spans sum = shop->spare;
    if (sum.capacity < needed)
        sum = (Spans){ARENA_ARRAY(shop->arena, Span, 2 * needed), 0, 2 * needed};
    sum.count = 0;
    size_t own = 0;
    for (size_t i = 0; i < more->count; i++) {
        Span moved = {more->items[i].start + shift, more->items[i].end + shift};
        while (own < spans->count && spans->items[own].start <= moved.start)
            append(&sum, spans->items[own++]);
        append(&sum, moved);
    }
    while (own < spans->count)
        append(&sum, spans->items[own++]);
    shop->spare = *spans;
    *spans = sum;
    shop->steps_left -= (int64_t)needed;
}

Spans spans_of_shape(SpanShop *shop, const Shape *shape)
{
    Spans spans = {0};
    for (unsigned i = 0; i < shape->count; i++) {
        const WarpShape *warp = shape->warps[i].shape;
        Span items[WARP_LANES];
        Spans lanes = {items, 0, WARP_LANES};
        for (unsigned k = 0; k < warp->distinct_count; k++)
            append(&lanes, (Span){warp->distinct[k], warp->distinct[k] + warp->request.bytes});
        spans_add(shop, &spans, &lanes, shape->warps[i].start);
    }
    return spans;
}

static double measure_in_units(const Spans *spans, int64_t unit)
{
    int64_t bytes = 0;
    int64_t covered = INT64_MIN;
    for (size_t i = 0; i < spans->count; i++) {
        int64_t start = spans->items[i].start & -unit;
        int64_t end = (spans->items[i].end + unit - 1) & -unit;
        bytes += end - (start > covered ? start : covered);
        covered = end;
    }
    return (double)bytes;
}

Extent spans_measure(const Spans *spans)
{
    return (Extent){measure_in_units(spans, 1), measure_in_units(spans, SECTOR_BYTES),
                    measure_in_units(spans, PIECE_BYTES)};
}

Patch spans_blur(const Spans *spans)
{
    if (spans->count == 0)
        return (Patch){0};
    return (Patch){spans_measure(spans), {spans->items[0].start, VEC_LAST(spans)->end}};
}

static Extent measure_hull(Span hull)
{
    return spans_measure(&(Spans){&hull, 1, 1});
}

/* Doubles the copies until there are enough, or too many ranges; then the growth of the last
 * doubling is taken to go on. */
void spans_repeat(SpanShop *shop, Spans *spans, Patch *patch, int64_t stride, int64_t count,
                  size_t most)
{
    for (int64_t copies = 1; copies < count && spans->count > 0;) {
        int64_t more = copies < count - copies ? copies : count - copies;
        bool settled = 2 * copies >= LEAST_COPIES && copies * stride >= LEAST_COVERED_BYTES / 2;
        bool crowded = 2 * spans->count > (settled ? most : LONGEST_LIST) || shop->steps_left < 0;
        Extent before = crowded ? spans_measure(spans) : (Extent){0};
        size_t length = spans->count;
        spans_add(shop, spans, spans, more * stride);
        copies += more;
        if (!crowded || copies == count || (spans->count <= length && shop->steps_left >= 0))
            continue;
        Patch all = spans_blur(spans);
        all.size = extent_sum(all.size, extent_sum(all.size, before, -1),
                              (double)(count - copies) / (double)more);
        all.hull.end += (count - copies) * stride;
        all.size = extent_least(all.size, measure_hull(all.hull));
        patch_add(patch, &all);
        spans->count = 0;
    }
}

Span span_join(Span a, Span b)
{
    if (a.start == a.end || b.start == b.end)
        return a.start == a.end ? b : a;
    return (Span){a.start < b.start ? a.start : b.start, a.end > b.end ? a.end : b.end};
}

void patch_add(Patch *patch, const Patch *more)
{
    patch->hull = span_join(patch->hull, more->hull);
    patch->size = extent_least(extent_sum(patch->size, more->size, 1), measure_hull(patch->hull));
}

void patch_repeat(Patch *patch, int64_t stride, int64_t count)
{
    if (patch->hull.start == patch->hull.end)
        return;
    patch->hull.end += (count - 1) * stride;
    patch->size = extent_least(extent_sum((Extent){0}, patch->size, (double)count),
                               measure_hull(patch->hull));
}

Extent extent_sum(Extent a, Extent b, double times)
{
    return (Extent){a.useful_bytes + (times * b.useful_bytes),
                    a.sector_bytes + (times * b.sector_bytes),
                    a.piece_bytes + (times * b.piece_bytes)};
}

Extent extent_least(Extent a, Extent b)
{
    return (Extent){fmin(a.useful_bytes, b.useful_bytes), fmin(a.sector_bytes, b.sector_bytes),
                    fmin(a.piece_bytes, b.piece_bytes)};
}
