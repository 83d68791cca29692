#include "db/launch_work.h"

#include <string.h>

#include "db/packed.h"

/* Raised whenever launch_work_of comes to give other numbers for the same record. */
enum { MEANING_VERSION = 2 };

/* The scoring pass works in single precision, so no more is kept. */
typedef struct {
    uint32_t arch_number;
    BlockNeeds needs;
    float blocks;
    float work[WORK_NUMBERS];
} PackedWork;

bool launch_work_of(const Kernel *kernel, const Launch *launch, LaunchWork *work)
{
    const Arch *arch = kernel->arch ? arch_find(kernel->arch) : NULL;
    *work = (LaunchWork){arch ? arch->number : 0,
                         rating_block_needs(&kernel->resources, &launch->setup),
                         setup_grid_blocks(&launch->setup), .work = launch->traffic.work};
    rating_correct_work(&kernel->resources, &work->work);
    return launch->traffic.basis != BASIS_UNKNOWN && figure_known(launch->rating.blocks_per_sm);
}

static void digest_fields(Digest *digest, const Field *field)
{
    digest_add_text(digest, field->name);
    digest_add_integer(digest, field->offset);
    for (size_t i = 0; i < field->codec->field_count; i++)
        digest_fields(digest, &field->codec->fields[i]);
}

int64_t launch_work_layout(void)
{
    Digest digest = {0};
    digest_add_integer(&digest, MEANING_VERSION);
    digest_add_integer(&digest, sizeof(PackedWork));
    for (size_t i = 0; i < traffic_codec.field_count; i++)
        if (traffic_codec.fields[i].offset == offsetof(Traffic, work))
            digest_fields(&digest, &traffic_codec.fields[i]);
    return packed_id(digest);
}

SqlValue launch_work_pack(Arena *arena, const LaunchWork *work)
{
    PackedWork *packed = ARENA_NEW(arena, PackedWork);
    *packed = (PackedWork){work->arch_number, work->needs, (float)work->blocks};
    for (size_t i = 0; i < WORK_NUMBERS; i++)
        packed->work[i] = (float)work->numbers[i];
    return sql_blob(packed, sizeof *packed);
}

bool launch_work_unpack(sqlite3_stmt *row, int column, LaunchWork *work)
{
    const void *bytes = sqlite3_column_blob(row, column);
    PackedWork packed;
    if ((size_t)sqlite3_column_bytes(row, column) != sizeof packed)
        return false;
    memcpy(&packed, bytes, sizeof packed);
#pragma GCC unroll 8 /* so that it becomes vector instructions at -O2 */
    for (size_t i = 0; i < WORK_NUMBERS; i++)
        work->numbers[i] = packed.work[i];
    work->arch_number = packed.arch_number;
    work->needs = packed.needs;
    work->blocks = packed.blocks;
    return true;
}
