/* `warplint db`: merging and pruning databases. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/database.h"
#include "db/merge.h"
#include "db/prune.h"

enum { DAY_SECONDS = 24 * 60 * 60 };

static const Option options[] = {
    {"complete", 0, NULL, "merge: exit 2 if a shard is missing"},
    {"keep", 0, "N", "prune: keep only the latest N runs"},
    {"older-than", 0, "DAYS", "prune: also remove the runs of commits older than this"},
    {"dry-run", 'n', NULL, "prune: only say how many runs would go"},
    {0},
};

static int merge(Arena *arena, const Arguments *arguments)
{
    Strings sources = {arguments->operands.items + 1, arguments->operands.count - 1};
    Error error;
    MergeOutcome outcome;
    Store *store = database_open(arena, arguments, STORE_WRITE, &error);
    bool ok = store && store_merge(arena, store, &sources, &outcome, &error);
    store_close(store);
    if (!ok)
        return cli_fail("%s", error.message);
    printf("%zu run%s added, %zu already there, %zu joined from shards\n", outcome.added_runs,
           text_plural(outcome.added_runs), outcome.known_runs, outcome.joined_runs);
    for (size_t i = 0; i < outcome.missing_shards.count; i++)
        fprintf(stderr, "warplint: %s\n", text_printable(arena, outcome.missing_shards.items[i]));
    bool lacking = outcome.missing_shards.count > 0 && option_given(arguments, "complete");
    return lacking ? EXIT_TROUBLE : EXIT_CLEAN;
}

static int prune(Arena *arena, const Arguments *arguments)
{
    PruneLimits limits = {.keep_runs = -1, .dry_run = option_given(arguments, "dry-run")};
    int64_t days = -1;
    Error error;
    if (!option_integer(arguments, "keep", 0, INT32_MAX, &limits.keep_runs, &error) ||
        !option_integer(arguments, "older-than", 0, INT32_MAX, &days, &error))
        return cli_fail("%s", error.message);
    if (days >= 0)
        limits.before_time = time(NULL) - (days * DAY_SECONDS);

    PruneOutcome outcome;
    Store *store = database_open(arena, arguments, STORE_READ, &error);
    bool ok = store && store_prune(store, limits, &outcome, &error);
    store_close(store);
    if (!ok)
        return cli_fail("%s", error.message);
    printf("%" PRId64 " run%s %s, %" PRId64 " kept", outcome.removed_runs,
           text_plural((size_t)outcome.removed_runs), limits.dry_run ? "to remove" : "removed",
           outcome.kept_runs);
    if (!limits.dry_run)
        printf("; %s -> %s", units_bytes(arena, (double)outcome.bytes_before),
               units_bytes(arena, (double)outcome.bytes_after));
    putchar('\n');
    return EXIT_CLEAN;
}

static int run(Arena *arena, const Arguments *arguments)
{
    const Strings *operands = &arguments->operands;
    if (operands->count >= 1 && text_equal(operands->items[0], "merge"))
        return merge(arena, arguments);
    if (operands->count == 1 && text_equal(operands->items[0], "prune"))
        return prune(arena, arguments);
    return cli_fail("say `warplint db merge FILE...` or `warplint db prune`");
}

const CliCommand command_db = {
    .name = "db",
    .operands = "merge [FILE...] | prune",
    .summary = "Merge other databases into this one, or trim it",
    .details = "merge adds the runs that are not here yet and joins complete sets of shards into "
               "one run; repeating it changes nothing. prune removes the runs of uncommitted work "
               "and exact repeats, and with its options old runs too.",
    .options = {options, database_options},
    .run = run,
};
