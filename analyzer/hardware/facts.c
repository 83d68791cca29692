/* From a launch's Work to its Facts: first the causes that are removed, then the sums that do
 * not depend on the GPU. */
#include "hardware/facts.h"

#include <math.h>

enum {
    NEARBY_RUN = 4,    /* of 256 blocks, which reach DRAM at about the same time */
    SLICE_BYTES = 512, /* neighbouring addresses that one slice of L2 serves */
};

/* For a run that was stored without the count. */
static const double UNKNOWN_IMAD_SHARE = 0.25;

const char *const loss_cause_names[] = {"uncoalesced", "bank-conflicts", "local-memory",
                                        "divergence",  "occupancy",      "small-grid",
                                        "dispatch",    "latency",        NULL};

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

double facts_warp_fill(uint32_t threads)
{
    return ratio(threads, ceil((double)threads / WARP_SIZE) * WARP_SIZE);
}

double facts_tensor_flops(const Work *work, TensorType type)
{
    for (TensorType each = TENSOR_F16; each < TENSOR_TYPE_COUNT; each++)
        if (work->tensor.dense_flops[each] > 0)
            return work->tensor.dense_flops[type];
    return type == TENSOR_F16 ? work->flops_tensor : 0;
}

static void resolve_conflicts(MemoryWork *memory)
{
    memory->wavefronts = fmin(memory->wavefronts, memory->ideal_wavefronts);
}

static void coalesce(MemoryWork *memory)
{
    memory->sectors = fmin(memory->sectors, memory->ideal_sectors);
    memory->lines =
        fmin(memory->lines, fmax(memory->requests, memory->sectors * SECTOR_BYTES / LINE_BYTES));
    memory->partial_sectors = 0;
    resolve_conflicts(memory);
}

static void pack(Footprint *footprint)
{
    Extent *extents[] = {&footprint->read, &footprint->written, &footprint->touched};
    for (size_t i = 0; i < COUNT_OF(extents); i++)
        extents[i]->sector_bytes = extents[i]->piece_bytes = extents[i]->useful_bytes;
}

static void remove_uncoalesced(Work *work)
{
    work->uncached_load_sectors *=
        ratio(work->global_load.ideal_sectors, work->global_load.sectors);
    coalesce(&work->global_load);
    coalesce(&work->global_store);
    coalesce(&work->global_atomic);
    coalesce(&work->texture);
    for (size_t i = 0; i < WORK_RUN_COUNT; i++)
        pack(&work->runs[i]);
    pack(&work->launch);
    pack(&work->pass);
    work->refetched_sectors = 0;
}

static void remove_local_memory(Work *work)
{
    double loads = work->global_load.requests + work->texture.requests;
    double global_share = ratio(loads, loads + work->local_load.requests);
    if (work->local_load.requests > 0) {
        work->chain.global_rounds *= global_share;
        work->chain.global_loads *= global_share;
        work->chain.prefetched_rounds *= global_share;
        work->chain.stale_rounds *= global_share;
    }
    work->warp_instructions -= work->local_load.requests + work->local_store.requests;
    work->local_load = work->local_store = (MemoryWork){0};
    work->local_bytes_per_thread = 0;
}

static void remove_divergence(Work *work, uint32_t threads)
{
    double split = ratio(work->divergent_instructions, work->warp_instructions);
    double unsplit = fmax(1 - split, 1.0 / WARP_SIZE), needed = unsplit * facts_warp_fill(threads);
    work->chain.instructions *= unsplit;
    work->chain.arithmetic_depth *= unsplit;
    double *counts[] = {&work->warp_instructions, &work->pipes.fp32,    &work->pipes.fp64,
                        &work->pipes.half,        &work->pipes.integer, &work->pipes.imad,
                        &work->pipes.special};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] *= needed;
}

static void remove_causes(Work *work, BlockNeeds *needs, LossCauses removed)
{
    if (removed & CAUSE_BIT(LOSS_UNCOALESCED))
        remove_uncoalesced(work);
    if (removed & CAUSE_BIT(LOSS_BANK_CONFLICTS)) {
        resolve_conflicts(&work->shared_load);
        resolve_conflicts(&work->shared_store);
        resolve_conflicts(&work->shared_atomic);
        resolve_conflicts(&work->constant);
    }
    if (removed & CAUSE_BIT(LOSS_DIVERGENCE))
        remove_divergence(work, needs->threads);
    if (removed & CAUSE_BIT(LOSS_LOCAL_MEMORY))
        remove_local_memory(work);
    if (removed & CAUSE_BIT(LOSS_OCCUPANCY))
        *needs = (BlockNeeds){.threads = needs->threads};
}

static void gather_instructions(const Work *work, double *facts)
{
    facts[FACT_INSTRUCTIONS] = work->warp_instructions;
    facts[FACT_FP32] = work->pipes.fp32;
    facts[FACT_FP64] = work->pipes.fp64;
    facts[FACT_HALF] = work->pipes.half;
    double imad =
        work->pipes.imad > 0 ? work->pipes.imad : work->pipes.integer * UNKNOWN_IMAD_SHARE;
    facts[FACT_INTEGER] = work->pipes.integer - imad;
    facts[FACT_SPECIAL] = work->pipes.special;
    facts[FACT_WARPGROUP_SHARE] = ratio(work->tensor.warpgroup_flops, work->flops_tensor);
    for (TensorType type = TENSOR_F16; type < TENSOR_TYPE_COUNT; type++)
        facts[FACT_TENSOR_FLOPS + (size_t)type] = facts_tensor_flops(work, type);
}

static double cached_cycles(const MemoryWork *memory)
{
    return fmax(memory->wavefronts, memory->lines / TAGS_PER_CYCLE);
}

/* Local memory is interleaved so that each lane has a bank of its own. */
static double local_cycles(const MemoryWork *memory)
{
    return fmax(fmax(memory->requests, memory->ideal_wavefronts), memory->lines / TAGS_PER_CYCLE);
}

static void gather_l1(const Work *work, double *facts)
{
    double cached = cached_cycles(&work->global_load) + cached_cycles(&work->global_store) +
                    cached_cycles(&work->global_atomic) + cached_cycles(&work->texture) +
                    local_cycles(&work->local_load) + local_cycles(&work->local_store);
    double shared = work->shared_load.wavefronts + work->shared_store.wavefronts +
                    fmax(work->shared_atomic.wavefronts, work->shared_atomic.serial_lanes);
    facts[FACT_MEMORY] =
        work->global_load.requests + work->global_store.requests + work->global_atomic.requests +
        work->local_load.requests + work->local_store.requests + work->shared_load.requests +
        work->shared_store.requests + work->shared_atomic.requests + work->pipes.shuffle;
    facts[FACT_L1_CYCLES] = cached + shared + work->pipes.shuffle + work->pipes.barrier;
    facts[FACT_L1_LOAD_CYCLES] = cached_cycles(&work->global_load) + cached_cycles(&work->texture);
    facts[FACT_COPY_CYCLES] = fmin(work->copy_wavefronts, cached + shared);
    facts[FACT_REFETCHED_SECTORS] = work->refetched_sectors;
    facts[FACT_ASYNC_CYCLES] =
        work->tensor.operand_wavefronts + (work->tma.shared_bytes / LINE_BYTES);
    facts[FACT_CONSTANT_CYCLES] = work->constant.wavefronts - work->constant.requests;
    facts[FACT_CONSTANT_WORDS] = work->indexed_constant_words;
    facts[FACT_CONSTANT_BYTES] = work->indexed_constant_bytes;
}

/* A block's reads are its own, or shared with others. The growth of the footprint gives the first
 * part; what is left of a long run without it is the data that blocks share. L1 serves that only
 * where all blocks share the same, since neighbouring blocks go to different SMs. */
static void gather_common_data(const Work *work, double blocks, double *facts)
{
    double block_bytes = work->runs[0].read.sector_bytes;
    double own_bytes =
        fmin(block_bytes, ratio(work->launch.read.sector_bytes - block_bytes, blocks - 1));
    double common_bytes = block_bytes - fmax(own_bytes, 0);
    double data_bytes = common_bytes, length = 1;
    for (size_t i = 1; i < WORK_RUN_COUNT; i++) {
        length = fmin(length * WORK_RUN_GROWTH, blocks);
        double shared_bytes = work->runs[i].read.sector_bytes - length * own_bytes;
        common_bytes = fmax(fmin(common_bytes, shared_bytes), 0);
        data_bytes = fmax(data_bytes, shared_bytes);
    }
    facts[FACT_COMMON_LOAD_BYTES] = blocks * common_bytes * ratio(common_bytes, data_bytes);
    facts[FACT_COMMON_DATA_BYTES] = data_bytes;
}

/* L1 merges stores that fill one sector between them, as those to the members of a small structure
 * do, while each spans few lines. The curve is that of the copy_records microbenchmark. */
static double unmerged_store_share(const Work *work, double blocks)
{
    const double merged_lines = 5.7;
    const MemoryWork *stores = &work->global_store;
    const Extent *block = &work->runs[0].written;
    double fewest = fmax(blocks * block->sector_bytes / SECTOR_BYTES,
                         stores->ideal_sectors * ratio(block->sector_bytes, block->useful_bytes));
    double repeats = stores->sectors - fewest;
    double room = fmin(merged_lines * ratio(stores->requests, stores->lines), 1);
    return 1 - room * room * room *
                   ratio(fmin(fmax(repeats, 0), stores->partial_sectors), stores->sectors);
}

static void gather_requests(const Work *work, BlockNeeds needs, double blocks, double *facts)
{
    double bypass_bytes = (work->refetched_sectors * SECTOR_BYTES) + work->tma.load_bytes;
    double load_bytes =
        ((work->global_load.sectors + work->texture.sectors) * SECTOR_BYTES) + bypass_bytes;
    double uncached_bytes = (work->uncached_load_sectors * SECTOR_BYTES) + bypass_bytes;
    double first_bytes = fmax(blocks * work->runs[0].read.sector_bytes, uncached_bytes);
    /* The typical block may be one that does less than others. */
    first_bytes = fmax(first_bytes,
                       work->launch.read.sector_bytes - work->global_atomic.sectors * SECTOR_BYTES);
    gather_common_data(work, blocks, facts);
    facts[FACT_LOAD_BYTES] = load_bytes;
    facts[FACT_FIRST_LOAD_BYTES] = fmin(first_bytes, load_bytes);
    facts[FACT_COMMON_LOAD_BYTES] =
        fmin(facts[FACT_COMMON_LOAD_BYTES], load_bytes - uncached_bytes);
    facts[FACT_TMA_LOAD_BYTES] = work->tma.load_bytes;
    facts[FACT_LOAD_REQUESTS] = work->global_load.requests + work->texture.requests;
    facts[FACT_LOAD_LINES] = work->global_load.lines + work->texture.lines + work->tma.load_lines;
    facts[FACT_REUSE_DISTANCE_BYTES] = work->reuse_distance_bytes;
    double sent = unmerged_store_share(work, blocks);
    facts[FACT_STORE_BYTES] =
        (sent * work->global_store.sectors * SECTOR_BYTES) + work->tma.store_bytes;
    facts[FACT_STORE_LINES] =
        sent * work->global_store.lines + work->local_store.lines + work->tma.store_lines;
    facts[FACT_LOCAL_LOAD_BYTES] = work->local_load.sectors * SECTOR_BYTES;
    facts[FACT_LOCAL_STORE_BYTES] = work->local_store.sectors * SECTOR_BYTES;
    facts[FACT_BLOCK_LOCAL_BYTES] = work->local_bytes_per_thread * needs.threads;
}

static void gather_atomics(const Work *work, double *facts)
{
    const MemoryWork *atomics = &work->global_atomic;
    double serial =
        work->hottest_atomic_requests * fmax(1, ratio(atomics->serial_lanes, atomics->requests));
    /* As if every address were as busy as the busiest, and they lay side by side. */
    double target_bytes = sizeof(float) * ratio(atomics->lanes, serial);
    facts[FACT_ATOMIC_SECTORS] = atomics->sectors;
    facts[FACT_ATOMIC_SLICE_SECTORS] =
        serial > 0 ? atomics->sectors / fmax(1, target_bytes / SLICE_BYTES) : 0;
    facts[FACT_ATOMIC_SERIAL] = serial;
}

/* The share of sectors that are alone in their piece, and whose request has no other in the line.
 */
static double lone_share(const Extent *extent, const MemoryWork *memory)
{
    double alone = ratio(extent->piece_bytes - extent->sector_bytes, extent->sector_bytes);
    return alone * (memory->sectors > 0 ? fmax(2 * memory->lines / memory->sectors - 1, 0) : 1);
}

static void gather_footprints(const Work *work, double *facts)
{
    const Footprint *all = &work->launch;
    facts[FACT_DISTINCT_READ_BYTES] = all->read.piece_bytes;
    facts[FACT_DISTINCT_TOUCHED_BYTES] = all->touched.piece_bytes;
    facts[FACT_DISTINCT_WRITE_BYTES] = all->written.sector_bytes;
    facts[FACT_PASSES] = work->passes;
    facts[FACT_PASS_READ_BYTES] = work->pass.read.piece_bytes;
    /* A part-written sector is taken to be half written at most. */
    double unwritten_bytes = all->written.sector_bytes - all->written.useful_bytes;
    double unread_bytes = all->touched.sector_bytes - all->read.sector_bytes;
    facts[FACT_PARTIAL_WRITE_SHARE] =
        ratio(fmin(2 * unwritten_bytes, unread_bytes), all->written.sector_bytes);
    /* The footprint of a run may be blurred, but its pieces are never more alone than a block's. */
    facts[FACT_LONE_READ_SHARE] =
        fmin(lone_share(&work->runs[0].read, &work->global_load),
             lone_share(&work->runs[NEARBY_RUN].read, &work->global_load));
    facts[FACT_LONE_WRITE_SHARE] =
        fmin(lone_share(&work->runs[0].written, &work->global_store),
             lone_share(&work->runs[NEARBY_RUN].written, &work->global_store));
    facts[FACT_RANDOM_SHARE] =
        fmin(ratio(work->scattered_load_sectors + work->scattered_store_sectors,
                   work->global_load.sectors + work->global_store.sectors),
             1);
    /* If the typical block does more than the mean one, its runs overstate the others. */
    double atomic_bytes = work->global_atomic.sectors * SECTOR_BYTES, blocks = facts[FACT_BLOCKS];
    double reading =
        ratio(facts[FACT_LOAD_BYTES] + atomic_bytes, blocks * work->runs[0].read.sector_bytes);
    double writing =
        ratio((work->global_store.sectors * SECTOR_BYTES) + work->tma.store_bytes + atomic_bytes,
              blocks * work->runs[0].written.sector_bytes);
    for (size_t i = 0; i < WORK_RUN_COUNT; i++) {
        facts[FACT_RUN_READ_BYTES + i] = work->runs[i].read.piece_bytes * fmin(reading, 1);
        facts[FACT_RUN_WRITE_BYTES + i] = work->runs[i].written.sector_bytes * fmin(writing, 1);
        facts[FACT_RUN_TOUCHED_BYTES + i] = work->runs[i].touched.piece_bytes;
    }
}

static void gather_chain(const Chain *chain, double *facts)
{
    facts[FACT_GLOBAL_ROUNDS] = chain->global_rounds;
    facts[FACT_CHAIN_LOADS] = chain->global_loads;
    facts[FACT_LOADED_WORDS] = chain->loaded_words;
    facts[FACT_PREFETCHED_ROUNDS] = chain->prefetched_rounds;
    facts[FACT_PREFETCH_COVER] = chain->prefetch_cover;
    facts[FACT_TENSOR_ROUNDS] = chain->tensor_rounds;
    facts[FACT_SHARED_ROUNDS] = chain->shared_rounds;
    facts[FACT_ARITHMETIC_DEPTH] = chain->arithmetic_depth;
    facts[FACT_CHAIN_BARRIERS] = chain->barriers;
    facts[FACT_CHAIN_INSTRUCTIONS] = chain->instructions;
}

/* A run that was stored without fresh loads is taken to have no warps that share data. */
static void gather_fresh_loads(const Chain *chain, double *facts)
{
    double load_bytes = facts[FACT_LOAD_BYTES], first_bytes = facts[FACT_FIRST_LOAD_BYTES];
    bool is_known = chain->fresh_loads > 0 || chain->global_loads == 0;
    double loads =
        is_known ? chain->fresh_loads : chain->global_loads * ratio(first_bytes, load_bytes);
    facts[FACT_FRESH_LOADS] = loads;
    facts[FACT_STALE_ROUNDS] = is_known ? chain->stale_rounds : chain->global_rounds - loads;
    facts[FACT_FRESH_LOAD_BYTES] =
        fmax(load_bytes * fmin(ratio(loads, chain->global_loads), 1), first_bytes);
}

Facts facts_gather(const Work *work, BlockNeeds needs, double blocks, LossCauses removed)
{
    /* Far beyond any real count, and small enough that a float can hold a product of them. */
    const double largest = 1e17;

    Work changed = *work;
    remove_causes(&changed, &needs, removed);
    double facts[FACT_COUNT] = {
        [FACT_BLOCKS] = fmax(blocks, 1),
        [FACT_BLOCK_WARPS] = fmax(ceil((double)needs.threads / WARP_SIZE), 1),
        [FACT_REGISTERS] = needs.registers,
        [FACT_SHARED_BYTES] = needs.shared_bytes,
        [FACT_BARRIERS] = needs.barriers,
        [FACT_IMBALANCE] = work->imbalance,
        [FACT_HAS_LATENCY] = !(removed & CAUSE_BIT(LOSS_LATENCY)),
        [FACT_HAS_DISPATCH] = !(removed & CAUSE_BIT(LOSS_DISPATCH)),
        [FACT_HAS_WHOLE_BLOCKS] = !(removed & CAUSE_BIT(LOSS_SMALL_GRID)),
    };
    gather_instructions(&changed, facts);
    gather_l1(&changed, facts);
    gather_requests(&changed, needs, blocks, facts);
    gather_atomics(&changed, facts);
    gather_footprints(&changed, facts);
    gather_chain(&changed.chain, facts);
    gather_fresh_loads(&changed.chain, facts);

    Facts row;
    for (size_t i = 0; i < FACT_COUNT; i++)
        row.of[i] = facts[i] > 0 ? (float)(facts[i] < largest ? facts[i] : largest) : 0;
    return row;
}
