#include "base/units.h"
#include "rules/rule.h"

static const uint32_t block_limits[3] = {1024, 1024, 64};
static const uint32_t grid_limits[3] = {INT32_MAX, 65535, 65535};

static Verdict *refuse(const Subject *subject, Verdicts *out, const char *topic, const char *why)
{
    Verdict *verdict = verdict_add(subject, out, subject->launch->setup.site, "%s", why);
    verdict->topic = topic;
    verdict->finding.cost = "the launch fails, and the kernel does not run";
    return verdict;
}

/* This and check_thread_count say whether the launch passed. */
static bool check_shape(const Subject *subject, Verdicts *out, const char *what,
                        const uint32_t shape[3], const uint32_t limits[3])
{
    Arena *arena = subject->arena;
    for (int axis = 0; axis < 3; axis++) {
        if (shape[axis] >= 1 && shape[axis] <= limits[axis])
            continue;
        Verdict *verdict = refuse(subject, out, what,
                                  arena_printf(arena, "%s.%c is %u, and must be from 1 to %u", what,
                                               "xyz"[axis], shape[axis], limits[axis]));
        if (shape[axis] == 0)
            verdict->finding.remedy = "round the division up: (n + block - 1) / block";
        else if (axis > 0)
            verdict->finding.remedy = "put the long dimension in x, or loop over it in the kernel";
        else
            verdict->finding.remedy = "launch fewer blocks, and loop over the grid in the kernel";
        verdict_needs_launch(subject, verdict);
        return false;
    }
    return true;
}

static uint32_t largest_block(const Subject *subject)
{
    const Resources *resources = &subject->kernel->resources;
    BlockNeeds needs = {WARP_SIZE, (uint32_t)resources->usage.registers.value};
    uint32_t largest = occupancy_compute(subject->gpu->arch, needs).largest_block_threads;
    return resources->bound_threads && resources->bound_threads < largest ? resources->bound_threads
                                                                          : largest;
}

static bool check_thread_count(const Subject *subject, Verdicts *out)
{
    Arena *arena = subject->arena;
    double threads = setup_block_threads(&subject->launch->setup);
    uint32_t bound = subject->kernel->resources.bound_threads;
    bool bounded = bound > 0 && bound < MAX_BLOCK_THREADS;
    uint32_t limit = bounded ? bound : MAX_BLOCK_THREADS;
    if (threads <= limit)
        return true;
    uint32_t largest = largest_block(subject);
    Verdict *verdict = refuse(
        subject, out, "block",
        arena_printf(arena, "a block of %.0f threads is over %s of %u; the largest that fits is %u",
                     threads, bounded ? "the kernel's launch bound" : "the limit", limit, largest));
    verdict->finding.remedy = arena_printf(arena, "launch at most %u threads in a block%s", largest,
                                           bounded ? ", or raise the bound" : "");
    if (threads <= (double)MAX_BLOCK_THREADS)
        verdict->change = (Change){CHANGE_LAUNCH_BOUNDS, (uint32_t)threads, 0};
    else
        verdict->change = (Change){CHANGE_BLOCK_SIZE, largest, 0};
    verdict_remark(subject, verdict, subject->kernel->at, "the kernel is defined here");
    verdict_needs_launch(subject, verdict);
    return false;
}

static void check_registers(const Subject *subject, Verdicts *out)
{
    Arena *arena = subject->arena;
    const Arch *arch = subject->gpu->arch;
    Figure registers = subject->kernel->resources.usage.registers;
    uint32_t threads = (uint32_t)setup_block_threads(&subject->launch->setup);
    uint32_t most = occupancy_register_cap(arch, threads, 1);
    if (!figure_known(registers) || most == MAX_THREAD_REGISTERS || registers.high <= most)
        return;
    uint32_t largest = largest_block(subject);
    Verdict *verdict = refuse(
        subject, out, "registers",
        arena_printf(arena,
                     "%u threads of %s registers do not fit the %s registers of an SM on %s; the "
                     "largest block that fits is %u",
                     threads, figure_words(arena, registers),
                     units_integer(arena, arch->registers_per_sm), arch->name, largest));
    verdict->finding.remedy = arena_printf(
        arena, "launch %u threads, or add __launch_bounds__(%u) to cap the kernel at %u registers",
        largest, threads, most);
    verdict->change = (Change){CHANGE_LAUNCH_BOUNDS, threads, 0};
    verdict_remark(subject, verdict, subject->kernel->resources.peak,
                   "most registers are live here");
    verdict_claim_above(verdict, registers, most);
    verdict_needs_launch(subject, verdict);
}

static void check(const Subject *subject, Verdicts *out)
{
    const LaunchSetup *setup = &subject->launch->setup;
    if (setup->grid_basis == BASIS_EXACT)
        check_shape(subject, out, "grid", setup->grid, grid_limits);
    if (setup->block_basis == BASIS_EXACT && !setup->block_is_bound &&
        check_thread_count(subject, out) &&
        check_shape(subject, out, "block", setup->block, block_limits))
        check_registers(subject, out);
}

const Rule rule_invalid_launch = {
    .name = "invalid-launch",
    .severity = SEVERITY_ERROR,
    .summary = "A launch that the GPU refuses",
    .why =
        "A block holds at most 1,024 threads (64 in z) and no more than the kernel's launch "
        "bound, a grid at most 65,535 blocks in y and z, and no dimension may be 0. The block's "
        "registers must also fit the 65,536 of one SM, so an edit that raises the register count "
        "can break a launch that used to work. The kernel then does not run, and nothing says so "
        "unless the program asks for the error.",
    .fix = "Launch the largest block that the finding names, or give the kernel a launch bound, "
           "which makes the compiler keep within the registers that the block can have.",
    .before = "__global__ void solve(float *x);   // takes 156 registers\n"
              "solve<<<blocks, 512>>>(x);\n",
    .after = "__global__ void __launch_bounds__(512) solve(float *x);\n"
             "solve<<<blocks, 512>>>(x);\n",
    .check = check,
};
