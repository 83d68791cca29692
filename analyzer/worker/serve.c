/* LLVM is loaded once. Each job runs in a fork, under its limits, so whatever goes wrong there
 * costs that one file, and memory stays flat however many files pass through. */
#include "worker/serve.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "front/child.h"
#include "worker/unit.h"

enum { DEFAULT_TIMEOUT_SECONDS = 300, DEFAULT_MEMORY_MEGABYTES = 4096 };

static void lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit((unsigned)resource, &limit) == 0 && limit.rlim_cur > most) {
        limit.rlim_cur = most;
        setrlimit((unsigned)resource, &limit);
    }
}

/* clang inherits the memory limit, and dies with this process when the alarm ends it. */
static void apply_limits(const Job *job)
{
    lower_limit(RLIMIT_CORE, 0);
    if (!UNIT_SANITIZED) /* the sanitizer's shadow memory alone is over any limit */
        lower_limit(RLIMIT_DATA, (rlim_t)job->memory_megabytes << 20);
    signal(SIGALRM, SIG_DFL);
    alarm(job->timeout_seconds);
}

static _Noreturn void run_job(Arena *arena, const Job *job)
{
    apply_limits(job);
    UnitResult result = unit_analyse(arena, job);
    const char *reply = codec_encode(arena, &unit_result_codec, &result);
    _exit(file_write_all(STDOUT_FILENO, reply, strlen(reply)) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static const char *failure_reply(Arena *arena, const char *path, const char *reason)
{
    UnitResult result = unit_failure(path, reason);
    return codec_encode(arena, &unit_result_codec, &result);
}

static const char *answer(Arena *arena, const char *line, size_t length)
{
    Job job;
    Child child;
    Error error;
    if (!codec_decode(arena, &job_codec, line, length, &job, &error))
        return failure_reply(arena, "", arena_printf(arena, "damaged request: %s", error.message));
    if (job.timeout_seconds == 0)
        job.timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
    if (job.memory_megabytes == 0)
        job.memory_megabytes = DEFAULT_MEMORY_MEGABYTES;
    if (!child_fork(&child, &error))
        return failure_reply(arena, job.path, error.message);
    if (child.pid == 0)
        run_job(arena, &job);

    ChildOutcome outcome = child_wait(arena, &child);
    if (outcome.exit_code == EXIT_SUCCESS && outcome.output.length > 0)
        return outcome.output.chars;
    if (UNIT_SANITIZED)
        fputs(outcome.errors.chars, stderr);
    return failure_reply(arena, job.path,
                         child_describe_failure(arena, &outcome, "the analysis", &job));
}

int serve_command(void)
{
    char *line = NULL;
    size_t capacity = 0;
    bool heard = true;
    for (ssize_t length; heard && (length = getline(&line, &capacity, stdin)) > 0;) {
        Arena *arena = arena_new();
        heard = puts(answer(arena, line, (size_t)length)) >= 0 && fflush(stdout) == 0;
        arena_free(arena);
    }
    free(line);
    return heard ? EXIT_SUCCESS : EXIT_FAILURE;
}
