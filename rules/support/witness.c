#include "rules/support/witness.h"

#include <math.h>

#include "base/path.h"

const char *witness_thread(Arena *arena, const uint32_t thread[3])
{
    if (!thread[1] && !thread[2])
        return arena_printf(arena, "thread %u", thread[0]);
    return arena_printf(arena, "thread (%u, %u, %u)", thread[0], thread[1], thread[2]);
}

const char *witness_element(Arena *arena, const Hazard *hazard)
{
    const char *name = hazard->variable && *hazard->variable ? hazard->variable : NULL;
    if (hazard->found < 0)
        return name_words(arena, name, "shared memory");
    if (!name)
        return arena_printf(arena, "element %.0f of a shared array", hazard->found);
    if (hazard->limit == 0)
        return arena_printf(arena, "%s[%.0f]", name, hazard->found);
    return arena_printf(arena, "%s[%.0f][%.0f]", name, floor(hazard->found / hazard->limit),
                        fmod(hazard->found, hazard->limit));
}

const char *witness_iteration(Arena *arena, uint32_t iteration)
{
    return iteration ? arena_printf(arena, " in iteration %u", iteration) : "";
}

const char *witness_cause(Arena *arena, const Hazard *hazard)
{
    const char *when = witness_iteration(arena, hazard->cause_iteration);
    if (!hazard->cause.file || hazard->cause.line == 0)
        return arena_printf(arena, "elsewhere%s", when);
    Loc caller = hazard->barrier_before; /* where the finding may come to stand */
    if (text_equal(hazard->cause.file, hazard->at.file) &&
        (!caller.file || text_equal(caller.file, hazard->at.file)))
        return arena_printf(arena, "on line %u%s", hazard->cause.line, when);
    return arena_printf(arena, "at %s:%u%s", path_basename(hazard->cause.file), hazard->cause.line,
                        when);
}

const char *witness_verb(AccessKind kind)
{
    static const char *const verbs[] = {"reads", "writes", "updates"};
    return verbs[kind];
}

void witness_qualify(const Subject *subject, Verdict *verdict, const Hazard *hazard)
{
    Text text = text_new(subject->arena);
    text_append(&text, verdict->finding.message);
    const uint32_t *block = hazard->block;
    if (block[1] || block[2])
        text_printf(&text, ", in block (%u, %u, %u)", block[0], block[1], block[2]);
    else if (block[0])
        text_printf(&text, ", in block %u", block[0]);
    bool shape_assumed = subject->launch->setup.block_basis != BASIS_EXACT;
    bool names_block = shape_assumed && hazard->block_threads;
    if (names_block)
        text_printf(&text, ", at an assumed block of %u threads", hazard->block_threads);
    if (!hazard->proven)
        text_append(&text, names_block ? " and at assumed sizes" : ", at assumed sizes");
    verdict->finding.message = text.chars;
    verdict->caller = hazard->barrier_before;
    verdict->rests_on_assumption = shape_assumed || !hazard->proven;
}
