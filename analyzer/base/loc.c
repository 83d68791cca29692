#include "base/loc.h"

#include "base/text.h"

int loc_compare(Loc a, Loc b)
{
    int order = a.file == b.file ? 0 : text_compare(a.file, b.file);
    if (order == 0)
        order = COMPARE(a.line, b.line);
    return order != 0 ? order : COMPARE(a.column, b.column);
}

bool loc_same_line(Loc a, Loc b)
{
    return a.line == b.line && text_equal(a.file, b.file);
}
