#include "driver/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "base/process.h"
#include "base/text.h"

/* A terminal's line is redrawn; a log gets a new one now and then. */
static const double terminal_delay_seconds = 0.4;
static const double log_interval_seconds = 30;
enum { LONGEST_NAME = 50 };

Progress progress_start(void)
{
    bool terminal = isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb");
    return (Progress){.terminal = terminal,
                      .next_time = process_clock() +
                                   (terminal ? terminal_delay_seconds : log_interval_seconds)};
}

void progress_show(Progress *progress, size_t done, size_t total, const char *path)
{
    if (process_clock() < progress->next_time)
        return;
    Arena *scratch = arena_new();
    const char *name = text_printable(scratch, path_basename(path));
    if (progress->terminal) {
        fprintf(stderr, "\r\033[K[%zu/%zu] %.*s", done, total, LONGEST_NAME, name);
        progress->visible = true;
    } else {
        fprintf(stderr, "warplint: [%zu/%zu] %s\n", done, total, name);
        progress->next_time = process_clock() + log_interval_seconds;
    }
    arena_free(scratch);
}

void progress_clear(Progress *progress)
{
    if (progress->visible)
        fputs("\r\033[K", stderr);
    progress->visible = false;
}
