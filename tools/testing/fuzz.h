/* What a fuzz target defines. */
#ifndef WARPLINT_TOOLS_TESTING_FUZZ_H
#define WARPLINT_TOOLS_TESTING_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
