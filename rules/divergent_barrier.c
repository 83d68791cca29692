#include "rules/rule.h"

static void report_divergence(const Subject *subject, Verdicts *out, const Hazard *hazard)
{
    Verdict *verdict = verdict_add(subject, out, hazard->at,
                                   "only %.0f of the block's %.0f live threads reach this barrier",
                                   hazard->found, hazard->limit);
    verdict->finding.cost = "undefined behaviour: the block may hang, or read data too early";
    verdict->finding.remedy = "move the barrier out of the branch, so that all threads reach it";
    verdict_remark(subject, verdict, hazard->cause, "the threads part here");
    if (hazard->proven) {
        verdict_needs_launch(subject, verdict);
        return;
    }
    verdict->rests_on_assumption = true;
    verdict->finding.message =
        arena_printf(subject->arena, "%s, at an assumed block size", verdict->finding.message);
}

/* Hardware leaves threads that have exited out of the count, so this works in practice. */
static void report_early_exit(const Subject *subject, Verdicts *out, const Hazard *hazard)
{
    Verdict *verdict =
        verdict_add(subject, out, hazard->at, "some threads of the block exit before this barrier");
    verdict->topic = "exit";
    verdict->confidence = CONFIDENCE_LIKELY;
    verdict->finding.remedy = "if the others read shared memory that these threads would have "
                              "written, keep them alive and guard their accesses instead";
    verdict_remark(subject, verdict, hazard->cause, "they leave here");
}

/* Whether the word is threadIdx, or a variable that is set to nothing but one of its members. */
static bool is_thread_index(const Token *word)
{
    if (word->kind != TOKEN_WORD || token_is(word, "threadIdx"))
        return word->kind == TOKEN_WORD;
    for (const Token *at = word - 1; at->kind != TOKEN_END; at--)
        if (token_is(at, word->text) && token_is(at + 1, "=") && at + 5 < word)
            return token_is(at + 2, "threadIdx") &&
                   (token_is(at + 5, ";") || token_is(at + 5, ","));
    return false;
}

/* A guard that tests a size around the rest of a kernel is an early return in all but spelling.
 * A branch on the bare thread index is not, even if the others happen to have nothing left to do.
 */
static bool singles_out_threads(const Subject *subject, const Hazard *hazard)
{
    Loc branch = hazard->cause;
    TokenRange between =
        listings_tokens(subject->listings, branch.file, branch.line, hazard->at.line);
    if (!text_equal(branch.file, hazard->at.file) || branch.line > hazard->at.line ||
        token_find(between, "return") || token_find(between, "break") ||
        token_find(between, "continue") || token_find(between, "goto"))
        return false;
    TokenRange line = listings_tokens(subject->listings, branch.file, branch.line, branch.line);
    const Token *keyword =
        token_find(line, "if") ? token_find(line, "if") : token_find(line, "for");
    if (!keyword || hazard->block[0] || hazard->block[1] || hazard->block[2])
        return false;
    bool on_thread = false;
    const Token *end = token_closing(keyword + 1);
    for (const Token *token = keyword + 1; token < end; token++) {
        if (subject_has_argument(subject, token->text) && !token_is(token - 1, "."))
            return false;
        on_thread |= is_thread_index(token);
    }
    return on_thread;
}

static void check(const Subject *subject, Verdicts *out)
{
    const Traffic *traffic = &subject->launch->traffic;
    bool block_unknown = subject->launch->setup.block_basis != BASIS_EXACT;
    bool exit_reported = false;
    for (size_t i = 0; i < traffic->hazards.count; i++) {
        const Hazard *hazard = &traffic->hazards.items[i];
        bool exits = hazard->kind == HAZARD_EXIT_BEFORE_BARRIER;
        /* A test of the bare thread index is only there if some block is large enough to fail it.
         */
        if (!hazard->proven) {
            if (block_unknown && (exits || hazard->kind == HAZARD_DIVERGENT_BARRIER) &&
                singles_out_threads(subject, hazard))
                report_divergence(subject, out, hazard);
            continue;
        }
        if (hazard->kind == HAZARD_DIVERGENT_BARRIER ||
            (exits && singles_out_threads(subject, hazard))) {
            report_divergence(subject, out, hazard);
        } else if (exits && !exit_reported) {
            report_early_exit(subject, out, hazard);
            exit_reported = true;
        }
    }
}

const Rule rule_divergent_barrier = {
    .name = "divergent-barrier",
    .severity = SEVERITY_ERROR,
    .summary = "A barrier that only some live threads of a block reach",
    .why = "`__syncthreads()` waits for every live thread of the block. If some take another path, "
           "in the kernel or in a function that it calls, the block may hang or run on with data "
           "that is not there yet. Threads that have exited are not waited for, so an early return "
           "before a barrier is only a note.",
    .fix = "Keep the work inside the branch and move the barrier after it.",
    .before = "if (threadIdx.x < half) {\n"
              "    sum[threadIdx.x] += sum[threadIdx.x + half];\n"
              "    __syncthreads();\n"
              "}\n",
    .after = "if (threadIdx.x < half)\n"
             "    sum[threadIdx.x] += sum[threadIdx.x + half];\n"
             "__syncthreads();\n",
    .check = check,
};
