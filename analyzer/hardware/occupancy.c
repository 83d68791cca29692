/* Occupancy: the least of five limits on the blocks in an SM, by the allocation rules of the CUDA
 * driver. Exact, given the registers and shared bytes. Assumes the default carve-out preference. */
#include "hardware/occupancy.h"

enum {
    WARP_REGISTER_UNIT = 256, /* registers go to a warp in units of this many */
    THREAD_REGISTER_UNIT = WARP_REGISTER_UNIT / WARP_SIZE,
    /* A block must also fit a register file split four ways, even where it is split in two. */
    LAUNCH_PARTITIONS = 4,
};

const char *const limiter_names[] = {"warps", "blocks", "registers", "shared", "barriers", NULL};

static uint32_t divide_up(uint32_t value, uint32_t unit)
{
    return value / unit + (value % unit != 0);
}

static uint32_t block_warps(uint32_t threads)
{
    return threads ? divide_up(threads, WARP_SIZE) : 1;
}

static uint32_t register_limit(const Arch *arch, BlockNeeds needs)
{
    if (needs.registers == 0)
        return UINT32_MAX;
    if (needs.registers > MAX_THREAD_REGISTERS)
        return 0;
    uint32_t warp_registers = divide_up(needs.registers, THREAD_REGISTER_UNIT) * WARP_REGISTER_UNIT;
    uint32_t file_warps = arch->registers_per_sm / warp_registers;
    uint32_t warps = block_warps(needs.threads);
    if (file_warps - file_warps % LAUNCH_PARTITIONS < warps)
        return 0;
    return (file_warps - file_warps % arch->partitions) / warps;
}

static uint32_t shared_limit(const Arch *arch, uint32_t shared_bytes)
{
    if (shared_bytes > arch->shared_per_block_bytes)
        return 0;
    uint32_t units = divide_up(shared_bytes + arch->shared_reserved_bytes, arch->shared_unit_bytes);
    return units ? arch->shared_per_sm_bytes / (units * arch->shared_unit_bytes) : UINT32_MAX;
}

uint32_t occupancy_limit(const Arch *arch, BlockNeeds needs, Limiter limiter)
{
    switch (limiter) {
    case LIMITER_WARPS:
        if (needs.threads == 0 || needs.threads > MAX_BLOCK_THREADS)
            return 0;
        return arch->warps_per_sm / block_warps(needs.threads);
    case LIMITER_BLOCKS:
        return arch->blocks_per_sm;
    case LIMITER_REGISTERS:
        return register_limit(arch, needs);
    case LIMITER_SHARED:
        return shared_limit(arch, needs.shared_bytes);
    default:
        if (arch->barriers_per_sm == 0)
            return UINT32_MAX;
        return arch->barriers_per_sm / (needs.barriers ? needs.barriers : 1);
    }
}

static uint32_t least_limit(const Arch *arch, BlockNeeds needs, Limiter *limiter)
{
    uint32_t least = UINT32_MAX;
    for (Limiter each = LIMITER_WARPS; each < LIMITER_COUNT; each++) {
        uint32_t limit = occupancy_limit(arch, needs, each);
        if (limit < least) {
            least = limit;
            *limiter = each;
        }
    }
    return least;
}

uint32_t occupancy_blocks_per_sm(const Arch *arch, BlockNeeds needs)
{
    Limiter limiter;
    return least_limit(arch, needs, &limiter);
}

/* The most registers a thread may have if an SM is to hold this many warps. */
static uint32_t most_registers(const Arch *arch, uint32_t warps, uint32_t partitions)
{
    uint32_t units = arch->registers_per_sm / WARP_REGISTER_UNIT / partitions;
    uint32_t registers = units / divide_up(warps, partitions) * THREAD_REGISTER_UNIT;
    return registers < MAX_THREAD_REGISTERS ? registers : MAX_THREAD_REGISTERS;
}

static uint32_t registers_for_blocks(const Arch *arch, uint32_t threads, uint32_t blocks)
{
    uint32_t resident = most_registers(arch, blocks * block_warps(threads), arch->partitions);
    uint32_t launchable = most_registers(arch, block_warps(threads), LAUNCH_PARTITIONS);
    return resident < launchable ? resident : launchable;
}

static uint32_t shared_for_blocks(const Arch *arch, uint32_t blocks)
{
    uint32_t share = arch->shared_per_sm_bytes / blocks;
    uint32_t bytes = share - share % arch->shared_unit_bytes - arch->shared_reserved_bytes;
    return bytes < arch->shared_per_block_bytes ? bytes : arch->shared_per_block_bytes;
}

/* Where registers and shared memory both stand in the way of another block, both must be shed. */
static void find_headroom(const Arch *arch, BlockNeeds needs, Occupancy *occupancy)
{
    uint32_t blocks = occupancy->blocks_per_sm;
    if (blocks > 0) {
        occupancy->registers_spare =
            registers_for_blocks(arch, needs.threads, blocks) - needs.registers;
        occupancy->shared_spare_bytes = shared_for_blocks(arch, blocks) - needs.shared_bytes;
    }
    BlockNeeds lean = {.threads = needs.threads, .barriers = needs.barriers};
    if (occupancy_blocks_per_sm(arch, lean) <= blocks)
        return;
    uint32_t registers = registers_for_blocks(arch, needs.threads, blocks + 1);
    uint32_t shared_bytes = shared_for_blocks(arch, blocks + 1);
    if (needs.registers > registers)
        occupancy->registers_to_shed = needs.registers - registers;
    if (needs.shared_bytes > shared_bytes)
        occupancy->shared_to_shed_bytes = needs.shared_bytes - shared_bytes;
}

static uint32_t distance(uint32_t a, uint32_t b)
{
    return a > b ? a - b : b - a;
}

static void find_block_sizes(const Arch *arch, BlockNeeds needs, Occupancy *occupancy)
{
    uint32_t most_warps = 0;
    BlockNeeds trial = needs;
    for (trial.threads = WARP_SIZE; trial.threads <= MAX_BLOCK_THREADS;
         trial.threads += WARP_SIZE) {
        uint32_t warps = occupancy_blocks_per_sm(arch, trial) * block_warps(trial.threads);
        if (warps == 0)
            break;
        occupancy->largest_block_threads = trial.threads;
        bool nearer = distance(trial.threads, needs.threads) <
                      distance(occupancy->best_block_threads, needs.threads);
        if (warps > most_warps || (warps == most_warps && nearer)) {
            most_warps = warps;
            occupancy->best_block_threads = trial.threads;
        }
    }
}

Occupancy occupancy_compute(const Arch *arch, BlockNeeds needs)
{
    Occupancy occupancy = {0};
    occupancy.blocks_per_sm = least_limit(arch, needs, &occupancy.limiter);
    occupancy.warps_per_sm = occupancy.blocks_per_sm * block_warps(needs.threads);
    occupancy.percent = 100.0 * occupancy.warps_per_sm / arch->warps_per_sm;
    find_headroom(arch, needs, &occupancy);
    find_block_sizes(arch, needs, &occupancy);
    return occupancy;
}

double occupancy_waves(const Gpu *gpu, uint32_t blocks_per_sm, double grid_blocks)
{
    return grid_blocks / ((double)gpu->sm_count * blocks_per_sm);
}

uint32_t occupancy_register_cap(const Arch *arch, uint32_t threads, uint32_t blocks)
{
    if (blocks == 0)
        blocks = 1;
    if (blocks > arch->blocks_per_sm || blocks > arch->warps_per_sm / block_warps(threads))
        return 0;
    return registers_for_blocks(arch, threads, blocks);
}
