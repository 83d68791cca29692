/* Turns the steps of a running block into events. */
#include "analysis/resources/reach.h"
#include "analysis/warps/interpreter.h"
#include "analysis/warps/warps.h"
#include "base/text.h"

enum {
    ACCESSES_PER_STEP = 16, /* checking so many threads' words takes about as long as a step */
    WARPGROUP_THREADS = 4 * WARP_LANES,
    CHUNK_BYTES = 16, /* the least that ldmatrix, wgmma and a bulk copy move */
    SEARCHED_INPUTS = 48,
    LARGEST_ACCESS_BYTES = 256 << 10,
};

static Decider decider_of(const Path *path)
{
    if (path_is_certain(path))
        return DECIDED_BY_INDICES;
    return path->scattered ? DECIDED_BY_THREAD_DATA : DECIDED_BY_UNIFORM_DATA;
}

/* The pointer holds until the next event. */
static Event *add_event(Interpreter *interp, EventKind kind, const IrInst *inst, const Path *path)
{
    Recording *recording = interp->recording;
    VEC_PUSH(interp->arena, &recording->events,
             (Event){kind, decider_of(path), path->assumed, .inst = inst, .bb = interp->frame->bb,
                     .scope = interp->lockstep.axes.scope, .mask = path->mask});
    interp->lockstep.pool.steps += 2;
    return VEC_LAST(&recording->events);
}

static ThreadNumbers numbers_of(Event *event, const Value *value)
{
    event->assumed_operands |= (value->flags & VALUE_ASSUMED) != 0;
    return (ThreadNumbers){value->base, value_is_data(value) ? NULL : value->lanes};
}

/* 32-bit arithmetic may lose a pointer's region, but shared addresses are laid out as on a GPU. */
static const Region *region_at(const Interpreter *interp, const Value *address, const Mask *mask)
{
    if (address->region && !(address->flags & VALUE_MIXED))
        return address->region;
    if (value_is_data(address))
        return NULL;
    Range range = lanes_range(interp->recording->pool, address->lanes, mask);
    for (size_t i = 0; i < interp->recording->regions.count; i++) {
        const Region *region = interp->recording->regions.items[i];
        int64_t start = wrapping_sum(region->start, address->base, -1);
        int64_t bytes = region->bounded ? region->bytes : LARGEST_ACCESS_BYTES;
        if (range.low >= start && range.high < wrapping_sum(start, bytes, 1))
            return region;
    }
    return NULL;
}

/* NULL if the address is not in shared memory. */
static SharedAccess *add_access(Interpreter *interp, const IrInst *inst, const Path *path,
                                const Value *address, AccessKind kind, uint32_t bytes)
{
    /* A small number, such as a null pointer's element, would pass for a shared address. */
    bool is_global = inst->space == SPACE_GLOBAL &&
                     (inst->op == IR_LOAD || inst->op == IR_STORE || inst->op == IR_ATOMIC);
    if (path->mask->threads == 0 || is_global)
        return NULL;
    const Region *region = region_at(interp, address, path->mask);
    /* A generic pointer that was loaded may point anywhere. */
    bool may_be_shared =
        inst->space == SPACE_SHARED ||
        (inst->space == SPACE_GENERIC && address->flags & (VALUE_DATA | VALUE_MIXED));
    if (region && region->space != SPACE_SHARED)
        region = NULL;
    if (!region && !may_be_shared)
        return NULL;
    Event *event = add_event(interp, EVENT_ACCESS, inst, path);
    const LoopFrame *loop = interp->frame->loop_frame;
    event->needs_long_loop = loop && (value_moves(address) & loop->open_axis) != 0;
    event->access = (SharedAccess){region,
                                   numbers_of(event, address),
                                   kind,
                                   bytes,
                                   .rows = 1,
                                   .team = 1,
                                   .queue = QUEUE_NONE,
                                   .remote = address->flags & VALUE_REMOTE};
    if (region)
        event->access.offsets.base = wrapping_sum(address->base, region->start, -1);
    else
        event->access.offsets.lanes = NULL;
    interp->lockstep.pool.steps +=
        (uint64_t)path->mask->threads * ((bytes + 3) / WORD_BYTES) / ACCESSES_PER_STEP;
    return &event->access;
}

static void note_copy(SharedAccess *access, const Value *source, int64_t offset)
{
    if (value_is_data(source))
        return;
    access->stored_kind = STORED_COPY;
    access->stored = (ThreadNumbers){wrapping_sum(source->base, offset, 1), source->lanes};
}

/* A global load that floating-point arithmetic passes on to this value, at an address that is known
 * and differs among threads; or NULL. */
static const Value *find_input(const CallFrame *frame, IrId id, unsigned *budget)
{
    const IrInst *inst = &frame->program->function->insts.items[id];
    if (*budget == 0)
        return NULL;
    --*budget;
    if (inst->op == IR_LOAD && inst->space == SPACE_GLOBAL) {
        const Value *address = &frame->values[frame->program->registers[inst->operands[0]]];
        bool varies = address->lanes && address->lanes->low != address->lanes->high;
        return varies && !value_is_data(address) ? address : NULL;
    }
    bool passes_on = (inst->op >= IR_FADD && inst->op <= IR_FMAX) || inst->op == IR_FP_CONVERT ||
                     inst->op == IR_PHI || inst->op == IR_RESULT;
    const Value *input = NULL;
    for (uint32_t i = inst->operand_count; passes_on && !input && i-- > 0;)
        input = find_input(frame, inst->operands[i], budget);
    return input;
}

static void note_stored(const Interpreter *interp, const Step *step, SharedAccess *access)
{
    const Program *program = interp->frame->program;
    const IrInst *insts = program->function->insts.items;
    const IrInst *value = &insts[step->inst->operands[1]];
    const IrInst *load = value->op == IR_RESULT ? &insts[value->operands[0]] : value;
    if (load->op == IR_LOAD && load->space == SPACE_GLOBAL && !(load->flags & IR_FLAG_GUARDED) &&
        program->flow->loop[load->block] == program->flow->loop[step->inst->block]) {
        int64_t piece = value->op == IR_RESULT ? value->index * ir_type_bits(value->type) / 8 : 0;
        note_copy(access, &interp->frame->values[program->registers[load->operands[0]]],
                  load->imm + piece);
    } else if (step->in[1] != IR_NONE) {
        const Value *number = interpreter_operand(interp, step, 1);
        if (number->lanes && !value_is_data(number)) {
            access->stored_kind = STORED_NUMBER;
            access->stored = (ThreadNumbers){number->base, number->lanes};
        }
    } else if (ir_type_is_float(value->type)) {
        const Value *input =
            find_input(interp->frame, step->inst->operands[1], &(unsigned){SEARCHED_INPUTS});
        if (input) {
            access->stored_kind = STORED_DERIVED;
            access->stored = (ThreadNumbers){input->base, input->lanes};
        }
    }
}

static uint32_t unused_pieces(const IrInst *load)
{
    uint32_t unused =
        load->result_count > 1 && load->result_count < 32 ? (1U << load->result_count) - 1 : 0;
    for (const IrInst *result = load + 1; unused && result->op == IR_RESULT; result++)
        unused &= ~(1U << result->index);
    return unused;
}

static void record_plain(Interpreter *interp, const Step *step, const Path *path,
                         const Value *address)
{
    const IrInst *inst = step->inst;
    AccessKind kind = inst->op == IR_LOAD ? ACCESS_LOAD : ACCESS_STORE;
    SharedAccess *access = add_access(interp, inst, path, address,
                                      inst->op == IR_ATOMIC ? ACCESS_ATOMIC : kind, inst->bytes);
    if (access && inst->op == IR_LOAD)
        access->unused_pieces = unused_pieces(inst);
    if (access && inst->op == IR_STORE)
        note_stored(interp, step, access);
    if (access && inst->op == IR_COPY_ASYNC) {
        access->queue = QUEUE_COPY;
        note_copy(access, interpreter_operand(interp, step, 1), 0);
    }
}

static Path first_lanes(Interpreter *interp, Path path, int64_t lanes)
{
    Value among = value_truth(value_below(&interp->lockstep, &interp->lane, lanes, 0));
    return access_narrow(interp, path, &among);
}

/* False if threads differ in it, or if it is unknown. */
static bool uniform_number(Interpreter *interp, const Value *value, int64_t *number)
{
    Range range = {0};
    bool known = !value_is_data(value) && value_range(&interp->lockstep, value, &range);
    *number = range.low;
    return known && range.low == range.high;
}

static void record_tile(Interpreter *interp, const Step *step, const Path *path,
                        const Value *address)
{
    const IrInst *inst = step->inst;
    const IrTile *tile = inst->tile;
    Path callers = first_lanes(interp, *path, tile->per_lane_rows ? tile->rows : 1);
    SharedAccess *access =
        add_access(interp, inst, &callers, address,
                   inst->op == IR_TILE_LOAD ? ACCESS_LOAD : ACCESS_STORE, tile->row_bytes);
    if (!access)
        return;
    access->team = WARP_LANES;
    if (tile->per_lane_rows)
        return;
    Value stride = access_operand(interp, step, 1);
    int64_t elements;
    access->partial = !uniform_number(interp, &stride, &elements);
    access->rows = access->partial ? 1 : tile->rows;
    access->pitch = access->partial ? 0 : elements * tile->element_bits / 8;
    VEC_LAST(&interp->recording->events)->assumed_operands |= (stride.flags & VALUE_ASSUMED) != 0;
    interp->lockstep.pool.steps += (uint64_t)callers.mask->threads * tile->rows *
                                   (tile->row_bytes / WORD_BYTES) / ACCESSES_PER_STEP;
}

/* memcpy and memset. */
static void record_bulk(Interpreter *interp, const Step *step, const Path *path,
                        const Value *address)
{
    Value length = access_operand(interp, step, 2);
    int64_t bytes;
    Value target = *address;
    if (!uniform_number(interp, &length, &bytes) || bytes < 0 ||
        bytes > LARGEST_ACCESS_BYTES / path->mask->threads) {
        target.flags |= VALUE_DATA;
        bytes = 0;
    }
    target.flags |= length.flags & VALUE_ASSUMED;
    if (step->inst->op == IR_BULK_COPY) {
        Value source = access_operand(interp, step, 1);
        source.flags |= length.flags & VALUE_ASSUMED;
        if (source.region && source.region->space == SPACE_SHARED && bytes > 0)
            add_access(interp, step->inst, path, &source, ACCESS_LOAD, (uint32_t)bytes);
    }
    add_access(interp, step->inst, path, &target, ACCESS_STORE, (uint32_t)bytes);
}

void recording_add_access(Interpreter *interp, const Step *step, const Path *path,
                          const Value *address)
{
    const IrInst *inst = step->inst;
    if (inst->op == IR_BULK_COPY || inst->op == IR_BULK_FILL)
        record_bulk(interp, step, path, address);
    else if (inst->tile)
        record_tile(interp, step, path, address);
    else
        record_plain(interp, step, path, address);
}

/* Without its tensor map a copy's size is a guess, so only its first bytes count. */
void recording_add_tma(Interpreter *interp, const Step *step, const Path *path)
{
    const IrInst *inst = step->inst;
    interp->log.sampled = false;
    int64_t bytes = tma_run(interp, inst, path);
    bool partial = bytes <= 0 || bytes > LARGEST_ACCESS_BYTES || interp->log.sampled;
    Value shared = access_operand(interp, step, TMA_SHARED);
    SharedAccess *access =
        add_access(interp, inst, path, &shared, inst->kind == TMA_LOAD ? ACCESS_STORE : ACCESS_LOAD,
                   partial ? CHUNK_BYTES : (uint32_t)bytes);
    if (!access) {
        recording_add_opaque(interp, inst);
        return;
    }
    access->partial = partial;
    access->queue = inst->kind == TMA_LOAD ? QUEUE_MBARRIER : QUEUE_BULK;
    Value barrier = access_operand(interp, step, TMA_BARRIER);
    Value receivers = access_operand(interp, step, TMA_MULTICAST);
    if (!((barrier.flags | receivers.flags) & (VALUE_DATA | VALUE_REMOTE)) && receivers.base == 0)
        access->mbarrier = (ThreadNumbers){barrier.base, barrier.lanes};
}

/* To the search for races, initialising an mbarrier is a store and using it is an atomic. */
static void record_sync(Interpreter *interp, const Step *step, const Path *path)
{
    const IrInst *inst = step->inst;
    Value operands[3] = {0};
    /* A reducing barrier's predicate is no number. */
    for (uint32_t i = 0; i < step->count && i < COUNT_OF(operands); i++)
        if (interpreter_operand(interp, step, i)->lanes)
            operands[i] = access_operand(interp, step, i);
    if (inst->op == IR_MBARRIER) {
        operands[0].base = wrapping_sum(operands[0].base, inst->imm, 1);
        AccessKind kind = inst->kind == MBARRIER_INIT ? ACCESS_STORE : ACCESS_ATOMIC;
        if (operands[0].flags & VALUE_REMOTE)
            operands[0].flags |= VALUE_DATA;
        else if (inst->kind != MBARRIER_INVALIDATE && !value_is_data(&operands[0]))
            add_access(interp, inst, path, &operands[0], kind, sizeof(uint64_t));
    }
    Event *event = add_event(interp, EVENT_SYNC, inst, path);
    for (uint32_t i = 0; i < step->count && i < COUNT_OF(operands); i++)
        event->operands[i] = numbers_of(event, &operands[i]);
    /* A token differs from phase to phase, and is never looked at. */
    bool takes_token = inst->op == IR_MBARRIER && inst->kind == MBARRIER_WAIT;
    uint64_t digest = (uint64_t)(inst - interp->frame->program->function->insts.items);
    for (uint32_t i = 0; i < 2U - takes_token; i++)
        if (event->operands[i].lanes)
            digest =
                scramble(digest + (uint64_t)event->operands[i].base) + event->operands[i].lanes->id;
    interp->recording->sync_digest += digest;
}

static void record_exchange(Interpreter *interp, const Step *step, const Path *path)
{
    const IrInst *inst = step->inst;
    uint32_t place = inst->op == IR_SHUFFLE ? 3 : 1;
    if (inst->op == IR_VOTE && inst->kind == VOTE_ACTIVE_MASK)
        return;
    Event *event = add_event(interp, EVENT_EXCHANGE, inst, path);
    if (step->count > place)
        event->operands[0] = numbers_of(event, interpreter_operand(interp, step, place));
    event->assumed_mask = event->assumed_operands;
    if (inst->op != IR_SHUFFLE)
        return;
    Operation operation = {
        inst,
        interp->frame->program->function->insts.items,
        {&interp->lane, interpreter_operand(interp, step, 1), interpreter_operand(interp, step, 2)},
        3};
    Value sources = evaluate_exchange(&interp->lockstep, &operation);
    event->operands[1] = numbers_of(event, &sources);
}

static void record_select(Interpreter *interp, const Step *step, const Path *path)
{
    const Value *condition = interpreter_operand(interp, step, 0);
    if (condition->yes != condition->maybe)
        return;
    add_event(interp, EVENT_SELECT, step->inst, path)->chosen = condition->yes;
}

/* A descriptor holds the address of its tile, in units of 16 bytes. How far the tile reaches
 * depends on its layout, so only its first bytes count. */
static void record_wgmma(Interpreter *interp, const IrInst *inst, const Path *path)
{
    const Program *program = interp->frame->program;
    Path leaders = first_lanes(interp, *path, 1);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        if (program->function->insts.items[inst->operands[i]].type != TYPE_I64)
            continue;
        const Value *descriptor = &interp->frame->values[program->registers[inst->operands[i]]];
        Value zero = value_constant(&interp->lockstep, 0);
        Value units = value_wrap(&interp->lockstep, descriptor, 14, false);
        Value address = value_sum(&interp->lockstep, &zero, &units, CHUNK_BYTES);
        SharedAccess *access =
            value_is_data(&address)
                ? NULL
                : add_access(interp, inst, &leaders, &address, ACCESS_LOAD, CHUNK_BYTES);
        if (access) {
            access->team = WARPGROUP_THREADS;
            access->queue = QUEUE_WGMMA;
            access->partial = true;
        }
    }
}

void recording_add_step(Interpreter *interp, const Step *step)
{
    const IrInst *inst = step->inst;
    Path path = interp->path;
    if (step->guard != IR_NONE)
        path = access_narrow(interp, path, &interp->frame->values[step->guard]);
    if (path.mask->threads == 0)
        return;
    if (inst->op == IR_SELECT)
        record_select(interp, step, &path);
    else if (inst->op == IR_MMA)
        record_wgmma(interp, inst, &path);
    else if (inst->op <= IR_WARP_REDUCE)
        record_exchange(interp, step, &path);
    else
        record_sync(interp, step, &path);
}

bool recording_add_visit(Interpreter *interp, const BasicBlock *bb)
{
    Recording *recording = interp->recording;
    recording->assumed |= interp->log.assumed;
    if (!recording->stop && interp->lockstep.pool.steps > RECORDING_LAST_STEP) {
        recording->stop = bb->end;
        recording->events_before_stop = recording->events.count;
    }
    if (!recording->stop)
        add_event(interp, EVENT_VISIT, bb->end, &interp->path);
    return !recording->stop;
}

void recording_add_opaque(Interpreter *interp, const IrInst *inst)
{
    if (inst->op != IR_CALL || !inst->name ||
        !text_is_one_of(inst->name, "vprintf malloc free __assertfail"))
        add_event(interp, EVENT_OPAQUE, inst, &interp->path)->skipped =
            LOOP_WRITES_SHARED | LOOP_SYNCS_OTHERWISE;
}

void recording_add_gap(Interpreter *interp, const IrLoop *loop, const Path *path, unsigned skipped)
{
    const BasicBlock *latch = &interp->frame->program->basic_blocks[*VEC_LAST(&loop->blocks)];
    add_event(interp, EVENT_GAP, latch->end, path)->skipped = skipped;
}

/* The dynamic array has no known end, so it comes last. */
static void lay_out_shared(Interpreter *interp)
{
    const IrModule *module = interp->module;
    CallReach reach = reach_compute(interp->arena, module, interp->kernel);
    Index seen = {0};
    for (int dynamic = 0; dynamic <= 1; dynamic++) {
        for (size_t f = 0; f < reach.functions.count; f++) {
            const IrFunction *function = &module->functions.items[reach.functions.items[f]];
            for (const IrInst *leaf = function->insts.items; ir_is_leaf(leaf); leaf++) {
                const IrVariable *variable =
                    leaf->op == IR_ADDRESS ? &module->variables.items[leaf->index] : NULL;
                if (!variable || variable->space != SPACE_SHARED || variable->dynamic != dynamic)
                    continue;
                Region *region = inputs_leaf(interp, leaf).region;
                void **slot = index_slot(interp->arena, &seen, (uintptr_t)region);
                if (!*slot)
                    VEC_PUSH(interp->arena, &interp->recording->regions, region);
                *slot = region;
            }
        }
    }
}

Recording recording_make(const IrModule *module, const IrFunction *kernel,
                         const Placement *placement, const LaunchSetup *setup, int64_t rank)
{
    Recording recording = {arena_new()};
    Interpreter *interp = ARENA_NEW(recording.arena, Interpreter);
    *interp =
        (Interpreter){recording.arena, module, kernel, placement, setup, .recording = &recording};
    recording.pool = &interp->lockstep.pool;
    grid_prepare(interp, WARPS_RUN_EVERYTHING);
    lay_out_shared(interp);
    grid_probe(interp, rank);
    if (recording.stop)
        recording.events.count = recording.events_before_stop;
    for (unsigned i = 0; i < 3; i++)
        recording.block[i] = interp->block[i];
    return recording;
}

void recording_free(Recording *recording)
{
    lanes_close(recording->pool);
    arena_free(recording->arena);
}
