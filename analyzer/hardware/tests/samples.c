#include "hardware/tests/samples.h"

#include <math.h>
#include <stdlib.h>

static Extent strided_extent(double floats, uint32_t stride)
{
    return (Extent){4 * floats, floats * fmin(4.0 * stride, 32), floats * fmin(4.0 * stride, 64)};
}

static Footprint copy_footprint(double threads, uint32_t stride)
{
    Extent read = strided_extent(threads, stride), written = strided_extent(threads, 1);
    return (Footprint){read,
                       written,
                       {read.useful_bytes + written.useful_bytes,
                        read.sector_bytes + written.sector_bytes,
                        read.piece_bytes + written.piece_bytes}};
}

static MemoryWork strided_requests(double requests, uint32_t stride)
{
    double lines = requests * fmin(stride, WARP_SIZE);
    return (MemoryWork){.requests = requests,
                        .lanes = requests * WARP_SIZE,
                        .sectors = 4 * requests * fmin(stride, 8),
                        .ideal_sectors = 4 * requests,
                        .lines = lines,
                        .wavefronts = lines,
                        .ideal_wavefronts = requests};
}

Sample sample_copy(double blocks, uint32_t threads, uint32_t stride)
{
    double warps = blocks * ceil((double)threads / WARP_SIZE);
    Work work = {
        .blocks = blocks,
        .warps = warps,
        .busy_warps = warps,
        .imbalance = 1,
        .warp_instructions = 14 * warps,
        .pipes = {.integer = 11 * warps, .memory = 2 * warps, .control = warps},
        .global_load = strided_requests(warps, stride),
        .global_store = strided_requests(warps, 1),
        .launch = copy_footprint(blocks * threads, stride),
        .chain = {.global_rounds = 1, .arithmetic_depth = 4, .instructions = 14, .global_loads = 1},
    };
    for (int i = 0; i < WORK_RUN_COUNT; i++)
        work.runs[i] = copy_footprint(fmin(pow(WORK_RUN_GROWTH, i), blocks) * threads, stride);
    return (Sample){work, {.threads = threads, .registers = 16}};
}

static uint32_t up_to(unsigned short seed[3], uint32_t most)
{
    return 1 + (uint32_t)nrand48(seed) % most;
}

/* Small values are as likely as large ones. */
static uint32_t up_to_bits(unsigned short seed[3], uint32_t bits)
{
    return up_to(seed, 1U << up_to(seed, bits));
}

BlockNeeds sample_random_needs(unsigned short seed[3])
{
    BlockNeeds needs;
    needs.threads = up_to(seed, 2) == 1 ? up_to(seed, 1056) : WARP_SIZE * up_to_bits(seed, 5);
    needs.registers = up_to(seed, up_to(seed, 2) == 1 ? 64 : MAX_THREAD_REGISTERS);
    needs.shared_bytes = up_to_bits(seed, 18) - 1;
    needs.barriers = up_to_bits(seed, 4);
    return needs;
}

Sample sample_random(unsigned short seed[3])
{
    BlockNeeds needs = sample_random_needs(seed);
    double blocks = up_to_bits(seed, 22);
    Sample sample = sample_copy(blocks, needs.threads, up_to_bits(seed, 6));
    Work *work = &sample.work;
    double *per_warp[] = {&work->pipes.fp32,          &work->pipes.fp64,
                          &work->pipes.special,       &work->shared_load.wavefronts,
                          &work->global_load.sectors, &work->global_atomic.sectors,
                          &work->local_load.sectors,  &work->local_store.sectors};
    for (size_t i = 0; i < COUNT_OF(per_warp); i++)
        *per_warp[i] += work->warps * (up_to_bits(seed, 8) - 1);
    work->warp_instructions += work->pipes.fp32 + work->pipes.fp64 + work->pipes.special;
    work->reuse_distance_bytes = up_to_bits(seed, 20);
    work->local_bytes_per_thread = up_to_bits(seed, 10);
    work->chain.global_rounds = up_to_bits(seed, 8);
    work->chain.barriers = up_to_bits(seed, 6) - 1;
    sample.needs = needs;
    return sample;
}
