/* Loads of what was loaded before: how long a block waits between two reads of a sector, how often
 * a load reaches a new one, and which loads a thread repeats for nothing. */
#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#include "analysis/warps/tally.h"

enum { REMEMBERED_LOADS = 64 };

typedef struct {
    const Request *request;
    double clock_bytes; /* what the block had read by then */
} Earlier;

/* A load of sectors that no recent load has read. */
typedef struct {
    const Request *request;
    double bytes;
} FirstRead;

typedef struct {
    Earlier loads[REMEMBERED_LOADS];
    size_t count;
    double clock_bytes;
    const Scope *scope; /* of the latest load */
} History;

/* What the loads in a scope bring in during the iteration that ran, and during the others. */
typedef struct {
    double own_bytes, later_bytes;
} IterationReads;

static bool is_global_load(const Request *request)
{
    return request->memory == MEMORY_GLOBAL && request->kind == ACCESS_LOAD &&
           request->inst->op != IR_TMA;
}

static bool moves_along(const Request *request, unsigned axis, int64_t least_bytes)
{
    const Value *address = &request->address;
    return axis >= MAX_AXES || (address->nonaffine | address->reloaded) & axis_set(axis) ||
           address->slope[axis] >= least_bytes || address->slope[axis] <= -least_bytes;
}

/* The latest load that began in about the same sectors. */
static const Earlier *find_earlier(const History *history, const Request *request)
{
    for (size_t age = 1; age <= history->count && age <= REMEMBERED_LOADS; age++) {
        const Earlier *earlier = &history->loads[(history->count - age) % REMEMBERED_LOADS];
        int64_t gap = wrapping_sum(earlier->request->start, request->start, -1);
        if (gap > -SECTOR_BYTES && gap < SECTOR_BYTES)
            return earlier;
    }
    return NULL;
}

static IterationReads *reads_of(Tally *tally, Index *iterations, const Scope *scope)
{
    return index_object(tally->scratch, iterations, (uintptr_t)scope, sizeof(IterationReads));
}

/* The share of a loop's steps that take the request into another sector. */
static double new_sector_share(const Request *request, unsigned axis)
{
    return moves_along(request, axis, SECTOR_BYTES)
               ? 1
               : (double)llabs(request->address.slope[axis]) / (double)SECTOR_BYTES;
}

/* Adds what a load brings in to each loop around it. */
static void add_to_iterations(Tally *tally, Index *iterations, const Request *request, double bytes)
{
    for (const Scope *scope = request->scope; scope != scope->block; scope = scope->parent) {
        IterationReads *reads = reads_of(tally, iterations, scope);
        double later_bytes =
            bytes * new_sector_share(request, scope->axis) * (double)(scope->count - 1);
        reads->own_bytes += bytes;
        reads->later_bytes += later_bytes;
        bytes += later_bytes;
    }
}

static bool encloses(const Scope *outer, const Scope *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

/* The iterations that did not run pass when their scope is left. */
static void enter_scope(Tally *tally, Index *iterations, History *history, const Scope *scope)
{
    for (const Scope *left = history->scope; left && !encloses(left, scope); left = left->parent)
        history->clock_bytes += reads_of(tally, iterations, left)->later_bytes;
    history->scope = scope;
}

/* A sector is read again by a later load, or by the same one in the next iteration of a loop. */
static double mean_reuse_distance(Tally *tally)
{
    History history = {0};
    Index iterations = {0};
    VEC(FirstRead) firsts = {0};
    double longest = tally->work[BOUND_VALUE].runs[0].touched.sector_bytes;
    double sum = 0;
    double weight = 0;
    for (const Request *request = tally->interp->log.requests; request; request = request->next) {
        if (request->scope->block != tally->typical || !is_global_load(request))
            continue;
        double bytes = shape_cost(request->shape, request->start).sectors * (double)SECTOR_BYTES;
        enter_scope(tally, &iterations, &history, request->scope);
        const Earlier *earlier = find_earlier(&history, request);
        if (earlier) {
            double distance = earlier->request->scope == request->scope
                                  ? bytes
                                  : history.clock_bytes - earlier->clock_bytes;
            sum += bytes * request->scope->times * fmin(fmax(distance, bytes), longest);
            weight += bytes * request->scope->times;
        } else {
            VEC_PUSH(tally->scratch, &firsts, (FirstRead){request, bytes});
        }
        history.loads[history.count++ % REMEMBERED_LOADS] = (Earlier){request, history.clock_bytes};
        if (!earlier || earlier->request->scope != request->scope) {
            add_to_iterations(tally, &iterations, request, bytes);
            history.clock_bytes += bytes;
        }
    }
    for (size_t i = 0; i < firsts.count; i++) {
        const Request *request = firsts.items[i].request;
        const Scope *scope = request->scope;
        while (scope != scope->block &&
               (scope->count == 1 || moves_along(request, scope->axis, SECTOR_BYTES)))
            scope = scope->parent;
        if (scope == scope->block)
            continue;
        double bytes = firsts.items[i].bytes * request->scope->times;
        sum += bytes * fmin(reads_of(tally, &iterations, scope)->own_bytes, longest);
        weight += bytes;
    }
    return weight > 0 ? sum / weight : 0;
}

typedef struct {
    double runs, fresh_runs;
} Freshness;

/* By its slopes, the share of the iterations that a request stands for in which it reaches a new
 * sector. Where it has none, it is taken to do as all the block's loads do. */
static double moving_share(const Work *work, const Request *request, bool *creeps)
{
    double share = 1;
    for (const Scope *scope = request->scope; scope != scope->block; scope = scope->parent) {
        if (scope->count <= 1)
            continue;
        if (request->address.nonaffine & axis_set(scope->axis)) {
            double loaded_bytes = work->global_load.sectors * SECTOR_BYTES / work->blocks;
            return fmin(work->runs[0].read.sector_bytes / fmax(loaded_bytes, 1), share);
        }
        double step_share = new_sector_share(request, scope->axis);
        share *= (1 + (step_share * (double)(scope->count - 1))) / (double)scope->count;
        *creeps |= step_share > 0 && step_share < 1;
    }
    return share;
}

/* A request is known by its first sector. For one that creeps through its sectors, it says nothing
 * that an earlier iteration has read the same one. */
static void measure_freshness(Tally *tally)
{
    IntMap readers = {0}; /* the scope of the latest, by sector */
    for (const Request *request = tally->interp->log.requests; request; request = request->next) {
        if (request->scope->block != tally->typical || !is_global_load(request))
            continue;
        bool creeps = false;
        double share = moving_share(&tally->work[BOUND_VALUE], request, &creeps);
        uint64_t *reader =
            intmap_slot(tally->scratch, &readers, (uint64_t)request->start / SECTOR_BYTES);
        if (value_is_data(&request->address))
            share = 1;
        else if (*reader == (uintptr_t)request->scope || (*reader && !creeps))
            share = 0;
        *reader = (uintptr_t)request->scope;
        Freshness *load =
            index_object(tally->scratch, &tally->freshness, (uintptr_t)request->inst, sizeof *load);
        load->runs += request->scope->times;
        load->fresh_runs += request->scope->times * share;
    }
}

double tally_fresh_share(const Tally *tally, const IrInst *load)
{
    const Freshness *found = index_find(&tally->freshness, (uintptr_t)load);
    if (!found || found->runs <= 0)
        return load->space != SPACE_LOCAL;
    return found->fresh_runs / found->runs;
}

typedef struct {
    Hazard hazard;
    bool assumed;
} Repeats;

/* A load from an array that the kernel never writes can be kept in a register for as long as its
 * address stays the same. */
static void note_repeats(Tally *tally, Index *firsts, Index *sites, const Request *request)
{
    const Scope *home = request->scope;
    while (home != home->block && !moves_along(request, home->axis, 1))
        home = home->parent;
    uint64_t place[] = {(uintptr_t)home, (uintptr_t)request->shape, (uint64_t)request->start};
    uint64_t key = XXH3_64bits_withSeed(request->address.slope, sizeof request->address.slope,
                                        XXH3_64bits(place, sizeof place));
    void **first = index_slot(tally->scratch, firsts, key);
    double needed = *first ? 0 : home->times;
    if (!*first)
        *first = arena_copy(tally->scratch, &request->inst, 1, sizeof(const IrInst *));

    Loc at = ir_user_loc(request->inst);
    Repeats *site = index_object(tally->scratch, sites, tally_place_key(at, 0), sizeof *site);
    Hazard *hazard = &site->hazard;
    if (hazard->found == 0) {
        hazard->kind = HAZARD_REPEATED_LOAD;
        hazard->at = at;
        hazard->cause = ir_user_loc(*(const IrInst **)*first);
        hazard->variable = request->address.region->name;
    }
    hazard->found += (request->scope->times - needed) * request->shape->count;
    hazard->limit += request->scope->times * request->shape->count;
    /* Two loads that meet only at the assumed sizes prove nothing. */
    site->assumed |= needed == 0 && request->address.flags & VALUE_ASSUMED &&
                     loc_compare(hazard->cause, at) != 0;
}

static void find_repeated_loads(Tally *tally)
{
    Log *log = &tally->interp->log;
    IntMap written = {0};
    for (const Request *request = log->requests; request; request = request->next)
        if (request->memory == MEMORY_GLOBAL && request->kind != ACCESS_LOAD)
            intmap_slot(tally->scratch, &written, (uint64_t)request->address.region->start);

    Index firsts = {0};
    Index sites = {0};
    for (const Request *request = log->requests; request; request = request->next)
        if (is_global_load(request) && request->scope->block == tally->typical &&
            request->inst->op == IR_LOAD && !(request->inst->flags & IR_FLAG_VOLATILE) &&
            !value_is_data(&request->address) && path_is_certain(&request->path) &&
            !intmap_find(&written, (uint64_t)request->address.region->start))
            note_repeats(tally, &firsts, &sites, request);
    double blocks = tally->work[BOUND_VALUE].blocks / tally->typical->times;
    for (size_t i = 0; i < sites.objects.count; i++) {
        Repeats *site = sites.objects.items[i];
        site->hazard.proven = !site->assumed;
        site->hazard.found *= blocks;
        site->hazard.limit *= blocks;
        if (2 * site->hazard.found >= site->hazard.limit)
            log_hazard(tally->scratch, log, site->hazard);
    }
}

void tally_reuse(Tally *tally)
{
    tally->work[BOUND_VALUE].reuse_distance_bytes = mean_reuse_distance(tally);
    measure_freshness(tally);
    find_repeated_loads(tally);
}
