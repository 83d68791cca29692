#include <math.h>
#include <string.h>

#include "result/codec.h"
#include "tools/testing/unit.h"

typedef struct {
    const char *name;
    Figure size;
    uint32_t shape[3];
    VEC(Loc) places;
    Basis basis;
} Sample;

static const Field sample_fields[] = {
    FIELD_REQUIRED_TEXT(Sample, name),     FIELD_FIGURE(Sample, size),
    FIELD_ARRAY(Sample, shape, u32_codec), FIELD_VEC(Sample, places, loc_codec),
    FIELD(Sample, basis, basis_codec),
};
static const Codec sample_codec = CODEC_STRUCT(Sample, sample_fields);

static bool decode(Arena *arena, const char *text, Sample *sample, Error *error)
{
    return codec_decode(arena, &sample_codec, text, strlen(text), sample, error);
}

static void a_record_survives_the_round_trip(void **state)
{
    Sample sample = {
        "caf\xE9", figure_range(0.1, 0, INFINITY, BASIS_ESTIMATED), {4000000000U, 0, 1}};
    VEC_PUSH(*state, &sample.places, (Loc){"a.cu", 3, 7});
    Sample copy;
    assert_true(decode(*state, codec_encode(*state, &sample_codec, &sample), &copy, NULL));
    assert_string_equal(copy.name, "caf\xE9");
    assert_true(copy.size.value == 0.1 && isinf(copy.size.high));
    assert_int_equal(copy.size.basis, BASIS_ESTIMATED);
    assert_memory_equal(copy.shape, sample.shape, sizeof sample.shape);
    assert_int_equal(loc_compare(copy.places.items[0], sample.places.items[0]), 0);
}

static void fields_can_come_and_go(void **state)
{
    Sample sample = {.name = "a"};
    assert_string_equal(codec_encode(*state, &sample_codec, &sample), "{\"name\":\"a\"}");
    assert_true(
        decode(*state, "{\"name\":\"b\",\"later\":[1e3,{\"]\":null},[],true]}", &sample, NULL));
    assert_false(figure_known(sample.size));
}

static void damage_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"{}", "name: missing"},
        {"{\"name\":null}", "name: not text"},
        {"{\"name\":\"a\\u0000\"}", "name: not text"},
        {"{\"name\":\"\\ud83d\"}", "name: not text"},
        {"{\"name\":\"a\",}", "not a whole object"},
        {"{\"name\":\"a\"} 1", "more follows the end"},
        {"{\"name\":\"a\",\"later\":[1,]}", "an unknown field is not JSON"},
        {"{\"name\":\"a\",\"size\":[\"exact\",1e999]}", "size: not a figure"},
        {"{\"name\":\"a\",\"shape\":[1.5]}", "shape: not a 32-bit count"},
        {"{\"name\":\"a\",\"shape\":[18446744073709551617]}", "shape: not a 32-bit count"},
        {"{\"name\":\"a\",\"shape\":[1,2,3,4]}", "shape: not a list of the right length"},
        {"{\"name\":\"a\",\"places\":[{\"line\":-1}]}", "places: line: not a 32-bit count"},
        {"{\"name\":\"a\",\"basis\":\"guessed\"}", "basis: not a known name"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Sample sample;
        Error error;
        assert_false(decode(*state, cases[i][0], &sample, &error));
        assert_string_equal(error.message, cases[i][1]);
    }
}

static void order_spaces_and_escapes_are_free(void **state)
{
    Sample sample;
    assert_true(decode(*state,
                       " { \"size\" : [ \"exact\" , -2.5e1 ] ,\n\t\"n\\u0061me\" :"
                       " \"\\\"\\\\\\/\\n\\u001b\\u00e9\\u20AC\\ud83d\\ude00.\" }\n",
                       &sample, NULL));
    assert_string_equal(sample.name, "\"\\/\n\x1B\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80.");
    assert_true(sample.size.value == -25);
}

static void integers_keep_all_their_bits(void **state)
{
    static const int64_t values[] = {INT64_MIN, INT64_MAX, -1};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const char *text = codec_encode(*state, &i64_codec, &values[i]);
        int64_t copy;
        assert_true(codec_decode(*state, &i64_codec, text, strlen(text), &copy, NULL));
        assert_int_equal(copy, values[i]);
    }
}

/* A record from the database has no NUL after it, so under ASan this also watches for overruns. */
static void a_record_cut_short_is_refused(void **state)
{
    static const char whole[] =
        "{\"name\":\"\\ud83d\\ude00\\n\",\"size\":[\"exact\",0.5,0,\"inf\"],"
        "\"later\":[true],\"places\":[{\"file\":[233],\"line\":12}]}";
    for (size_t length = 0; length <= strlen(whole); length++) {
        Sample sample;
        const char *part = arena_copy(*state, whole, length, 1);
        assert_int_equal(codec_decode(*state, &sample_codec, part, length, &sample, NULL),
                         length == strlen(whole));
    }
}

static void endless_nesting_is_refused(void **state)
{
    enum { DEPTH = 1 << 20 };
    const char *brackets = memset(arena_alloc(*state, DEPTH + 1, 1), '[', DEPTH);
    Sample sample;
    assert_false(decode(*state, arena_printf(*state, "{\"later\":%s", brackets), &sample, NULL));
}

static const char *moved(const char *path, void *arena)
{
    return arena_printf(arena, "new/%s", path);
}

static void a_copy_shares_nothing(void **state)
{
    Sample sample = {.name = "a.cu"};
    VEC_PUSH(*state, &sample.places, (Loc){"a.cu", 1, 1});
    Sample copy;
    codec_copy(*state, &sample_codec, &sample, &copy);
    codec_change_paths(&sample_codec, &copy, moved, *state);
    assert_string_equal(copy.places.items[0].file, "new/a.cu");
    assert_string_equal(copy.name, "a.cu");
    assert_string_equal(sample.places.items[0].file, "a.cu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_record_survives_the_round_trip),
        UNIT_TEST(fields_can_come_and_go),
        UNIT_TEST(damage_is_named),
        UNIT_TEST(order_spaces_and_escapes_are_free),
        UNIT_TEST(integers_keep_all_their_bits),
        UNIT_TEST(a_record_cut_short_is_refused),
        UNIT_TEST(endless_nesting_is_refused),
        UNIT_TEST(a_copy_shares_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
