#include "base/units.h"
#include "rules/rule.h"
#include "rules/support/price.h"

/* What is saved by shedding enough for one more block. */
static double price_of_block(const Subject *subject, const Occupancy *occupancy)
{
    Resources resources = subject->kernel->resources;
    LaunchSetup setup = subject->launch->setup;
    Figure *registers = &resources.usage.registers;
    Figure *shared = resources.usage.static_shared_bytes.value >= occupancy->shared_to_shed_bytes
                         ? &resources.usage.static_shared_bytes
                         : &setup.dynamic_shared_bytes;
    *registers = figure_of(registers->value - occupancy->registers_to_shed, registers->basis);
    *shared = figure_of(shared->value - occupancy->shared_to_shed_bytes, shared->basis);
    return price_of_facts(subject, &resources, &setup, NULL);
}

static void check(const Subject *subject, Verdicts *out)
{
    Arena *arena = subject->arena;
    const Occupancy *occupancy = &subject->launch->rating.occupancy;
    Figure registers = subject->kernel->resources.usage.registers;
    bool by_registers = occupancy->registers_to_shed > 0;
    if (subject->launch->setup.block_basis != BASIS_EXACT || occupancy->blocks_per_sm == 0 ||
        !just_over_a_step(occupancy))
        return;

    BlockNeeds needs = rating_block_needs(&subject->kernel->resources, &subject->launch->setup);
    BlockNeeds lean = needs;
    lean.registers -= occupancy->registers_to_shed;
    lean.shared_bytes -= occupancy->shared_to_shed_bytes;
    uint32_t blocks = occupancy_blocks_per_sm(subject->gpu->arch, lean);
    Verdict *verdict = verdict_add(
        subject, out, subject->kernel->at, "%s %s allow %u block%s per SM, where %s would allow %u",
        by_registers ? figure_words(arena, registers) : units_integer(arena, needs.shared_bytes),
        by_registers ? "registers" : "bytes of shared memory", occupancy->blocks_per_sm,
        text_plural(occupancy->blocks_per_sm),
        units_integer(arena, by_registers ? lean.registers : lean.shared_bytes), blocks);
    if (by_registers) {
        verdict->finding.remedy =
            arena_printf(arena, "add __launch_bounds__(%u, %u)", needs.threads, blocks);
        verdict->change = (Change){CHANGE_LAUNCH_BOUNDS, needs.threads, blocks};
        verdict->rests_on_estimate = registers.basis == BASIS_ESTIMATED;
    } else {
        verdict->finding.remedy =
            arena_printf(arena, "shed %u bytes", occupancy->shared_to_shed_bytes);
    }
    verdict_price(subject, verdict, price_of_block(subject, occupancy));
}

const Rule rule_occupancy_cliff = {
    .name = "occupancy-cliff",
    .severity = SEVERITY_NOTE,
    .summary = "A few registers or bytes that cost a resident block",
    .why = "Registers and shared memory are handed out in steps. With blocks of 512 threads, 40 "
           "registers allow three blocks on an SM and 41 allow two. The note is given within 4 "
           "registers or 1 KB of such a step, where the model says that the block would save time.",
    .fix = "Ask for the block with `__launch_bounds__`, or shed the bytes.",
    .before = "__global__ void relax(float *x);   // 41 registers, 512 threads\n",
    .after = "__global__ void __launch_bounds__(512, 3) relax(float *x);\n",
    .check = check,
};
