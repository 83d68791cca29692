#include "result/setting.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "hardware/gpu.h"

enum { MAX_SWEEP_STEPS = 64 };

/* 1024, 0x400, 1e6, 0.5, 1<<20, true or false. */
static bool parse_number(const char *text, SettingValue *value)
{
    char *end = NULL;
    errno = 0;
    value->integer = strtoll(text, &end, text_starts_with(text, "0x") ? 16 : 10);
    int64_t shift;
    if (text_equal(text, "true") || text_equal(text, "false")) {
        value->integer = text[0] == 't';
    } else if (end > text && text_starts_with(end, "<<")) {
        if (!text_to_integer(end + 2, &shift) || shift < 0 || shift > 62 ||
            __builtin_mul_overflow(value->integer, INT64_C(1) << shift, &value->integer))
            return false;
    } else if (end == text || *end != '\0') {
        value->real = strtod(text, &end);
        value->integer = fabs(value->real) < 0x1p63 ? (int64_t)value->real : 0;
        return end > text && *end == '\0' && isfinite(value->real);
    }
    value->real = (double)value->integer;
    return errno == 0;
}

static bool parse_shape(Arena *arena, const char *text, char separator, SettingValue *value)
{
    Strings sides = text_split(arena, text, separator);
    for (size_t i = 0; i < 3; i++) {
        int64_t side = 1;
        if (i < sides.count && !text_to_integer(text_trim(arena, sides.items[i]), &side))
            return false;
        if (side < 1 || side > UINT32_MAX)
            return false;
        value->sides[i] = (uint32_t)side;
    }
    return sides.count <= 3;
}

/* "16,16" is a shape. "128,256" is a sweep, since no block is that large. */
static bool is_one_shape(Arena *arena, const Setting *setting, SettingValue *value)
{
    if (!parse_shape(arena, setting->value, ',', value))
        return false;
    return text_equal(setting->name, "grid") ||
           (double)value->sides[0] * value->sides[1] * value->sides[2] <= (double)MAX_BLOCK_THREADS;
}

bool setting_parse(Arena *arena, const Setting *setting, SettingValues *values, Error *error)
{
    *values = (SettingValues){0};
    bool is_shape = text_equal(setting->name, "block") || text_equal(setting->name, "grid");
    SettingValue value = {setting->value};
    if (is_shape && is_one_shape(arena, setting, &value)) {
        VEC_PUSH(arena, values, value);
        return true;
    }
    Strings steps = text_split(arena, setting->value, ',');
    if (steps.count > MAX_SWEEP_STEPS)
        return FAIL(error, "%s: a sweep may have at most %d values", setting->name,
                    MAX_SWEEP_STEPS);
    for (size_t i = 0; i < steps.count; i++) {
        value = (SettingValue){text_trim(arena, steps.items[i])};
        if (is_shape && !parse_shape(arena, value.text, 'x', &value))
            return FAIL(error, "%s: '%s' is not a shape such as 256 or 16x16", setting->name,
                        value.text);
        if (!is_shape && !parse_number(value.text, &value))
            return FAIL(error, "%s: '%s' is not a number", setting->name, value.text);
        if (text_equal(setting->name, "shared") && (value.real < 0 || value.real > UINT32_MAX))
            return FAIL(error, "shared: '%s' is not a number of bytes", value.text);
        VEC_PUSH(arena, values, value);
    }
    return true;
}
