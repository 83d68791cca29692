/* Whatever the log, a figure taken from it lies within its own range. */
#include <assert.h>

#include "measure/log.h"
#include "tools/testing/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    const PtxasLog *log =
        ptxas_log_parse(arena, arena_strndup(arena, (const char *)data, size), "log");
    static const char *const symbols[] = {"k", "_Z2tfIXadL_ZL1ffEEEvPf"};
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        Kernel kernel = {.symbol = symbols[i], .arch = "sm_90"};
        const Figure *registers = &kernel.resources.usage.registers;
        if (ptxas_log_apply(log, &kernel))
            assert(registers->low >= 1 && registers->low <= registers->value &&
                   registers->value <= registers->high);
    }
    arena_free(arena);
    return 0;
}
