/* Command-line options, parsed by getopt_long from tables. */
#ifndef WARPLINT_CLI_OPTIONS_H
#define WARPLINT_CLI_OPTIONS_H

#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

typedef struct {
    const char *name;  /* "gpu" for --gpu */
    char letter;       /* or 0 */
    const char *value; /* its placeholder, or choices such as "text|json", which are enforced;
                          NULL for a switch */
    const char *help;
} Option;

typedef struct {
    const Option *option;
    const char *value;
} GivenOption;

typedef struct {
    VEC(GivenOption) given; /* in order */
    Strings operands;
    Strings passed_on; /* after -- */
} Arguments;

/* `tables` ends in NULL. argv[0] is the command's name. */
bool options_parse(Arena *arena, const Option *const *tables, int argc, char **argv,
                   Arguments *arguments, Error *error);

bool option_given(const Arguments *arguments, const char *name);
/* The last value given, or NULL. */
const char *option_value(const Arguments *arguments, const char *name);
/* Every value given, in order. */
Strings option_values(Arena *arena, const Arguments *arguments, const char *name);
/* The same, with each value split at its commas. */
Strings option_list(Arena *arena, const Arguments *arguments, const char *name);
/* Leaves `value` alone if the option was not given. */
bool option_integer(const Arguments *arguments, const char *name, int64_t least, int64_t most,
                    int64_t *value, Error *error);

#endif
