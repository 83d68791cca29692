/* Races on shared memory, found with a shadow of each array.
 *
 * A cell of the shadow holds its last write and up to three reads since, from different warps and
 * threads where there are such. Each access is compared with those, in the order of the replay
 * (order.h). Other reads are forgotten, so it errs by missing races.
 *
 * An address that comes from loaded data races only if it would wherever in its array it points. */
#include "analysis/hazards/conflict.h"
#include "base/text.h"

enum { READS_KEPT = 3, THREAD_BITS = 10, LARGEST_REGION_BYTES = 256 << 10 };

enum {
    CELL_WRITTEN = 1 << 0,
    CELL_WRITTEN_ALIKE = 1 << 1, /* by several threads, perhaps with one value */
    CELL_COLLIDED = 1 << 3,      /* the threads of one store have put different values there */
    CELL_COUNTED = 1 << 2,       /* towards the cells that conflict with an indirect access */
};

/* Each is a Touch in one word, or 0 for none. Atomics count among the reads. */
typedef struct {
    uint32_t write, reads[READS_KEPT];
} SharedCell;

typedef struct {
    const Region *region;
    int64_t bytes;       /* up to the last one that is touched */
    uint64_t alignments; /* of all offsets and sizes, ored together */
    unsigned cell_bits;
    SharedCell *cells;
    uint8_t *flags;
    bool has_atomics, has_async;
    int64_t written_cells;
    bool written_unseen; /* at addresses that we do not know */
    uint32_t indirect;   /* the last access at such an address, plus 1 */
    /* The cells that it may touch: those that held values, if any did, and otherwise all. */
    bool holds_values;
    int64_t reachable_cells, counted_cells;
    Conflict collision; /* told only if it is read: many kernels have a slot for unwanted stores */
} Shadow;

typedef struct {
    BlockCheck *check;
    HappensBefore order;
    Index shadows;
    IntMap feasible; /* by pair of events: 1 + whether it is */
    IntMap cured;    /* the instructions before which a barrier has been asked for */
    bool read_too_early;
    /* Of the event that is being replayed. */
    AccessKind kind;
    bool follows_indirect, initialises;
    uint32_t settled; /* packed touches below this are ordered before it */
    Conflict worst;
    bool conflicts;
} RaceFinder;

static uint32_t pack(Touch touch)
{
    return (touch.event + 1) << THREAD_BITS | touch.thread;
}

static Touch unpack(uint32_t packed)
{
    return (Touch){(packed >> THREAD_BITS) - 1, packed & (MAX_THREADS - 1)};
}

static Shadow *shadow_of(RaceFinder *finder, const Region *region)
{
    Shadow *shadow =
        index_object(finder->check->arena, &finder->shadows, (uintptr_t)region, sizeof *shadow);
    shadow->region = region;
    return shadow;
}

static int64_t limit_of(const Region *region)
{
    return region->bounded && region->bytes < LARGEST_REGION_BYTES ? region->bytes
                                                                   : LARGEST_REGION_BYTES;
}

static uint32_t piece_bytes(const Event *event)
{
    uint32_t pieces = event->inst->op == IR_LOAD ? event->inst->result_count : 1;
    return pieces > 1 && event->access.bytes % pieces == 0 ? event->access.bytes / pieces
                                                           : event->access.bytes;
}

static void measure(RaceFinder *finder, const Event *event, IntMap *seen)
{
    const SharedAccess *access = &event->access;
    Shadow *shadow = shadow_of(finder, access->region);
    finder->check->reads_shared |= access->kind != ACCESS_STORE;
    shadow->has_atomics |= access->kind == ACCESS_ATOMIC;
    shadow->has_async |= access->queue != QUEUE_NONE;
    if (!access->offsets.lanes)
        return;
    const Lanes *lanes = access->offsets.lanes;
    uint64_t *bits = intmap_slot(finder->check->arena, seen, lanes->id << 32 ^ event->mask->id);
    uint32_t first = mask_first(event->mask);
    if (*bits == 0) {
        *bits = LARGEST_REGION_BYTES;
        EACH_THREAD (thread, event->mask)
            *bits |= (uint64_t)wrapping_sum(lanes->at[thread], lanes->at[first], -1);
    }
    shadow->alignments |= *bits | (uint64_t)numbers_at(&access->offsets, first) |
                          piece_bytes(event) | (uint64_t)access->pitch;
    Range range = lanes_range(finder->check->recording->pool, lanes, event->mask);
    double low = (double)access->offsets.base + (double)range.low;
    double end = (double)access->offsets.base + (double)range.high + access->bytes +
                 ((double)access->pitch * (access->rows - 1));
    double limit = (double)limit_of(access->region);
    if (event->decider == DECIDED_BY_INDICES && !event->assumed_operands &&
        (low < 0 || end - access->bytes >= limit))
        *(access->kind == ACCESS_LOAD ? &finder->check->reads_beyond : &finder->check->overruns) =
            true;
    if (event->assumed_operands && low < -LARGEST_REGION_BYTES)
        finder->check->sizes_misfit = true;
    if (end > (double)shadow->bytes)
        shadow->bytes = (int64_t)(end < limit ? end : limit);
}

/* Each array gets the largest cells that no access splits. */
static void make_shadows(RaceFinder *finder)
{
    BlockCheck *check = finder->check;
    IntMap seen = {0};
    for (const Event *event = check->events; event < check->events + check->event_count; event++)
        if (event->kind == EVENT_ACCESS && event->access.region && !event->access.remote)
            measure(finder, event, &seen);
    for (size_t i = 0; i < finder->shadows.objects.count; i++) {
        Shadow *shadow = finder->shadows.objects.items[i];
        shadow->cell_bits = (unsigned)__builtin_ctzll(shadow->alignments | 16);
        size_t cells = (size_t)(shadow->bytes >> shadow->cell_bits) + 1;
        shadow->cells = ARENA_ARRAY(check->arena, SharedCell, cells);
        shadow->flags = ARENA_ARRAY(check->arena, uint8_t, cells);
    }
}

static bool polls_progress(const BlockCheck *check, uint32_t load, uint32_t store)
{
    const Event *a = &check->events[load], *b = &check->events[store];
    return a->bb->program == b->bb->program &&
           spins_is_progress_flag(a->bb->program, a->inst, b->inst);
}

static bool is_feasible(RaceFinder *finder, uint32_t earlier, uint32_t later)
{
    BlockCheck *check = finder->check;
    uint64_t *known = intmap_slot(check->arena, &finder->feasible, (uint64_t)earlier << 32 | later);
    if (*known == 0)
        *known =
            1U + (conflict_is_feasible(check, earlier, later) &&
                  !polls_progress(check, earlier, later) && !polls_progress(check, later, earlier));
    return *known == 2;
}

/* A missing wait is told first, then a race between warps, since a __syncwarp would not cure it. */
static int gravity(const BlockCheck *check, const Conflict *conflict)
{
    if (conflict->discarded)
        return -2;
    if (conflict_needs_long_loop(check, conflict) || conflict_is_guarded_by_data(check, conflict))
        return -1;
    return conflict->relation == IN_FLIGHT ? 2 : !conflict_is_within_warp(conflict);
}

static void note_conflict(RaceFinder *finder, Conflict conflict)
{
    if ((finder->conflicts &&
         gravity(finder->check, &conflict) <= gravity(finder->check, &finder->worst)) ||
        !is_feasible(finder, conflict.earlier.event, conflict.later.event))
        return;
    LoadFate fate = discarded_load(finder->check, conflict.earlier.event, conflict.later);
    if (fate == LOAD_USED)
        fate = discarded_load(finder->check, conflict.later.event, conflict.earlier);
    conflict.discarded = fate != LOAD_USED && !conflict_lacks_wait(finder->check, &conflict);
    if (fate == LOAD_SPECULATED || (conflict.discarded && finder->conflicts))
        return;
    finder->worst = conflict;
    finder->conflicts = true;
}

static Relation relate(const RaceFinder *finder, uint32_t packed, Touch later)
{
    return packed < finder->settled ? ORDERED : order_relate(&finder->order, unpack(packed), later);
}

static bool is_atomic(const BlockCheck *check, uint32_t index)
{
    const Event *event = &check->events[index];
    return event->access.kind == ACCESS_ATOMIC ||
           (event->inst->op == IR_LOAD && spins_is_atomic_read(event->bb->program, event->inst));
}

/* Whether accesses of these kinds get in each other's way. */
static bool kinds_clash(const RaceFinder *finder, uint32_t earlier, uint32_t later)
{
    const BlockCheck *check = finder->check;
    AccessKind a = check->events[earlier].access.kind, b = check->events[later].access.kind;
    if (a == ACCESS_STORE || b == ACCESS_STORE)
        return true;
    return a != b && !(is_atomic(check, earlier) && is_atomic(check, later));
}

static void check_reads(RaceFinder *finder, const SharedCell *cell, Conflict conflict)
{
    for (unsigned i = 0; i < READS_KEPT; i++) {
        conflict.earlier = unpack(cell->reads[i]);
        if (cell->reads[i] < finder->settled ||
            !kinds_clash(finder, conflict.earlier.event, conflict.later.event))
            continue;
        conflict.relation = relate(finder, cell->reads[i], conflict.later);
        if (conflict.relation != ORDERED &&
            !collectives_lie_between(finder->check, conflict.earlier, conflict.later))
            note_conflict(finder, conflict);
    }
}

/* A reader whose own warp has stored the same value cannot tell whose store it sees. */
static bool has_own_copy(const BlockCheck *check, Touch write, uint32_t reader)
{
    const Event *event = &check->events[write.event];
    int64_t offset = numbers_at(&event->access.offsets, write.thread);
    uint32_t warp = reader / WARP_LANES;
    for (uint32_t left = event->mask->words[warp]; left; left &= left - 1)
        if (numbers_at(&event->access.offsets, (warp * WARP_LANES) + first_lane(left)) == offset)
            return event->decider != DECIDED_BY_THREAD_DATA;
    return false;
}

static void keep_read(SharedCell *cell, Touch touch)
{
    uint32_t last = cell->reads[0] & (MAX_THREADS - 1);
    if (cell->reads[0] && last != touch.thread)
        cell->reads[last / WARP_LANES == touch.thread / WARP_LANES ? 2 : 1] = cell->reads[0];
    cell->reads[0] = pack(touch);
}

static void read_cell(RaceFinder *finder, Shadow *shadow, int64_t index, Touch touch)
{
    SharedCell *cell = &shadow->cells[index];
    Relation relation = relate(finder, cell->write, touch);
    Conflict conflict = {unpack(cell->write), touch, relation, index << shadow->cell_bits};
    if (relation != ORDERED &&
        !(relation == UNORDERED && shadow->flags[index] & CELL_WRITTEN_ALIKE &&
          has_own_copy(finder->check, conflict.earlier, touch.thread)))
        note_conflict(finder, conflict);
    if (shadow->flags[index] & CELL_COLLIDED)
        note_conflict(finder, shadow->collision);
    if (finder->initialises)
        shadow->flags[index] |= CELL_WRITTEN;
    if (shadow->has_atomics)
        check_reads(finder, cell, conflict);
    keep_read(cell, touch);
}

/* Most reads are of one cell that was filled before the last barrier. False for any other. */
static bool read_settled_cell(uint32_t settled, const Shadow *shadow, int64_t offset, Touch touch)
{
    int64_t index = offset >> shadow->cell_bits;
    if (offset < 0 || index >= shadow->bytes >> shadow->cell_bits ||
        shadow->cells[index].write >= settled ||
        (shadow->flags[index] & (CELL_WRITTEN | CELL_COLLIDED)) != CELL_WRITTEN)
        return false;
    keep_read(&shadow->cells[index], touch);
    return true;
}

/* Whether the store changes nothing that another thread could see, as far as we know. */
static bool check_overwrite(RaceFinder *finder, Shadow *shadow, int64_t index, Conflict conflict)
{
    SharedCell *cell = &shadow->cells[index];
    conflict.earlier = unpack(cell->write);
    conflict.relation = relate(finder, cell->write, conflict.later);
    ValueRelation values = conflict_compare_values(finder->check, conflict.earlier, conflict.later);
    if (conflict.relation == ORDERED || values == VALUES_SAME)
        return values == VALUES_SAME;
    if (values == VALUES_DIFFER && conflict.earlier.event == conflict.later.event) {
        finder->check->collides = true;
        shadow->collision = conflict;
        shadow->collision.relation = UNORDERED;
        /* At a guessed size it rather shows that the guess is wrong. */
        if (!finder->check->events[conflict.later.event].assumed_operands)
            shadow->flags[index] |= CELL_COLLIDED;
        return true;
    }
    if (values == VALUES_DIFFER || conflict.relation == IN_FLIGHT) {
        note_conflict(finder, conflict);
        return false;
    }
    if (conflict.earlier.event != conflict.later.event)
        cell->write = 0;
    return true;
}

static void write_cell(RaceFinder *finder, Shadow *shadow, int64_t index, Touch touch)
{
    SharedCell *cell = &shadow->cells[index];
    uint8_t *flags = &shadow->flags[index];
    Conflict conflict = {.later = touch,
                         .offset = index << shadow->cell_bits,
                         .early = !(*flags & CELL_WRITTEN) && !shadow->written_unseen};
    shadow->written_cells += !(*flags & CELL_WRITTEN);
    *flags |= CELL_WRITTEN;
    if (cell->write && check_overwrite(finder, shadow, index, conflict)) {
        *flags |= CELL_WRITTEN_ALIKE;
        if (cell->write && unpack(cell->write).event != touch.event &&
            relate(finder, cell->write, touch) == UNORDERED)
            cell->write = 0;
        return;
    }
    check_reads(finder, cell, conflict);
    *cell = (SharedCell){pack(touch)};
    *flags &= (uint8_t)~(CELL_WRITTEN_ALIKE | CELL_COLLIDED);
}

/* One of the event's first and last threads that is not ordered with the touch. */
static bool find_unordered(const RaceFinder *finder, uint32_t index, Touch touch, bool is_earlier,
                           Conflict *conflict)
{
    const Mask *mask = finder->check->events[index].mask;
    uint32_t first = mask_first(mask), last = finder->check->threads - 1;
    while (!mask_has(mask, last))
        last--;
    bool far_first = touch.thread > (first + last) / 2;
    Touch other = {index, far_first ? first : last};
    conflict->earlier = is_earlier ? other : touch;
    conflict->later = is_earlier ? touch : other;
    conflict->relation = order_relate(&finder->order, conflict->earlier, conflict->later);
    return conflict->relation != ORDERED;
}

/* After an indirect access: has every cell that it may have touched now been touched too? */
static void count_against_indirect(RaceFinder *finder, Shadow *shadow, int64_t index, Touch touch)
{
    Conflict conflict = {.offset = index << shadow->cell_bits};
    if (shadow->flags[index] & CELL_COUNTED ||
        (shadow->holds_values && !(shadow->flags[index] & CELL_WRITTEN)) ||
        !find_unordered(finder, shadow->indirect - 1, touch, true, &conflict))
        return;
    shadow->flags[index] |= CELL_COUNTED;
    if (++shadow->counted_cells == shadow->reachable_cells)
        note_conflict(finder, conflict);
}

/* Most atomics need a value to start from. */
static bool initialises(const Event *event)
{
    return event->access.kind == ACCESS_STORE ||
           (event->inst->op == IR_ATOMIC && text_equal(event->inst->name, "exch"));
}

static void check_indirect(RaceFinder *finder, Shadow *shadow, uint32_t index)
{
    BlockCheck *check = finder->check;
    const Event *event = &check->events[index];
    int64_t all_cells = limit_of(shadow->region) >> shadow->cell_bits;
    /* A store may go to a part that is still empty, as in a workspace that is carved up. */
    bool holds_values = shadow->written_cells > 0 && !shadow->written_unseen && !initialises(event);
    shadow->written_unseen |= initialises(event);
    /* An index of its own may keep each thread within its own part of the array. */
    if (event->access.team > 1 || event->inst->op == IR_BULK_COPY ||
        event->inst->op == IR_BULK_FILL ||
        check_dependence(check, event->bb)->values[event->inst->operands[0]] &
            DEPENDS_ON_THREAD_INDEX)
        return;
    bool continues = shadow->indirect > finder->order.synced && shadow->counted_cells == 0;
    if (!continues || initialises(event)) {
        shadow->holds_values = holds_values;
        shadow->reachable_cells = holds_values ? shadow->written_cells : all_cells;
    }
    if (!continues || event->access.kind != ACCESS_LOAD)
        shadow->indirect = index + 1;
    for (int64_t i = 0; shadow->counted_cells > 0 && i <= shadow->bytes >> shadow->cell_bits; i++)
        shadow->flags[i] &= (uint8_t)~CELL_COUNTED;
    shadow->counted_cells = 0;

    Conflict conflict = {0};
    int64_t conflicting = 0;
    for (int64_t i = 0; i << shadow->cell_bits < shadow->bytes; i++) {
        const SharedCell *cell = &shadow->cells[i];
        if (shadow->holds_values && !(shadow->flags[i] & CELL_WRITTEN))
            continue;
        conflict.offset = i << shadow->cell_bits;
        bool clashes = cell->write >= finder->settled &&
                       find_unordered(finder, index, unpack(cell->write), false, &conflict);
        if (!clashes && !(cell->reads[0] >= finder->settled &&
                          kinds_clash(finder, unpack(cell->reads[0]).event, index) &&
                          find_unordered(finder, index, unpack(cell->reads[0]), false, &conflict)))
            return;
        conflicting++;
    }
    if (conflicting > 0 && conflicting == shadow->reachable_cells)
        note_conflict(finder, conflict);
}

static void note_unwritten(BlockCheck *check, Touch touch, uint32_t piece)
{
    if (!check->unwritten)
        check->unwritten = ARENA_ARRAY(check->arena, const Unwritten *, check->event_count);
    if (!check->unwritten[touch.event])
        check->unwritten[touch.event] = ARENA_NEW(check->arena, Unwritten);
    ((Unwritten *)check->unwritten[touch.event])->words[piece][touch.thread / WARP_LANES] |=
        1U << (touch.thread % WARP_LANES);
}

/* Says whether any of the bytes had been written. */
static bool touch_bytes(RaceFinder *finder, Shadow *shadow, Touch touch, int64_t offset,
                        uint32_t bytes)
{
    if (offset < 0 || offset > shadow->bytes - bytes)
        return true;
    bool written = shadow->written_unseen;
    for (int64_t index = offset >> shadow->cell_bits; index << shadow->cell_bits < offset + bytes;
         index++) {
        written |= shadow->flags[index] & CELL_WRITTEN;
        if (finder->follows_indirect)
            count_against_indirect(finder, shadow, index, touch);
        if (finder->kind == ACCESS_STORE)
            write_cell(finder, shadow, index, touch);
        else
            read_cell(finder, shadow, index, touch);
    }
    return written;
}

static void check_direct(RaceFinder *finder, Shadow *shadow, uint32_t index,
                         const ThreadSet *threads)
{
    const Event *event = &finder->check->events[index];
    const SharedAccess *access = &event->access;
    finder->kind = access->kind;
    finder->initialises = initialises(event);
    finder->follows_indirect = shadow->indirect > finder->order.forgotten &&
                               (shadow->indirect > finder->order.synced || shadow->has_async) &&
                               kinds_clash(finder, shadow->indirect - 1, index);
    uint32_t bytes = piece_bytes(event);
    bool yields = event->inst->op == IR_LOAD ||
                  (event->inst->op == IR_ATOMIC && event->inst->result_count == 1);
    bool reads_one_cell = access->kind == ACCESS_LOAD && access->rows == 1 &&
                          bytes == 1U << shadow->cell_bits && !finder->follows_indirect &&
                          !shadow->has_atomics;
    for (uint32_t piece = 0; piece * bytes < access->bytes; piece++) {
        if (piece < 32 && access->unused_pieces >> piece & 1)
            continue;
        EACH_THREAD (thread, threads) {
            Touch touch = {index, thread};
            int64_t offset = wrapping_sum(numbers_at(&access->offsets, thread), piece, bytes);
            if (reads_one_cell && read_settled_cell(finder->settled, shadow, offset, touch))
                continue;
            for (uint32_t row = 0; row < access->rows; row++)
                if (!touch_bytes(finder, shadow, touch, wrapping_sum(offset, access->pitch, row),
                                 bytes) &&
                    yields && piece < MOST_PIECES)
                    note_unwritten(finder->check, touch, piece);
        }
    }
    shadow->written_unseen |= access->partial && access->kind == ACCESS_STORE;
}

static void assume_all_written(RaceFinder *finder)
{
    for (size_t i = 0; i < finder->shadows.objects.count; i++)
        ((Shadow *)finder->shadows.objects.items[i])->written_unseen = true;
}

static void visit(void *context, uint32_t index, const ThreadSet *threads)
{
    RaceFinder *finder = context;
    BlockCheck *check = finder->check;
    HappensBefore *order = &finder->order;
    const Event *event = &check->events[index];
    if (event->kind != EVENT_ACCESS || !event->access.region || event->access.remote) {
        if (event->kind == EVENT_ACCESS ? event->access.kind != ACCESS_LOAD
                                        : event->skipped & LOOP_WRITES_SHARED)
            assume_all_written(finder);
        return;
    }
    /* Once a barrier has been asked for, the rest is checked as if it were there. */
    if (intmap_find(&finder->cured, (uintptr_t)event->inst) && index > order->forgotten)
        order->forgotten = index;
    Shadow *shadow = shadow_of(finder, event->access.region);
    uint32_t settled =
        shadow->has_async || order->forgotten > order->synced ? order->forgotten : order->synced;
    finder->settled = pack((Touch){settled, 0});
    finder->conflicts = false;
    if (event->access.offsets.lanes)
        check_direct(finder, shadow, index, threads);
    else
        check_indirect(finder, shadow, index);
    if (!finder->conflicts)
        return;
    conflict_report(check, &finder->worst);
    /* What looked unwritten was read too early. */
    if (finder->worst.early)
        finder->read_too_early = true;
    if (gravity(finder->check, &finder->worst) > 0) {
        intmap_slot(check->arena, &finder->cured, (uintptr_t)event->inst);
        order->forgotten = index > order->forgotten ? index : order->forgotten;
    }
}

void races_check(BlockCheck *check)
{
    const Program *last = NULL;
    for (const Event *event = check->events; event < check->events + check->event_count; event++) {
        const IrInst *spin = event->bb->program == last ? NULL : spins_find(event->bb->program);
        last = event->bb->program;
        if (spin) {
            check_give_up(check, spin, "threads order themselves by this flag or lock");
            return;
        }
    }
    RaceFinder *finder = ARENA_NEW(check->arena, RaceFinder);
    finder->check = check;
    make_shadows(finder);
    order_replay(&finder->order, check, visit, finder);
    if (finder->read_too_early || finder->order.stopped)
        check->unwritten = NULL;
}
