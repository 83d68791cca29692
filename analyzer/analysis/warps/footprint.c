/* How much distinct global memory do a block, a run of blocks and the whole launch touch?
 *
 * The requests to an array that move alike along every axis form a group. A group's addresses are
 * repeated along each axis, the smallest stride first, which collapses dense data to a few ranges.
 * Where an address is not linear along an axis, every index is taken to touch new memory, up to
 * all that lies between the lowest and the highest address seen. Where data enters an address,
 * each load of that data is a draw, measured by itself and taken to overlap no other. It errs
 * upwards. */
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "analysis/warps/spans.h"
#include "analysis/warps/tally.h"

enum {
    DIMENSIONS = MAX_AXES + 1, /* the last is for the pieces of a block copy */
    MOST_RANGES = 1024,
    LEAST_RANGES = 16,
    STEPS_FOR_GROUPS = 400000,
    STEPS_FOR_LAUNCH = 200000,
    STEPS_FOR_RUN = 40000,
    STEPS_FOR_PROBES = 40000,
    MOST_PROBES = 64,
    NARROW_TABLE_BYTES =
        8 << 20, /* placeholders that nothing has narrowed spread further than this */
};

#define IRREGULAR INT64_MIN
/* Anything further from its array's start is garbage. */
static const double FARTHEST_BYTES = 0x1p50;

typedef struct {
    int64_t stride[DIMENSIONS], count[DIMENSIONS];
    int64_t kind, scattered; /* wide, so that there is no padding to hash */
} Motion;

typedef struct {
    Motion motion;
    Spans spans;
    Patch patch;
} FootprintGroup;

/* The requests that rest on the same data, or on none. */
typedef struct {
    Index groups;
    Span hull;
    /* By axis: the indices that it stands for, each with other data; 0 if the data stays. */
    int64_t copies[MAX_AXES];
} Draw;

typedef struct {
    Index draws;
    Span hull;
} FootprintSelection;

typedef struct {
    FootprintSelection all, typical, probed, first_pass;
    Footprint launch, runs[WORK_RUN_COUNT];
    bool irregular;          /* along the grid, and not because of data */
    double allocation_bytes; /* infinite if unknown */
    bool scattered, unbounded, read, written;
    double atomic_requests; /* counted once for each address that they reach */
    uint32_t atomic_bytes;
} Array;

typedef struct {
    Tally *tally;
    SpanShop shop;
    Index arrays, shapes;
    double in_passes, in_first_pass; /* the bytes that a lane loads in nested loops */
} FootprintSurvey;

static const Spans *shape_spans(FootprintSurvey *survey, const Shape *shape)
{
    Spans *spans =
        index_object(survey->shop.arena, &survey->shapes, (uintptr_t)shape, sizeof *spans);
    if (spans->count == 0)
        *spans = spans_of_shape(&survey->shop, shape);
    return spans;
}

static Draw *find_draw(FootprintSurvey *survey, FootprintSelection *selection,
                       const Request *request)
{
    AxisSet axes = value_reloaded_axes(&request->address);
    struct {
        int64_t first[MAX_AXES], count[MAX_AXES];
        const IrInst *source; /* the copies of an unrolled load have the same placeholders */
    } indices = {.source =
                     request->address.flags & VALUE_DATA_LANES ? request->address.source : NULL};
    for (const Scope *scope = request->scope; scope && axes; scope = scope->parent) {
        if (axes & axis_set(scope->axis)) {
            indices.first[scope->axis] = scope->index - scope->lead;
            indices.count[scope->axis] = scope->count;
        }
    }
    Draw *draw = index_object(survey->shop.arena, &selection->draws,
                              axes ? XXH3_64bits(&indices, sizeof indices) : 0, sizeof *draw);
    memcpy(draw->copies, indices.count, sizeof draw->copies);
    return draw;
}

typedef enum {
    REACH_ALL,
    REACH_BLOCK, /* the grid's counts are left for later */
    REACH_PASS,  /* one trip of the outermost loop */
} Reach;

/* `start` becomes the lowest address of all that the request stands for. */
static Motion motion_of(const Request *request, Reach within, int64_t *start)
{
    const Value *address = &request->address;
    AxisSet drawing = value_reloaded_axes(address);
    Motion motion = {.kind = request->kind, .scattered = address->flags & VALUE_DATA_LANES};
    motion.stride[MAX_AXES] = request->repeats > 1 ? request->pitch_bytes : 0;
    motion.count[MAX_AXES] = request->repeats;
    for (const Scope *scope = request->scope; scope; scope = scope->parent) {
        unsigned axis = scope->axis;
        bool later = within == REACH_BLOCK && axis < GRID_AXES;
        if (axis >= MAX_AXES || (within == REACH_PASS && axis == GRID_AXES) ||
            drawing & axis_set(axis) || (scope->count == 1 && !later))
            continue;
        int64_t slope = address->slope[axis];
        double reach = fabs((double)slope) * (later ? 1 << 16 : (double)scope->count);
        if ((address->nonaffine | address->reloaded) & axis_set(axis) || reach > FARTHEST_BYTES)
            slope = IRREGULAR;
        else if (!later)
            *start += slope * ((slope < 0 ? scope->count - 1 : 0) - scope->lead);
        motion.stride[axis] = slope < 0 && slope != IRREGULAR ? -slope : slope;
        motion.count[axis] = later || slope == 0 ? 0 : scope->count;
    }
    return motion;
}

static void select_request(FootprintSurvey *survey, FootprintSelection *selection,
                           const Request *request, Reach within)
{
    int64_t start =
        wrapping_sum(request->start, request->address.region->start, -1) % (int64_t)FARTHEST_BYTES;
    Motion motion = motion_of(request, within, &start);
    Draw *draw = find_draw(survey, selection, request);
    FootprintGroup *group = index_object(survey->shop.arena, &draw->groups,
                                         XXH3_64bits(&motion, sizeof motion), sizeof *group);
    group->motion = motion;
    Span hull = {start, start + request->shape->span_bytes};
    if (survey->shop.steps_left > 0) {
        spans_add(&survey->shop, &group->spans, shape_spans(survey, request->shape), start);
    } else {
        MemoryWork cost = shape_cost(request->shape, start);
        double sector_bytes = cost.sectors * (double)SECTOR_BYTES;
        Extent size = {cost.ideal_sectors * (double)SECTOR_BYTES, sector_bytes,
                       fmax(sector_bytes, cost.lines * (double)PIECE_BYTES)};
        patch_add(&group->patch, &(Patch){size, hull});
    }
    for (unsigned i = 0; i < DIMENSIONS; i++)
        if (motion.stride[i] > 0 && motion.count[i] > 0)
            hull.end += motion.stride[i] * (motion.count[i] - 1);
    draw->hull = span_join(draw->hull, hull);
    selection->hull = span_join(selection->hull, hull);
}

/* The trip of the outermost loop, for a request in a loop within it; else NULL. */
static const Scope *pass_of(const Request *request)
{
    const Scope *scope = request->scope;
    while (scope->axis > GRID_AXES)
        scope = scope->parent;
    return scope == request->scope ? NULL : scope;
}

static void add_request(FootprintSurvey *survey, const Request *request)
{
    const Region *region = request->address.region;
    Array *array =
        index_object(survey->shop.arena, &survey->arrays, (uint64_t)region->start, sizeof *array);
    array->allocation_bytes = region->bytes > 0 ? (double)region->bytes : INFINITY;
    array->scattered |= (request->address.flags & VALUE_DATA_LANES) != 0;
    array->unbounded |=
        (request->address.flags & (VALUE_DATA_LANES | VALUE_BOUNDED)) == VALUE_DATA_LANES;
    array->read |= request->kind != ACCESS_STORE;
    array->written |= request->kind != ACCESS_LOAD;
    for (unsigned i = 0; i < request->shape->count && request->kind == ACCESS_ATOMIC; i++) {
        double addresses = request->shape->warps[i].shape->distinct_count;
        array->atomic_requests += request->scope->times * addresses *
                                  path_share(&request->path, addresses * request->shape->count);
        array->atomic_bytes = request_bytes(request);
    }
    select_request(survey, &array->all, request, REACH_ALL);
    const Scope *pass = request->kind == ACCESS_LOAD ? pass_of(request) : NULL;
    if (pass && pass->index == 0)
        select_request(survey, &array->first_pass, request, REACH_PASS);
    if (pass) {
        double amount = request->scope->times * (double)request->repeats * request_bytes(request);
        survey->in_passes += amount;
        survey->in_first_pass += pass->index == 0 ? amount / (double)pass->count : 0;
    }
    if (request->scope->block != survey->tally->typical)
        return;
    select_request(survey, &array->typical, request, REACH_BLOCK);
    AxisSet nonaffine = request->address.nonaffine;
    nonaffine |= value_is_uniform_data(&request->address) ? request->address.nonaffine_addend : 0;
    for (unsigned axis = 0; axis < GRID_AXES; axis++)
        array->irregular |=
            nonaffine & axis_set(axis) && survey->tally->interp->lockstep.axes.grid[axis] > 1;
}

/* The union of several groups. */
typedef struct {
    Spans exact, hulls;
    Extent blurred; /* within the hulls */
    Extent loose;   /* anywhere */
} Union;

static void unite(SpanShop *shop, Union *sum, const Spans *spans, Patch patch, Extent loose)
{
    if (shop->steps_left > 0) {
        spans_add(shop, &sum->exact, spans, 0);
    } else {
        Patch blur = spans_blur(spans);
        patch.size = extent_sum(patch.size, blur.size, 1);
        patch.hull = span_join(patch.hull, blur.hull);
    }
    if (patch.hull.start < patch.hull.end) {
        if (sum->hulls.count > MOST_RANGES)
            patch.hull = span_join(patch.hull, spans_blur(&sum->hulls).hull);
        spans_add(shop, &sum->hulls, &(Spans){&patch.hull, 1, 1}, 0);
    }
    sum->blurred = extent_sum(sum->blurred, patch.size, 1);
    sum->loose = extent_sum(sum->loose, loose, 1);
}

static Extent measure_union(SpanShop *shop, Union *sum)
{
    Extent size = extent_sum(spans_measure(&sum->exact), sum->blurred, 1);
    spans_add(shop, &sum->hulls, &sum->exact, 0);
    return extent_sum(extent_least(size, spans_measure(&sum->hulls)), sum->loose, 1);
}

/* Repeats the addresses along the linear dimensions, and gives the product of the others' counts.
 */
static double repeat_group(SpanShop *shop, Motion motion, Spans *spans, Patch *patch, size_t most)
{
    double copies = 1;
    for (unsigned i = 0; i < DIMENSIONS; i++)
        copies *= motion.stride[i] == IRREGULAR ? (double)motion.count[i] : 1;
    for (;;) {
        unsigned next = DIMENSIONS;
        for (unsigned i = 0; i < DIMENSIONS; i++)
            if (motion.stride[i] > 0 &&
                (next == DIMENSIONS || motion.stride[i] < motion.stride[next]))
                next = i;
        if (next == DIMENSIONS)
            return copies;
        patch_repeat(patch, motion.stride[next], motion.count[next]);
        spans_repeat(shop, spans, patch, motion.stride[next], motion.count[next], most);
        motion.stride[next] = 0;
    }
}

static Footprint measure_draw(SpanShop *shop, const Array *array, const Draw *draw,
                              const int64_t *blocks)
{
    Union read = {0};
    Union written = {0};
    Union touched = {0};
    Spans spans = {0};
    size_t count = draw->groups.objects.count;
    for (size_t i = 0; i < count; i++) {
        const FootprintGroup *group = draw->groups.objects.items[i];
        Motion motion = group->motion;
        bool leaves_hull = motion.scattered;
        for (unsigned axis = 0; blocks && axis < GRID_AXES; axis++) {
            motion.count[axis] = blocks[axis];
            leaves_hull |= motion.stride[axis] == IRREGULAR && blocks[axis] > 1;
        }
        Patch patch = group->patch;
        spans.count = 0;
        spans_add(shop, &spans, &group->spans, 0);
        double copies =
            repeat_group(shop, motion, &spans, &patch, LEAST_RANGES + (MOST_RANGES / count));
        Extent loose = {0};
        if (copies > 1 || leaves_hull) {
            Patch blur = spans_blur(&spans);
            patch_add(&patch, &blur);
            spans.count = 0;
            patch =
                (Patch){extent_sum(loose, patch.size, copies), span_join(patch.hull, draw->hull)};
            if (leaves_hull) {
                loose = patch.size;
                patch = (Patch){0};
            }
        }
        if (motion.kind != ACCESS_STORE)
            unite(shop, &read, &spans, patch, loose);
        if (motion.kind != ACCESS_LOAD)
            unite(shop, &written, &spans, patch, loose);
        if (array->read && array->written)
            unite(shop, &touched, &spans, patch, loose);
    }
    Footprint footprint = {measure_union(shop, &read), measure_union(shop, &written),
                           measure_union(shop, &touched)};
    if (!array->read || !array->written)
        footprint.touched = array->read ? footprint.read : footprint.written;
    return footprint;
}

static Footprint footprint_least(Footprint a, Footprint b)
{
    return (Footprint){extent_least(a.read, b.read), extent_least(a.written, b.written),
                       extent_least(a.touched, b.touched)};
}

static void footprint_add(Footprint *sum, Footprint more, double times)
{
    *sum = (Footprint){extent_sum(sum->read, more.read, times),
                       extent_sum(sum->written, more.written, times),
                       extent_sum(sum->touched, more.touched, times)};
}

/* `blocks` gives the grid's counts if the selection is of one block, else it is NULL. */
static Footprint measure(FootprintSurvey *survey, const Array *array,
                         const FootprintSelection *selection, const int64_t *blocks)
{
    Footprint sum = {0};
    for (size_t i = 0; i < selection->draws.objects.count; i++) {
        const Draw *draw = selection->draws.objects.items[i];
        double copies = 1;
        for (unsigned axis = 0; axis < MAX_AXES; axis++)
            if (draw->copies[axis] > 0)
                copies *= (double)(blocks && axis < GRID_AXES ? blocks[axis] : draw->copies[axis]);
        footprint_add(&sum, measure_draw(&survey->shop, array, draw, blocks), copies);
    }
    return sum;
}

static double in_whole_pieces(double bytes)
{
    return ceil(bytes / (double)PIECE_BYTES) * (double)PIECE_BYTES;
}

/* An array that data indexes is as long as the indices reach, or as its allocation; failing both,
 * it is taken to have an element for each access. */
static Footprint measure_launch(FootprintSurvey *survey, const Array *array, Work *work)
{
    Footprint launch = measure(survey, array, &array->all, NULL);
    double bytes = in_whole_pieces(array->allocation_bytes);
    if (array->scattered) {
        double reach = (double)(array->all.hull.end - array->all.hull.start);
        if (!array->unbounded || reach < (double)NARROW_TABLE_BYTES)
            bytes = fmin(bytes, in_whole_pieces(reach));
        else if (isinf(bytes))
            bytes = launch.touched.useful_bytes;
        work->scattered_span_bytes += bytes;
    }
    Extent whole = {bytes, bytes, bytes};
    return footprint_least(launch, (Footprint){whole, whole, whole});
}

static void measure_array(FootprintSurvey *survey, Array *array, Work *work)
{
    int64_t share = (int64_t)survey->arrays.objects.count;
    survey->shop.steps_left = STEPS_FOR_RUN + (STEPS_FOR_LAUNCH / share);
    Footprint launch = array->launch = measure_launch(survey, array, work);
    footprint_add(&work->launch, launch, 1);
    survey->shop.steps_left = STEPS_FOR_RUN;
    footprint_add(&work->pass,
                  footprint_least(launch, measure(survey, array, &array->first_pass, NULL)), 1);
    if (array->atomic_requests > 0) {
        double addresses = fmax(1, launch.written.useful_bytes / array->atomic_bytes);
        work->hottest_atomic_requests =
            fmax(work->hottest_atomic_requests, array->atomic_requests / addresses);
    }

    const int64_t *grid = survey->tally->interp->lockstep.axes.grid;
    int64_t length = 1;
    for (unsigned run = 0; run < WORK_RUN_COUNT; run++, length *= WORK_RUN_GROWTH) {
        int64_t blocks[GRID_AXES];
        int64_t left = length;
        for (unsigned axis = GRID_AXES; axis-- > 0;) {
            blocks[axis] = left < grid[axis] ? left : grid[axis];
            left = (left + (blocks[axis] / 2)) / blocks[axis];
        }
        survey->shop.steps_left = STEPS_FOR_RUN;
        array->runs[run] =
            (double)length >= work->blocks
                ? launch
                : footprint_least(launch, measure(survey, array, &array->typical, blocks));
    }
}

static bool is_surveyed(const Request *request)
{
    for (const Scope *scope = request->scope; scope; scope = scope->parent)
        if (scope->times <= 0 || scope->expected * (double)scope->count < 2 * RARE_SHARE)
            return false;
    return (request->memory == MEMORY_GLOBAL || request->memory == MEMORY_TEXTURE) &&
           request->path.expected_threads > 0;
}

/* Growth goes on as it last did, and at least fast enough to end at the launch's size. */
static double grow(double before, double last, double launch, double runs_left)
{
    if (last <= 0 || before <= 0)
        return last;
    return fmin(launch, last * fmax(last / before, pow(launch / last, 1 / fmax(1, runs_left))));
}

static Extent grow_extent(Extent before, Extent last, Extent launch, double runs_left)
{
    return (Extent){grow(before.useful_bytes, last.useful_bytes, launch.useful_bytes, runs_left),
                    grow(before.sector_bytes, last.sector_bytes, launch.sector_bytes, runs_left),
                    grow(before.piece_bytes, last.piece_bytes, launch.piece_bytes, runs_left)};
}

static void extend_runs(Array *array, unsigned probed, double blocks)
{
    for (unsigned run = probed; run < WORK_RUN_COUNT; run++) {
        const Footprint *before = &array->runs[run - 2];
        const Footprint *last = &array->runs[run - 1];
        double left = (log(blocks) / log(WORK_RUN_GROWTH)) - (run - 1);
        array->runs[run] =
            (Footprint){grow_extent(before->read, last->read, array->launch.read, left),
                        grow_extent(before->written, last->written, array->launch.written, left),
                        grow_extent(before->touched, last->touched, array->launch.touched, left)};
    }
}

static void probe_block(FootprintSurvey *survey, int64_t rank)
{
    for (const Request *request = grid_probe(survey->tally->interp, rank); request;
         request = request->next) {
        if (!is_surveyed(request))
            continue;
        Array *array = index_find(&survey->arrays, (uint64_t)request->address.region->start);
        if (array && array->irregular)
            select_request(survey, &array->probed, request, REACH_ALL);
    }
}

/* Where slopes do not tell what neighbouring blocks share, some are run to see. */
static void probe_runs(FootprintSurvey *survey, double blocks)
{
    const LanePool *pool = &survey->tally->interp->lockstep.pool;
    uint64_t first_step = pool->steps;
    int64_t first = (int64_t)(fmin(blocks, FARTHEST_BYTES) / 2) / MOST_PROBES * MOST_PROBES;
    int64_t done = 0;
    unsigned run = 0;
    for (int64_t length = 1; length <= MOST_PROBES && (double)(first + length) <= blocks &&
                             (pool->steps - first_step) * WORK_RUN_GROWTH < STEPS_FOR_PROBES;
         length *= WORK_RUN_GROWTH, run++) {
        survey->shop.steps_left = STEPS_FOR_LAUNCH;
        for (; done < length; done++)
            probe_block(survey, first + done);
        for (size_t i = 0; i < survey->arrays.objects.count; i++) {
            Array *array = survey->arrays.objects.items[i];
            survey->shop.steps_left = STEPS_FOR_RUN;
            if (array->irregular && array->probed.draws.objects.count > 0)
                array->runs[run] =
                    footprint_least(array->launch, measure(survey, array, &array->probed, NULL));
        }
    }
    for (size_t i = 0; i < survey->arrays.objects.count && run >= 2; i++) {
        Array *array = survey->arrays.objects.items[i];
        if (array->irregular)
            extend_runs(array, run, blocks);
    }
}

void tally_footprints(Tally *tally)
{
    Work *work = &tally->work[BOUND_VALUE];
    FootprintSurvey survey = {tally, {.arena = tally->scratch, .steps_left = STEPS_FOR_GROUPS}};
    for (const Request *request = tally->interp->log.requests; request; request = request->next)
        if (is_surveyed(request))
            add_request(&survey, request);
    work->passes = survey.in_first_pass > 0 ? survey.in_passes / survey.in_first_pass : 0;
    bool irregular = false;
    for (size_t i = 0; i < survey.arrays.objects.count; i++) {
        Array *array = survey.arrays.objects.items[i];
        measure_array(&survey, array, work);
        irregular |= array->irregular;
    }
    if (irregular && work->blocks > (double)MOST_PROBES &&
        tally->interp->lockstep.pool.steps < MOST_STEPS / 2)
        probe_runs(&survey, work->blocks);
    for (size_t i = 0; i < survey.arrays.objects.count; i++)
        for (unsigned run = 0; run < WORK_RUN_COUNT; run++)
            footprint_add(&work->runs[run],
                          ((const Array *)survey.arrays.objects.items[i])->runs[run], 1);
}
