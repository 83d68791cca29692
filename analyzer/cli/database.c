#include "cli/database.h"

#include "base/path.h"
#include "git/git.h"

const Option database_options[] = {
    {"db", 0, "FILE", "the database (default: .warplint/history.db at the repository's root)"},
    {0},
};

const char *database_root(Arena *arena)
{
    const char *root = git_root(arena, ".");
    return root ? root : path_resolve(arena, ".");
}

Store *database_open(Arena *arena, const Arguments *arguments, StoreMode mode, Error *error)
{
    return store_open(arena, database_root(arena), option_value(arguments, "db"), mode, error);
}
