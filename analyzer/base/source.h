/* Source files as people save them. */
#ifndef WARPLINT_BASE_SOURCE_H
#define WARPLINT_BASE_SOURCE_H

#include "base/error.h"
#include "base/text.h"

/* Whether the bytes are UTF-16, with or without a byte-order mark. */
bool source_is_utf16(const Text *bytes);

/* UTF-16 becomes UTF-8 and a byte-order mark is dropped. Other bytes and line endings stay as they
 * are. Fails on broken UTF-16. */
bool source_decode(Arena *arena, Text *text);
/* Reads and decodes a file. */
bool source_read(Arena *arena, const char *path, Text *text, Error *error);

/* The lines, without their endings (LF, CRLF or CR). Line n is item n - 1. */
Strings source_lines(Arena *arena, const Text *text);

#endif
