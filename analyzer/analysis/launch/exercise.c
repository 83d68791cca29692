/* Does a guessed launch exercise its kernel?
 *
 * It does not if the warps reach none of the kernel's accesses to global memory, or none of its
 * writes, or none of the loads in its main loop: the loops, from some depth on, that hold most of
 * the loads. Then each assumed value that decides a branch is changed in turn, the other guesses
 * are made again around it, and the change is kept if the warps get further.
 *
 * Guesses can also multiply to far more work or data than anyone would launch. Then each is cut
 * down until the launch is of a likely size, and no further, so that tiled loops still go round.
 *
 * It errs towards withholding a time: a loop that an exact argument skips counts as unrun too, as
 * long as any other argument is assumed. */
#include "analysis/launch/exercise.h"

#include <math.h>

enum { MAX_TRIALS = 40, TRIAL_STEPS = 20000 };
enum { MAX_SHRINKING_TRIALS = 8, LEAST_SHRINKING = 4, MOST_SHRINKING = 256 };
enum { SMALL_SIZE = 16, ENOUGH_BLOCKS = 1024 };

/* Several times those of a naive product of two matrices of 4,096 rows, and a small GPU's memory.
 */
static const double most_warp_instructions = 5e10, most_bytes = 4e9;
/* Warp instructions in a nanosecond: more than any GPU issues, and what kernels often reach. */
static const double impossible_rate = 2000, usual_rate = 300;

typedef enum { REACHES_NOTHING, REACHES_NO_WRITE, REACHES_NO_MAIN_LOOP, REACHES_ENOUGH } Progress;

/* The accesses to global memory of one kind on one line. */
typedef struct {
    Loc at;
    bool writes;
    uint32_t depth; /* of the deepest loop around one of them */
} AccessPlace;

typedef struct {
    Arena *arena;
    const Job *job;
    const KernelCode *code;
    const Placement *placement;
    VEC(AccessPlace) places;
    unsigned trials;
    double most_warp_instructions;
} Exercise;

typedef struct {
    Progress progress;
    size_t lines;  /* that ran */
    double excess; /* its size, as a multiple of the largest likely one */
} Headway;

static void add_place(Exercise *exercise, AccessPlace place)
{
    for (size_t i = exercise->places.count; i-- > 0;) {
        AccessPlace *known = &exercise->places.items[i];
        if (known->writes == place.writes && loc_same_line(known->at, place.at)) {
            known->depth = place.depth > known->depth ? place.depth : known->depth;
            return;
        }
    }
    VEC_PUSH(exercise->arena, &exercise->places, place);
}

/* Such as that of the slow path of sin, which ordinary angles never take. */
static bool reads_fixed_table(const KernelCode *code, const IrInst *access)
{
    IrId origin = ir_pointer_origin(code->function, access->operands[0]);
    const IrInst *base = origin == IR_NONE ? NULL : &code->function->insts.items[origin];
    return base && base->op == IR_ADDRESS && code->module->variables.items[base->index].contents;
}

static void list_places(Exercise *exercise, const IrFlow *flow)
{
    const IrFunction *function = exercise->code->function;
    for (size_t i = 0; i < function->insts.count; i++) {
        const IrInst *inst = &function->insts.items[i];
        if (inst->op != IR_COPY_ASYNC && inst->op != IR_TEXTURE &&
            (!ir_is_access(inst) || inst->space != SPACE_GLOBAL))
            continue;
        IrId loop = flow->loop[inst->block];
        AccessPlace place = {ir_user_loc(inst),
                             inst->op == IR_STORE || inst->op == IR_ATOMIC ||
                                 inst->op == IR_TILE_STORE,
                             loop == IR_NONE ? 0 : flow->loops.items[loop].depth};
        if (place.at.file && inst->op != IR_BULK_COPY && inst->op != IR_BULK_FILL &&
            !reads_fixed_table(exercise->code, inst))
            add_place(exercise, place);
    }
}

static bool was_reached(const Traffic *traffic, const AccessPlace *place)
{
    for (size_t i = 0; i < traffic->accesses.count; i++) {
        const Access *access = &traffic->accesses.items[i];
        if ((access->memory == MEMORY_GLOBAL || access->memory == MEMORY_TEXTURE) &&
            access->requests > 0 && (access->kind != ACCESS_LOAD) == place->writes &&
            loc_same_line(access->at, place->at))
            return true;
    }
    return false;
}

static Progress progress_of(const Exercise *exercise, const Traffic *traffic)
{
    const Work *work = &traffic->work;
    double written = work->global_store.requests + work->global_atomic.requests;
    size_t loads = 0;
    uint32_t deepest = 0; /* of the loads that ran */
    for (size_t i = 0; i < exercise->places.count; i++) {
        const AccessPlace *place = &exercise->places.items[i];
        loads += !place->writes;
        if (!place->writes && place->depth > deepest && was_reached(traffic, place))
            deepest = place->depth;
    }
    size_t beyond = 0;
    for (size_t i = 0; i < exercise->places.count; i++)
        beyond += !exercise->places.items[i].writes && exercise->places.items[i].depth > deepest;
    if (exercise->places.count > 0 &&
        written + work->global_load.requests + work->texture.requests + work->tma.load_bytes == 0)
        return REACHES_NOTHING;
    if (exercise->places.count > loads && written == 0)
        return REACHES_NO_WRITE;
    return 2 * beyond > loads ? REACHES_NO_MAIN_LOOP : REACHES_ENOUGH;
}

static Headway headway_of(const Exercise *exercise, const Traffic *traffic)
{
    const Work *work = &traffic->work;
    return (Headway){progress_of(exercise, traffic), traffic->lines.count,
                     fmax(work->warp_instructions / exercise->most_warp_instructions,
                          work->launch.touched.useful_bytes / most_bytes)};
}

static bool rests_on_guesses(const LaunchSetup *setup)
{
    for (size_t i = 0; i < setup->arguments.count; i++)
        if (setup->arguments.items[i].kind != ARGUMENT_POINTER &&
            setup->arguments.items[i].basis == BASIS_ASSUMED)
            return true;
    return setup->grid_basis != BASIS_EXACT || setup->block_basis != BASIS_EXACT;
}

/* The guesses and defaults behind the arguments that decide branches. */
static TermList list_variables(const Draft *draft)
{
    TermList variables = {0};
    IntMap wanted = {0};
    for (size_t i = 0; i < draft->guessed.count; i++)
        *intmap_slot(draft->arena, &wanted, draft->guessed.items[i]->id) = 1;
    for (size_t i = 0; i < draft->problem.fixed.count; i++)
        *intmap_slot(draft->arena, &wanted, draft->problem.fixed.items[i].term->id) = 1;
    for (size_t a = 0; a < draft->site->arguments.count; a++) {
        if (draft->setup.arguments.items[a].given ||
            !(draft->hints->branching & draft->hints->bits[a]))
            continue;
        const Term *argument = draft->site->arguments.items[a];
        TermList defaults = solve_unknowns(draft, argument, VARY_DEFAULTS),
                 parts = term_parts(draft->arena, argument);
        for (size_t i = 0; i < defaults.count; i++)
            if (!intmap_find(&wanted, defaults.items[i]->id))
                *intmap_slot(draft->arena, &wanted, defaults.items[i]->id) = 1;
        for (size_t i = 0; i < parts.count; i++) {
            uint64_t *is_wanted = intmap_find(&wanted, parts.items[i]->id);
            if (is_wanted && *is_wanted)
                VEC_PUSH(draft->arena, &variables, parts.items[i]);
            if (is_wanted)
                *is_wanted = 0;
        }
    }
    return variables;
}

static bool keeps_shape(const Draft *trial, const Draft *best)
{
    return trial->misfits <= best->misfits &&
           setup_block_threads(&trial->setup) == setup_block_threads(&best->setup) &&
           16 * setup_grid_blocks(&trial->setup) >= setup_grid_blocks(&best->setup);
}

static Headway run_trial(Exercise *exercise, const Draft *trial)
{
    exercise->trials++;
    Arena *scratch = arena_new();
    Traffic traffic =
        warps_run_within(scratch, exercise->code->module, exercise->code->function,
                         exercise->placement, &trial->setup, exercise->job, TRIAL_STEPS);
    Headway reached = headway_of(exercise, &traffic);
    arena_free(scratch);
    return reached;
}

static void try_guess(Exercise *exercise, TermList terms, int64_t value, Draft *best,
                      Headway *headway)
{
    LaunchProblem problem = best->problem;
    problem.fixed.capacity = problem.fixed.count; /* so that a push copies them */
    for (size_t i = 0; i < terms.count; i++)
        if (value != valuation_evaluate(&best->values, terms.items[i]).number.integer &&
            value <= number_highest(terms.items[i]->type))
            VEC_PUSH(exercise->arena, &problem.fixed, (FixedGuess){terms.items[i], value});
    if (problem.fixed.count == best->problem.fixed.count)
        return;
    Draft trial = draft_launch(exercise->arena, &problem);
    if (!keeps_shape(&trial, best) || solve_count_failures(&trial) > solve_count_failures(best))
        return;
    Headway reached = run_trial(exercise, &trial);
    if (reached.progress > headway->progress ||
        (reached.progress == headway->progress && reached.lines > headway->lines)) {
        *best = trial;
        *headway = reached;
    }
}

/* An offset or a flag is best at zero, a count at least as large as a tile, and a mode one of the
 * values that the kernel tests for. */
static bool guess_again(Exercise *exercise, Draft *best, Headway *headway)
{
    TermList variables = list_variables(best);
    static const int64_t usual[] = {0, 4096, 16, 1, 1 << 22};
    const Hints *hints = best->hints;
    for (size_t v = 0; v < COUNT_OF(usual) + hints->cases.count; v++) {
        int64_t value = v < COUNT_OF(usual) ? usual[v] : hints->cases.items[v - COUNT_OF(usual)];
        for (size_t i = 0; i < variables.count && exercise->trials < MAX_TRIALS; i++) {
            try_guess(exercise, (TermList){&variables.items[i], 1, 1}, value, best, headway);
            if (headway->progress == REACHES_ENOUGH)
                return true;
        }
    }
    /* Sizes that were left at 0 may only help together. */
    TermList zeros = {0};
    for (size_t i = 0; i < variables.count; i++)
        if (valuation_evaluate(&best->values, variables.items[i]).number.integer == 0)
            VEC_PUSH(exercise->arena, &zeros, variables.items[i]);
    if (headway->progress == REACHES_NOTHING && zeros.count > 1)
        try_guess(exercise, zeros, 4096, best, headway);
    return headway->progress == REACHES_ENOUGH;
}

/* The other guesses stay as they are, since they would grow to make up for it. */
static Draft with_guess(Draft *draft, FixedGuess guess)
{
    LaunchProblem problem = draft->problem;
    problem.fixed.capacity = problem.fixed.count; /* so that a push copies them */
    for (size_t i = 0; i < draft->guessed.count; i++) {
        const Term *each = draft->guessed.items[i];
        VEC_PUSH(draft->arena, &problem.fixed,
                 (FixedGuess){each, valuation_evaluate(&draft->values, each).number.integer});
    }
    VEC_PUSH(draft->arena, &problem.fixed, guess);
    return draft_launch(draft->arena, &problem);
}

static bool is_as_sound(Draft *trial, Draft *best)
{
    for (size_t i = 0; i < best->setup.arguments.count; i++)
        if (best->setup.arguments.items[i].integer > 0 &&
            trial->setup.arguments.items[i].integer <= 0)
            return false;
    double blocks = setup_grid_blocks(&best->setup);
    return trial->misfits <= best->misfits && trial->repairs <= best->repairs &&
           setup_block_threads(&trial->setup) == setup_block_threads(&best->setup) &&
           setup_grid_blocks(&trial->setup) >= fmin(blocks, ENOUGH_BLOCKS) &&
           solve_count_failures(trial) <= solve_count_failures(best);
}

/* Those that bound a loop come first. */
static TermList list_sizes(const Draft *draft, bool only_looping)
{
    TermList all = {0}, sizes = {0};
    for (size_t i = 0; i < draft->problem.fixed.count && !draft->setup.observation; i++)
        VEC_PUSH(draft->arena, &all, draft->problem.fixed.items[i].term); /* agreed on */
    for (size_t i = 0; i < draft->sizes.count; i++)
        VEC_PUSH(draft->arena, &all, draft->sizes.items[i]);
    uint64_t looping = 0;
    for (size_t i = 0; i < draft->site->arguments.count; i++)
        if (draft->hints->bits[i] & draft->hints->looping)
            looping |= draft->site->arguments.items[i]->inputs;
    for (int loops = 1; loops >= only_looping; loops--)
        for (size_t i = all.count; i-- > 0;)
            if (((all.items[i]->inputs & looping) != 0) == loops)
                VEC_PUSH(draft->arena, &sizes, all.items[i]);
    return sizes;
}

/* Returns whether the draft changed. */
static bool shrink(Exercise *exercise, Draft *best, Headway headway)
{
    TermList sizes =
        headway.excess > 1
            ? list_sizes(best, exercise->most_warp_instructions < most_warp_instructions)
            : (TermList){0};
    bool changed = false;
    for (size_t i = 0;
         i < sizes.count && headway.excess > 1 && exercise->trials < MAX_SHRINKING_TRIALS; i++) {
        int64_t now = valuation_evaluate(&best->values, sizes.items[i]).number.integer;
        if (now <= SMALL_SIZE)
            continue;
        int64_t divisor = LEAST_SHRINKING;
        while (divisor < MOST_SHRINKING && (double)divisor < headway.excess)
            divisor *= 2;
        int64_t smaller = now > divisor * SMALL_SIZE ? now / divisor : SMALL_SIZE;
        Draft trial = with_guess(best, (FixedGuess){sizes.items[i], smaller});
        if (!is_as_sound(&trial, best))
            continue;
        Headway reached = run_trial(exercise, &trial);
        if (reached.progress == REACHES_ENOUGH && 2 * reached.excess <= headway.excess) {
            *best = trial;
            headway = reached;
            changed = true;
            i--; /* it may need to be smaller still */
        }
    }
    return changed;
}

static Launch run(const Exercise *exercise, const Draft *draft)
{
    Launch launch = {draft->setup};
    launch.traffic = warps_run(exercise->arena, exercise->code->module, exercise->code->function,
                               exercise->placement, &launch.setup, exercise->job);
    return launch;
}

/* A profile's time refutes guesses that could not have run in it, whatever the data. */
static Launch fit_to_profile(Exercise *exercise, Draft *draft, Launch launch)
{
    uint32_t observation = launch.setup.observation;
    double ns = observation ? exercise->job->observed.items[observation - 1].duration_ns : 0;
    const Work *least = launch.traffic.ranged ? &launch.traffic.work_low : &launch.traffic.work;
    if (ns <= 0 || least->warp_instructions <= impossible_rate * ns)
        return launch;
    exercise->trials = 0;
    exercise->most_warp_instructions = usual_rate * ns;
    if (!shrink(exercise, draft, headway_of(exercise, &launch.traffic)))
        return launch;
    launch = run(exercise, draft);
    VEC_PUSH(exercise->arena, &launch.traffic.caveats,
             "the guessed sizes were cut down towards the measured time");
    return launch;
}

Launch exercise_launch(Arena *arena, const Job *job, const KernelCode *code,
                       const Placement *placement, const Draft *draft)
{
    Exercise exercise = {arena, job, code, placement,
                         .most_warp_instructions = most_warp_instructions};
    Launch launch = run(&exercise, draft);
    if (!rests_on_guesses(&launch.setup) || launch.traffic.basis == BASIS_UNKNOWN)
        return launch;
    list_places(&exercise, draft->hints->flow);
    Headway headway = headway_of(&exercise, &launch.traffic);
    Draft better = *draft;
    if (headway.progress == REACHES_ENOUGH) {
        if (shrink(&exercise, &better, headway))
            launch = run(&exercise, &better);
        return fit_to_profile(&exercise, &better, launch);
    }
    Headway reached = headway;
    if (guess_again(&exercise, &better, &reached)) {
        exercise.trials = 0;
        shrink(&exercise, &better, reached);
        return fit_to_profile(&exercise, &better, run(&exercise, &better));
    }

    static const char *const missed[] = {"any access to global memory",
                                         "any write to global memory", "its main loop"};
    Traffic nothing = {0};
    nothing.hazards = launch.traffic.hazards;
    launch.traffic = nothing;
    launch.setup.idle = true;
    VEC_PUSH(
        arena, &launch.traffic.caveats,
        arena_printf(
            arena,
            "not rated: under the guessed sizes the kernel does not reach %s; give them with --set",
            missed[headway.progress]));
    return launch;
}
