/* Made-up runs, and a scratch folder to store them in. */
#ifndef WARPLINT_DB_TESTS_SAMPLE_H
#define WARPLINT_DB_TESTS_SAMPLE_H

#include "db/internal.h"
#include "tools/testing/unit.h"

typedef struct {
    Arena *arena;
    const char *root, *path; /* of the folder, and of a database in it that is not there yet */
} Scratch;

int scratch_set_up(void **state);
int scratch_tear_down(void **state);

#define SCRATCH_TEST(function)                                                                     \
    cmocka_unit_test_setup_teardown(function, scratch_set_up, scratch_tear_down)

/* These fail the test on any error. */
Store *scratch_open(const Scratch *scratch, const char *name);
void scratch_add(Store *store, Run *run);
int64_t scratch_count(Store *store, const char *query);

/* An empty run of the nth commit, for the H100. */
Run sample_run(const Scratch *scratch, int commit_number);
/* Adds a kernel, and its file if the run lacks it. The pointer holds until the next one. */
Kernel *sample_kernel(Arena *arena, Run *run, const char *file, const char *name, uint32_t line,
                      double registers);
void sample_finding(Arena *arena, Run *run, const Kernel *kernel, Severity severity);
/* Everything in the run but its id and time. */
const char *sample_text(Arena *arena, const Run *run);

#endif
