/* A kernel is worse if it spills more, keeps more in local memory, loses a resident block, or is
 * predicted to be clearly slower. More registers or shared memory alone are harmless.
 *
 * An estimate is never held against a measurement: where only one side was measured, the estimate
 * that was kept beside the measurement stands in for it. */
#include "report/change.h"

#include <math.h>

#include "base/text.h"

const char *const shift_names[] = {"same", "harmless", "better", "worse"};

/* Less than this is within the model's error. */
static const double CLEAR_TIME_RATIO = 1.1;
static const double CLEAR_SCORE_POINTS = 10;
static const double CLEAR_ESTIMATED_REGISTERS = 8;
/* A new block size rounds the grid differently. */
static const double SAME_SIZE_SHARE = 0.05;

Style shift_style(Shift shift)
{
    static const Style styles[] = {STYLE_PLAIN, STYLE_BOLD, STYLE_GREEN, STYLE_RED};
    return styles[shift];
}

static void conclude(Arena *arena, KernelChange *change, Shift shift, const char *reason)
{
    if (shift > change->shift)
        change->shift = shift;
    VEC_PUSH(arena, &change->reasons, reason);
}

/* 0 unless both are known. */
static double growth(const KernelChange *change, Vital vital)
{
    Figure old = change->old.figures[vital];
    Figure new = change->new.figures[vital];
    return figure_known(old) && figure_known(new) ? new.value - old.value : 0;
}

static void judge_local_memory(Arena *arena, KernelChange *change)
{
    double spills = growth(change, VITAL_SPILLS);
    double stack = growth(change, VITAL_STACK);
    bool spilled = change->old.figures[VITAL_SPILLS].value > 0;
    if (spills > 0)
        conclude(arena, change, SHIFT_WORSE, spilled ? "spills more" : "starts to spill");
    else if (spills < 0)
        conclude(arena, change, SHIFT_BETTER, "spills less");
    else if (stack > 0)
        conclude(arena, change, SHIFT_WORSE, "uses more local memory");
    else if (stack < 0)
        conclude(arena, change, SHIFT_BETTER, "uses less local memory");
}

static bool same_arguments(const LaunchSetup *a, const LaunchSetup *b)
{
    for (size_t i = 0; i < a->arguments.count; i++) {
        const Argument *old = &a->arguments.items[i];
        for (size_t j = 0; j < b->arguments.count; j++) {
            const Argument *new = &b->arguments.items[j];
            if (old->kind == ARGUMENT_INTEGER && text_equal(old->name, new->name) &&
                old->integer != new->integer)
                return false;
        }
    }
    return true;
}

static bool about_equal(double old, double new)
{
    return old > 0 && fabs(new - old) <= SAME_SIZE_SHARE * old;
}

/* Retuning changes how many threads share the work, but not the data that they touch. */
static bool same_problem_size(const Launch *a, const Launch *b)
{
    return same_arguments(&a->setup, &b->setup) &&
           (about_equal(setup_grid_blocks(&a->setup) * setup_block_threads(&a->setup),
                        setup_grid_blocks(&b->setup) * setup_block_threads(&b->setup)) ||
            about_equal(a->traffic.work.launch.touched.useful_bytes,
                        b->traffic.work.launch.touched.useful_bytes));
}

/* The points lost to access patterns, which unlike the others depend little on the size. */
static double wasted_points(const Launch *launch)
{
    double points = 0;
    for (size_t i = 0; i < launch->rating.losses.count; i++) {
        const Loss *loss = &launch->rating.losses.items[i];
        if (loss->cause == LOSS_UNCOALESCED || loss->cause == LOSS_BANK_CONFLICTS)
            points += loss->points;
    }
    return points;
}

/* Times at two sizes say nothing about the kernel, but the share that it wastes still does. */
static void judge_waste(Arena *arena, KernelChange *change, const Launch *old, const Launch *new)
{
    conclude(arena, change, SHIFT_HARMLESS, "launched at another size");
    if (old->rating.score.basis != BASIS_ESTIMATED || new->rating.score.basis != BASIS_ESTIMATED)
        return;
    double points = wasted_points(new) - wasted_points(old);
    if (points >= CLEAR_SCORE_POINTS && growth(change, VITAL_SCORE) <= -CLEAR_SCORE_POINTS)
        conclude(arena, change, SHIFT_WORSE, "loses more time to its access patterns");
}

/* Returns whether the kernel got clearly faster. */
static bool judge_speed(Arena *arena, KernelChange *change, const Launch *old, const Launch *new)
{
    if (!same_problem_size(old, new)) {
        judge_waste(arena, change, old, new);
        return false;
    }
    double old_ns = change->old.figures[VITAL_TIME].value;
    double new_ns = old_ns + growth(change, VITAL_TIME);
    if (old_ns > 0 && new_ns >= CLEAR_TIME_RATIO * old_ns)
        conclude(arena, change, SHIFT_WORSE, arena_printf(arena, "%.1fx slower", new_ns / old_ns));
    bool faster = new_ns > 0 && old_ns >= CLEAR_TIME_RATIO * new_ns;
    if (faster)
        conclude(arena, change, SHIFT_BETTER, arena_printf(arena, "%.1fx faster", old_ns / new_ns));
    return faster;
}

static void judge_blocks(Arena *arena, KernelChange *change, bool same_block, bool faster)
{
    double blocks = growth(change, VITAL_BLOCKS);
    bool uncertain = change->new.figures[VITAL_REGISTERS].basis == BASIS_ESTIMATED &&
                     growth(change, VITAL_REGISTERS) < CLEAR_ESTIMATED_REGISTERS &&
                     growth(change, VITAL_SHARED) <= 0 && same_block;
    const char *count = fabs(blocks) == 1
                            ? "a resident block"
                            : arena_printf(arena, "%.0f resident blocks", fabs(blocks));
    if (blocks < 0 && uncertain)
        conclude(arena, change, SHIFT_HARMLESS, arena_printf(arena, "may lose %s", count));
    else if (blocks < 0 && change->new.figures[VITAL_BLOCKS].value == 0)
        conclude(arena, change, SHIFT_WORSE, "can no longer launch");
    else if (!same_block)
        conclude(arena, change, SHIFT_HARMLESS, "has another block size");
    else if (blocks < 0)
        conclude(arena, change, faster ? SHIFT_HARMLESS : SHIFT_WORSE,
                 arena_printf(arena, "loses %s", count));
    else if (blocks > 0)
        conclude(arena, change, SHIFT_BETTER, arena_printf(arena, "gains %s", count));
}

static KernelChange judge_launch(Arena *arena, const Kernel *before, const Launch *old,
                                 const Kernel *after, const Launch *new)
{
    KernelChange change = {.old = vitals_of(before, old), .new = vitals_of(after, new)};
    for (Vital vital = 0; vital < VITAL_COUNT; vital++)
        if (vital_differs(&change.old, &change.new, vital))
            change.shift = SHIFT_HARMLESS;
    if (change.shift == SHIFT_SAME)
        return change;
    judge_local_memory(arena, &change);
    if (old && new) {
        bool faster = judge_speed(arena, &change, old, new);
        bool same_block = setup_block_threads(&old->setup) == setup_block_threads(&new->setup);
        judge_blocks(arena, &change, same_block, faster);
    }
    return change;
}

static bool same_launch(const Launch *a, const Launch *b)
{
    return setup_block_threads(&a->setup) == setup_block_threads(&b->setup) &&
           same_problem_size(a, b) &&
           a->setup.dynamic_shared_bytes.value == b->setup.dynamic_shared_bytes.value;
}

/* The index of a launch's earlier form: one just like it, else the one in its place if none was
 * added or removed, else one past the end. */
static size_t earlier_launch(const Kernel *before, const Kernel *after, size_t index)
{
    const Launch *launch = &after->launches.items[index];
    bool same_count = before->launches.count == after->launches.count;
    if (same_count && same_launch(&before->launches.items[index], launch))
        return index;
    for (size_t i = 0; i < before->launches.count; i++)
        if (same_launch(&before->launches.items[i], launch))
            return i;
    return same_count ? index : before->launches.count;
}

static KernelChange judge_launches(Arena *arena, const Kernel *before, const Kernel *after)
{
    KernelChange worst = {0};
    bool any = false;
    for (size_t i = 0; i < after->launches.count; i++) {
        size_t earlier = earlier_launch(before, after, i);
        if (earlier == before->launches.count)
            continue;
        const Launch *old = &before->launches.items[earlier];
        KernelChange change = judge_launch(arena, before, old, after, &after->launches.items[i]);
        if (!any || change.shift > worst.shift)
            worst = change;
        any = true;
    }
    return any ? worst
               : judge_launch(arena, before, vitals_main_launch(before), after,
                              vitals_main_launch(after));
}

/* The kernel as it would be had nvcc not run. */
static Kernel as_estimated(Arena *arena, const Specimen *specimen)
{
    Kernel kernel = *specimen->kernel;
    if (!kernel.resources.measured_by)
        return kernel;
    kernel.resources.usage = kernel.resources.estimate;
    kernel.resources.measured_by = NULL;
    if (specimen->gpu)
        return kernel_rated(arena, &kernel, specimen->gpu);
    kernel.launches.count = 0;
    return kernel;
}

/* An estimated rise counts for nothing where nvcc then found none at all. */
static void drop_if_refuted(Figure *estimate, Figure earlier_estimate, Figure measured)
{
    if (measured.basis == BASIS_MEASURED && measured.value == 0 &&
        estimate->value > earlier_estimate.value)
        *estimate = earlier_estimate;
}

static KernelChange judge_estimates(Arena *arena, const Specimen *before, const Specimen *after)
{
    Kernel old = as_estimated(arena, before);
    Kernel later = *after->kernel;
    const Usage *measured = &after->kernel->resources.usage;
    const Usage *earlier = &old.resources.usage;
    Usage *estimate = &later.resources.estimate;
    drop_if_refuted(&estimate->stack_bytes, earlier->stack_bytes, measured->stack_bytes);
    drop_if_refuted(&estimate->spill_store_bytes, earlier->spill_store_bytes,
                    measured->spill_store_bytes);
    Kernel new = as_estimated(arena, &(Specimen){&later, .gpu = after->gpu});
    return judge_launches(arena, &old, &new);
}

static void note_difference(Arena *arena, KernelChange *change, const char *what, const char *old,
                            const char *new)
{
    if (old && new && !text_equal(old, new))
        VEC_PUSH(arena, &change->caveats,
                 arena_printf(arena, "different %s: %s, then %s", what, *old ? old : "none",
                              *new ? new : "none"));
}

static void note_circumstances(Arena *arena, KernelChange *change, const Specimen *before,
                               const Specimen *after)
{
    const char *old = before->kernel->resources.measured_by;
    const char *new = after->kernel->resources.measured_by;
    if (!old != !new)
        VEC_PUSH(arena, &change->caveats,
                 arena_printf(arena,
                              "only the %s figures were measured (%s), so the estimates of both "
                              "runs are compared",
                              old ? "earlier" : "later", old ? old : new));
    note_difference(arena, change, "compilers", old, new);
    note_difference(arena, change, "versions of warplint", before->run->version,
                    after->run->version);
    note_difference(arena, change, "versions of LLVM", before->run->llvm_version,
                    after->run->llvm_version);
    note_difference(arena, change, "architectures", before->kernel->arch, after->kernel->arch);
    note_difference(arena, change, "compiler flags", before->flags ? before->flags : "",
                    after->flags ? after->flags : "");
}

static void note_identity(Arena *arena, KernelChange *change)
{
    const Kernel *before = change->before;
    const Kernel *after = change->after;
    if (!text_equal(before->name, after->name))
        conclude(arena, change, SHIFT_HARMLESS, arena_printf(arena, "was %s", before->name));
    else if (!text_equal(before->symbol, after->symbol))
        conclude(arena, change, SHIFT_HARMLESS, "has a new signature");
    if (before->at.file && !text_equal(before->at.file, after->at.file))
        conclude(arena, change, SHIFT_HARMLESS,
                 arena_printf(arena, "moved from %s", before->at.file));
}

KernelChange change_judge(Arena *arena, const Specimen *before, const Specimen *after)
{
    KernelChange change = {0};
    if (!before->kernel || !after->kernel) {
        const Kernel *kernel = after->kernel ? after->kernel : before->kernel;
        change = (KernelChange){before->kernel, after->kernel};
        change.old = change.new = vitals_of(kernel, vitals_main_launch(kernel));
        conclude(arena, &change, SHIFT_HARMLESS, after->kernel ? "new" : "removed");
        return change;
    }
    if (!before->kernel->resources.measured_by == !after->kernel->resources.measured_by)
        change = judge_launches(arena, before->kernel, after->kernel);
    else
        change = judge_estimates(arena, before, after);
    change.before = before->kernel;
    change.after = after->kernel;
    note_identity(arena, &change);
    note_circumstances(arena, &change, before, after);
    return change;
}

const Kernel *change_kernel(const KernelChange *change)
{
    return change->after ? change->after : change->before;
}

const char *change_vital_text(Arena *arena, const KernelChange *change, Vital vital,
                              const char *arrow)
{
    const char *new = vital_text(arena, &change->new, vital);
    if (!vital_differs(&change->old, &change->new, vital))
        return new;
    return arena_printf(arena, "%s %s %s", vital_text(arena, &change->old, vital), arrow, new);
}
