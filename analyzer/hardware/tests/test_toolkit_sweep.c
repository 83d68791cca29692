#include <stdio.h>

#include "hardware/tests/samples.h"
#include "hardware/tests/toolkit.h"
#include "tools/testing/unit.h"

enum { CASES_PER_ARCH = 20000, SKIPPED = 77 };

static void agrees_with_the_toolkit(void **state)
{
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    size_t count, compared = 0;
    const Arch *archs = arch_table(&count);
    for (size_t i = 0; i < count * CASES_PER_ARCH; i++) {
        const Arch *arch = &archs[i % count];
        BlockNeeds needs = sample_random_needs(seed);
        int expected = toolkit_blocks_per_sm(arch, needs);
        if (expected < 0)
            continue;
        uint32_t found = occupancy_blocks_per_sm(arch, needs);
        if (found != (uint32_t)expected)
            fail_msg("%s, %u threads, %u registers, %u B, %u barriers: found %u, expected %d",
                     arch->name, needs.threads, needs.registers, needs.shared_bytes, needs.barriers,
                     found, expected);
        compared++;
    }
    print_message("compared %zu cases\n", compared);
    assert_true(compared >= 100000);
}

int main(void)
{
    if (toolkit_blocks_per_sm(arch_find("sm_80"), (BlockNeeds){.threads = WARP_SIZE}) < 0) {
        puts("skipped: cuda_occupancy.h was not found when this test was built");
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {UNIT_TEST(agrees_with_the_toolkit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
