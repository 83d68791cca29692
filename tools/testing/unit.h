/* cmocka, with a fresh arena as each test's state. */
#ifndef WARPLINT_TOOLS_TESTING_UNIT_H
#define WARPLINT_TOOLS_TESTING_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/arena.h"

static inline int unit_set_up(void **state)
{
    *state = arena_new();
    return 0;
}

static inline int unit_tear_down(void **state)
{
    arena_free(*state);
    return 0;
}

#define UNIT_TEST(function) cmocka_unit_test_setup_teardown(function, unit_set_up, unit_tear_down)

#endif
