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
    assert_true(decode(*state, "{\"name\":\"b\",\"later\":1}", &sample, NULL));
    assert_false(figure_known(sample.size));
}

static void damage_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"{}", "name: missing"},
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
        UNIT_TEST(a_copy_shares_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
