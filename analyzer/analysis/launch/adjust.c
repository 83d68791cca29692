/* Guesses that were made one by one may not go together: a product of them wraps, a quotient is
 * zero, they fail the launcher's checks, or the one that shapes the block leaves a grid of hardly
 * any blocks. */
#include "analysis/launch/guessing.h"

enum { USEFUL_QUOTIENT = 16, USUAL_QUOTIENT = 1024, FEW_BLOCKS = 64, ENOUGH_BLOCKS = 4096 };

static int64_t value_of(Guessing *guessing, const Term *term)
{
    return valuation_evaluate(&guessing->draft->values, term).number.integer;
}

static bool is_below(Guessing *guessing, const Term *quotient, int64_t least)
{
    TermValue value = valuation_evaluate(&guessing->draft->values, quotient);
    return value.is_defined && value.number.integer >= 0 && value.number.integer < least;
}

/* As in `elements / (groups * devices)`. An input that is only part of the dividend
 * grows first, and then those of the divisor are halved in turn. */
static void raise_quotient(Guessing *guessing, const Term *quotient)
{
    TermList parts = term_parts(guessing->draft->arena, quotient->a);
    for (size_t i = 0; i < parts.count; i++) {
        const Input *input = guessing_find_input(guessing, parts.items[i]);
        if (!input || input->in_block || input->in_grid || input->in_shared ||
            guessing_passed_as(guessing, input) || (input->term->inputs & quotient->b->inputs))
            continue;
        for (int64_t value = 2 * value_of(guessing, input->term);
             value > 0 && value_of(guessing, quotient->a) < LARGEST_SIZE && value <= LARGEST_SIZE &&
             is_below(guessing, quotient, USUAL_QUOTIENT);
             value *= 2)
            guessing_set(guessing, input, value);
    }
    parts = term_parts(guessing->draft->arena, quotient->b);
    for (bool lowered = true; lowered && is_below(guessing, quotient, USEFUL_QUOTIENT);) {
        lowered = false;
        for (size_t i = 0; i < parts.count; i++) {
            const Input *input = guessing_find_input(guessing, parts.items[i]);
            if (!input || input->in_block || (input->term->inputs & quotient->a->inputs))
                continue;
            int64_t before = value_of(guessing, input->term);
            if (before > 1)
                guessing_set(guessing, input, before / 2);
            if (!valuation_evaluate(&guessing->draft->values, quotient).is_defined)
                valuation_bind(&guessing->draft->values, input->term,
                               (Number){before, (double)before}, false);
            lowered |= value_of(guessing, input->term) < before;
        }
    }
}

static void avoid_zero_quotients(Guessing *guessing)
{
    Draft *draft = guessing->draft;
    LaunchSite site = *draft->site;
    site.guards.count = 0;
    TermList parts = site_parts(draft->arena, &site);
    for (size_t i = parts.count; i-- > 0;) {
        const Term *part = parts.items[i];
        if (part->kind == TERM_DIVIDE && !part->type.is_real && part->b->inputs &&
            is_below(guessing, part, 1) && value_of(guessing, part->a) > 0)
            raise_quotient(guessing, part);
    }
    draft_evaluate(draft);
}

static double product_of(Guessing *guessing, const Term *product)
{
    return (double)value_of(guessing, product->a) * (double)value_of(guessing, product->b);
}

/* Halves its largest guess until it is of a usual size, or has no guess that can be halved. */
static void lower_product(Guessing *guessing, const Term *product)
{
    TermList parts = term_parts(guessing->draft->arena, product);
    while (product_of(guessing, product) > (double)LARGEST_SIZE) {
        const Input *largest = NULL;
        for (size_t i = 0; i < parts.count; i++) {
            const Input *input = guessing_find_input(guessing, parts.items[i]);
            if (input && !input->in_block && value_of(guessing, input->term) / 2 >= input->least &&
                value_of(guessing, input->term) > 1 &&
                (!largest || value_of(guessing, input->term) > value_of(guessing, largest->term)))
                largest = input;
        }
        if (!largest)
            return;
        guessing_set(guessing, largest, value_of(guessing, largest->term) / 2);
    }
}

/* Only in the grid and in the arguments that decide branches, where it leaves the kernel idle. */
static void avoid_wrapping_products(Guessing *guessing)
{
    Draft *draft = guessing->draft;
    TermList parts = {0};
    IntMap seen = {0};
    for (int d = 0; d < 3; d++)
        term_add_parts(draft->arena, draft->site->grid[d], &seen, &parts);
    for (size_t i = 0; i < draft->site->arguments.count; i++)
        if (draft->hints->bits[i] & draft->hints->branching)
            term_add_parts(draft->arena, draft->site->arguments.items[i], &seen, &parts);
    /* A product that wraps may be hidden by a factor that has wrapped to zero. */
    for (bool lowered = true; lowered;) {
        lowered = false;
        for (size_t i = 0; i < parts.count; i++) {
            const Term *part = parts.items[i];
            if (part->kind != TERM_MULTIPLY || part->type.is_real || !part->inputs)
                continue;
            double before = product_of(guessing, part);
            if (before > (double)number_highest(part->type))
                lower_product(guessing, part);
            lowered |= product_of(guessing, part) != before;
        }
    }
}

static bool is_too_large(const Guessing *guessing, const Input *input)
{
    return input->arguments & hints_too_large(guessing->draft->hints, &guessing->draft->setup);
}

/* An input keeps its value if no smaller one helps. */
static void avoid_zero_divisors(Guessing *guessing)
{
    Draft *draft = guessing->draft;
    for (size_t i = 0; i < guessing->inputs.count; i++) {
        const Input *input = &guessing->inputs.items[i];
        if (input->in_block || !is_too_large(guessing, input))
            continue;
        int64_t guessed = value_of(guessing, input->term);
        for (int64_t value = guessed / 2; is_too_large(guessing, input); value /= 2) {
            guessing_set(guessing, input, value > 0 ? value : guessed);
            draft_evaluate(draft);
            if (value <= 0)
                break;
        }
    }
}

/* As `rows` does where a block takes min(rows, 8) of them. */
static void fill_grid(Guessing *guessing, const Input *input)
{
    Draft *draft = guessing->draft;
    const LaunchSetup *setup = &draft->setup;
    double threads = setup_block_threads(setup), shared = setup->dynamic_shared_bytes.value;
    size_t failures = solve_count_failures(draft);
    int64_t kept = value_of(guessing, input->term);
    double blocks = setup_grid_blocks(setup);
    for (int64_t value = 2 * kept; value > 0 && value <= LARGEST_SIZE && blocks < ENOUGH_BLOCKS;
         value *= 2) {
        guessing_set(guessing, input, value);
        draft_evaluate(draft);
        if (setup_block_threads(setup) != threads || setup->dynamic_shared_bytes.value != shared ||
            solve_count_failures(draft) > failures)
            break;
        if (setup_grid_blocks(setup) > blocks) {
            blocks = setup_grid_blocks(setup);
            kept = value;
        }
    }
    valuation_bind(&draft->values, input->term, (Number){kept, (double)kept}, false);
    draft_evaluate(draft);
}

void guessing_adjust(Guessing *guessing)
{
    Draft *draft = guessing->draft;
    if (guessing->inputs.count > 0) {
        avoid_wrapping_products(guessing);
        avoid_zero_quotients(guessing);
    }
    avoid_zero_divisors(guessing);
    solve_conditions(draft, &draft->guessed);
    draft_evaluate(draft);
    for (const Input *input = guessing->inputs.items;
         input < guessing->inputs.items + guessing->inputs.count; input++)
        if (input->in_block && input->in_grid && setup_grid_blocks(&draft->setup) < FEW_BLOCKS)
            fill_grid(guessing, input);
}
