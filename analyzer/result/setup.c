#include "result/setup.h"

static const Field setup_fields[] = {
    FIELD_LOC(LaunchSetup, site),
    FIELD_ARRAY(LaunchSetup, grid, u32_codec),
    FIELD_ARRAY(LaunchSetup, block, u32_codec),
    FIELD(LaunchSetup, grid_basis, basis_codec),
    FIELD(LaunchSetup, block_basis, basis_codec),
    FIELD_FIGURE(LaunchSetup, dynamic_shared_bytes),
};
const Codec setup_codec = CODEC_STRUCT(LaunchSetup, setup_fields);

double setup_block_threads(const LaunchSetup *setup)
{
    return (double)setup->block[0] * setup->block[1] * setup->block[2];
}

double setup_grid_blocks(const LaunchSetup *setup)
{
    return (double)setup->grid[0] * setup->grid[1] * setup->grid[2];
}
