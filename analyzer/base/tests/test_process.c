#include <string.h>

#include "base/process.h"
#include "tools/testing/unit.h"

static Command shell(Arena *arena, const char *script)
{
    Command command = {0};
    const char *const words[] = {"sh", "-c", script};
    STRINGS_PUSH_ALL(arena, &command.arguments, words);
    return command;
}

static void both_streams_and_the_status_come_back(void **state)
{
    Command command = shell(*state, "cat; echo \"$WORD\" >&2; exit 3");
    command.input = "in";
    VEC_PUSH(*state, &command.environment, "WORD=a b");
    Process process;
    assert_true(process_run(*state, &command, &process, NULL));
    assert_string_equal(process.output.chars, "in");
    assert_string_equal(process.errors.chars, "a b\n");
    assert_int_equal(process.exit_code, 3);
}

static void a_missing_program_is_named(void **state)
{
    Command command = {0};
    VEC_PUSH(*state, &command.arguments, "no-such-program");
    Process process;
    Error error;
    assert_false(process_run(*state, &command, &process, &error));
    assert_non_null(strstr(error.message, "no-such-program"));
}

static void a_process_past_its_limit_is_killed(void **state)
{
    Command command = shell(*state, "sleep 1000 & wait");
    command.timeout_seconds = 0.01;
    command.own_group = true;
    Process process;
    assert_true(process_run(*state, &command, &process, NULL));
    assert_true(process.timed_out);
    assert_false(process.running);
}

static void a_server_answers_line_by_line(void **state)
{
    Command command = shell(*state, "while read -r line; do echo \"got $line\"; done");
    command.serves = true;
    Process process;
    assert_true(process_start(*state, &command, &process, NULL));
    assert_true(process_send(&process, "one"));
    assert_int_equal(process_wait_any(&process, 1), 0);
    assert_true(process_send(&process, "two"));
    assert_int_equal(process_wait_any(&process, 1), 0);
    assert_string_equal(process.output.chars, "got two\n");
    assert_true(process.running);
    process_kill(&process);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(both_streams_and_the_status_come_back),
        UNIT_TEST(a_missing_program_is_named),
        UNIT_TEST(a_process_past_its_limit_is_killed),
        UNIT_TEST(a_server_answers_line_by_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
