#include <string.h>

#include "lint/suppression.h"
#include "tools/testing/unit.h"

/* Each suppression as "REACH FIRST-LAST RULE;", with "!" for the rule of one that has a problem. */
static const char *described(Arena *arena, const char *source)
{
    static const char *const reaches[] = {"lines", "kernel", "file"};
    Text text = text_new(arena);
    text_append(&text, source);
    Listing listing = listing_parse(arena, "a.cu", &text);
    Suppressions suppressions = suppressions_parse(arena, &listing);
    text = text_new(arena);
    for (size_t i = 0; i < suppressions.count; i++) {
        const Suppression *each = &suppressions.items[i];
        const char *rule = each->rule ? each->rule : "all";
        text_printf(&text, "%s %u-%u %s;", reaches[each->reach], each->first_line, each->last_line,
                    each->problem ? "!" : rule);
    }
    return text.chars;
}

static void comments_reach_what_they_stand_by(void **state)
{
    static const char *const cases[][2] = {
        {"a;\nb; // warplint: ignore[small-grid]\nc;", "lines 2-2 small-grid;"},
        {"a;\r\nb; //warplint:ignore [ small-grid , local-array, ] why\r\n",
         "lines 2-2 small-grid;lines 2-2 local-array;"},
        {"a;\n// warplint: ignore\n// more\nb =\n f(c,\n d);\ne;", "lines 4-6 all;"},
        {"a;\n/* warplint: ignore */\n#pragma unroll\nfor (;\n;)\n b;", "lines 3-5 all;"},
        {"// warplint: ignore[small-grid]\n\nint a;", "file 3-3 small-grid;"},
        {"// warplint: ignore[small-grid]\nint a;", "lines 2-2 small-grid;"},
        {"a; // warplint: ignore-file[all]", "file 1-1 all;"},
        {"a; // warplint: ignore-kernel[small-grid]", "kernel 1-1 small-grid;"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(described(*state, cases[i][0]), cases[i][1]);
}

static void a_mistyped_comment_silences_nothing(void **state)
{
    static const char *const tails[] = {"ignore[smal-grid]", "ignore[small-grid",
                                        "ignore small-grid", "ignore(small-grid)",
                                        "ignore[]",          "ignore-line[small-grid]"};
    for (size_t i = 0; i < COUNT_OF(tails); i++)
        assert_string_equal(described(*state, arena_printf(*state, "a; // warplint: %s", tails[i])),
                            "lines 1-1 !;");
}

static void strings_and_other_directives_are_passed_over(void **state)
{
    assert_string_equal(described(*state, "a = \"\\\" // warplint: ignore\";\n"
                                          "b = R\"x(\n)\" // warplint: ignore\n)x\";\n"
                                          "// warplint: instantiate k<float>\n"
                                          "c = '\"' + 1'000; // warplint: ignore\n"),
                        "lines 6-6 all;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(comments_reach_what_they_stand_by),
        UNIT_TEST(a_mistyped_comment_silences_nothing),
        UNIT_TEST(strings_and_other_directives_are_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
