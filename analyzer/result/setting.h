/* The values of a Setting. */
#ifndef WARPLINT_RESULT_SETTING_H
#define WARPLINT_RESULT_SETTING_H

#include "result/job.h"

typedef struct {
    const char *text;
    int64_t integer;
    double real;
    uint32_t sides[3]; /* of a block or a grid */
} SettingValue;

typedef VEC(SettingValue) SettingValues;

/* One value, or the steps of a sweep. The error names the setting and says what was expected. */
bool setting_parse(Arena *arena, const Setting *setting, SettingValues *values, Error *error);

#endif
