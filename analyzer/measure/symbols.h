/* Which of nvcc's symbols is clang's name for the same kernel? */
#ifndef WARPLINT_MEASURE_SYMBOLS_H
#define WARPLINT_MEASURE_SYMBOLS_H

#include "base/arena.h"

/* Without the prefix that nvcc gives a file-local kernel under -rdc. */
const char *symbols_unwrapped(const char *symbol);

/* The declaration that the symbol stands for, less what each compiler spells in its own way. */
const char *symbols_identity(Arena *arena, const char *symbol);

#endif
