/* Chooses the blocks and the launches that are checked, and keeps what holds in all of them.
 *
 * Needs the kernel's IR and its launches. The first block is recorded (warps/recording.h) and
 * checked (check.h), and so is the last if it may differ. A hazard that rests on an assumed size
 * must also be there when such sizes are larger. If the block's shape is assumed, it must be there
 * at every shape that suits the kernel. Each hazard is seen in a run, so this errs by missing some:
 * silence is no proof. */
#include "analysis/hazards/hazards.h"

#include <string.h>

#include "analysis/hazards/check.h"
#include "analysis/resources/reach.h"
#include "analysis/warps/warps.h"

/* Launches beyond these are checked only if their block has a new shape. */
enum { MOST_LAUNCHES = 6, MOST_SHAPES = 13 };
enum { LARGE_SIZE_BLOCKS = 8 };

/* How badly a shape suits a kernel. */
typedef enum { FIT_GOOD, FIT_LEAVES_GAPS, FIT_OVERRUNS } ShapeFit;

typedef struct {
    Hazards hazards;
    const char *unchecked;
    Loc unchecked_at;
    ShapeFit fit;
} LaunchCheck;

typedef struct {
    uint32_t sides[3];
} BlockShape;

typedef VEC(BlockShape) BlockShapes;

static bool needs_check(Arena *arena, const HazardSubject *subject)
{
    CallReach reach = reach_compute(arena, subject->module, subject->kernel);
    for (size_t f = 0; f < reach.functions.count; f++) {
        const IrFunction *function = &subject->module->functions.items[reach.functions.items[f]];
        for (size_t id = 0; id < function->insts.count; id++) {
            const IrInst *inst = &function->insts.items[id];
            if (inst->space == SPACE_SHARED ||
                (inst->op >= IR_SHUFFLE && inst->op <= IR_ASYNC_WAIT))
                return true;
        }
    }
    return false;
}

static const Hazard *find_alike(const Hazards *hazards, const Hazard *hazard)
{
    for (size_t i = 0; i < hazards->count; i++)
        if (hazards_are_alike(&hazards->items[i], hazard))
            return &hazards->items[i];
    return NULL;
}

/* Where sizes carve up one array, another race on it is no sign that this one is still there. */
static bool recurs(const Hazard *hazard, const Hazards *others)
{
    const Hazard *alike = find_alike(others, hazard);
    return alike && (!hazard->address_is_assumed || alike->lines >> hazard->at.line % 64 & 1);
}

/* With `only_assumed`, those that rest on no assumed size stay in any case. */
static void keep_common(Hazards *hazards, const Hazards *others, bool only_assumed)
{
    size_t kept = 0;
    for (size_t i = 0; i < hazards->count; i++)
        if ((only_assumed && hazards->items[i].proven) || recurs(&hazards->items[i], others))
            hazards->items[kept++] = hazards->items[i];
    hazards->count = kept;
}

/* A guessed size that is small may make arrays overlap or leave threads idle, as no caller would.
 * With `least_blocks` of 0, each is only doubled. */
static bool enlarge_sizes(Arena *arena, LaunchSetup *setup, int64_t least_blocks)
{
    size_t count = setup->arguments.count;
    setup->arguments.items = arena_copy(arena, setup->arguments.items, count, sizeof(Argument));
    int64_t threads = (int64_t)setup_block_threads(setup);
    bool changed = false;
    for (Argument *size = setup->arguments.items; size < setup->arguments.items + count; size++) {
        if (size->kind != ARGUMENT_INTEGER || size->basis != BASIS_ASSUMED || size->bytes < 2 ||
            size->integer < 0 || size->integer > INT32_MAX / 2)
            continue;
        int64_t blocks = (size->integer + threads - 1) / threads;
        int64_t larger = least_blocks == 0
                             ? 2 * size->integer
                             : threads * (blocks > least_blocks ? blocks : least_blocks);
        changed |= larger != size->integer;
        size->integer = larger;
    }
    setup->dynamic_shared_bytes.basis = BASIS_ASSUMED;
    return changed;
}

static BlockCheck check_rank(Arena *arena, const HazardSubject *subject, const LaunchSetup *setup,
                             int64_t rank, bool *blocks_differ)
{
    Recording recording =
        recording_make(subject->module, subject->kernel, subject->placement, setup, rank);
    BlockCheck check = check_block(arena, subject, setup, &recording);
    *blocks_differ = recording.blocks_differ;
    recording_free(&recording);
    return check;
}

static LaunchCheck check_shape(Arena *arena, const HazardSubject *subject, LaunchSetup setup)
{
    bool exact = setup.block_basis == BASIS_EXACT && setup.grid_basis == BASIS_EXACT;
    setup.block_basis = BASIS_EXACT;
    bool blocks_differ;
    BlockCheck first = check_rank(arena, subject, &setup, 0, &blocks_differ);
    LaunchCheck result = {first.hazards, first.unchecked, first.unchecked_at};
    if (first.overruns || first.reads_beyond || first.collides || first.unwritten)
        result.fit = first.overruns ? FIT_OVERRUNS : FIT_LEAVES_GAPS;
    if (exact && blocks_differ && !first.unchecked) {
        BlockCheck last = check_rank(arena, subject, &setup, (int64_t)setup_grid_blocks(&setup) - 1,
                                     &blocks_differ);
        for (size_t i = 0; i < last.hazards.count; i++)
            if (last.hazards.items[i].proven &&
                !find_alike(&result.hazards, &last.hazards.items[i]))
                VEC_PUSH(arena, &result.hazards, last.hazards.items[i]);
    }
    if (first.sizes_misfit)
        keep_common(&result.hazards, &(Hazards){0}, true);
    for (int64_t blocks = 1; blocks <= LARGE_SIZE_BLOCKS; blocks *= LARGE_SIZE_BLOCKS) {
        /* What is never written often depends on how many times a loop runs. */
        bool in_doubt = false;
        for (size_t i = 0; i < result.hazards.count; i++)
            in_doubt |= !result.hazards.items[i].proven &&
                        (blocks == 1 || result.hazards.items[i].kind == HAZARD_UNINITIALIZED);
        LaunchSetup enlarged = setup;
        if (!in_doubt || !enlarge_sizes(arena, &enlarged, blocks))
            continue;
        BlockCheck larger = check_rank(arena, subject, &enlarged, 0, &blocks_differ);
        /* A halo or a border as wide as the block leaves it nothing to do. */
        if (first.reads_shared && !larger.reads_shared && blocks == 1) {
            enlarged = setup;
            enlarge_sizes(arena, &enlarged, 0);
            larger = check_rank(arena, subject, &enlarged, 0, &blocks_differ);
        }
        keep_common(&result.hazards, &larger.hazards, true);
    }
    return result;
}

static void add_shape(Arena *arena, BlockShapes *shapes, const HazardSubject *subject, uint64_t x,
                      uint64_t y, uint32_t z)
{
    uint32_t most = subject->kernel->max_threads ? subject->kernel->max_threads : MAX_THREADS;
    if (x * y * z < WARP_LANES || x * y * z > most || x * y * z > MAX_THREADS ||
        shapes->count == MOST_SHAPES)
        return;
    BlockShape shape = {{(uint32_t)x, (uint32_t)y, z}};
    for (size_t i = 0; i < shapes->count; i++)
        if (memcmp(&shapes->items[i], &shape, sizeof shape) == 0)
            return;
    VEC_PUSH(arena, shapes, shape);
}

/* Whether it has a barrier for the whole block, or works out which warp it is. */
static bool expects_several_warps(const IrFunction *kernel)
{
    const IrInst *insts = kernel->insts.items;
    for (const IrInst *inst = insts; inst < insts + kernel->insts.count; inst++) {
        bool divides = (inst->op == IR_LSHR || inst->op == IR_ASHR) &&
                       insts[inst->operands[0]].op == IR_SPECIAL;
        if (divides || (inst->op == IR_BARRIER && inst->kind == BARRIER_BLOCK))
            return true;
    }
    return false;
}

/* The sides of its shared arrays, and the usual shapes with as many dimensions as the assumed one.
 */
static BlockShapes other_shapes(Arena *arena, const HazardSubject *subject, const uint32_t *assumed)
{
    static const uint32_t tiled[][2] = {{8, 8},  {16, 4}, {16, 8}, {16, 16},
                                        {32, 4}, {32, 8}, {32, 32}};
    bool is_flat = assumed[1] == 1 && assumed[2] == 1;
    BlockShapes shapes = {0};
    VEC_PUSH(arena, &shapes, (BlockShape){{assumed[0], assumed[1], assumed[2]}});
    uint32_t fewest =
        is_flat && expects_several_warps(subject->kernel) ? 2 * WARP_LANES : WARP_LANES;
    for (uint32_t threads = fewest; is_flat && threads <= MAX_THREADS; threads *= 2)
        add_shape(arena, &shapes, subject, threads, 1, 1);
    for (size_t i = 0; !is_flat && i < COUNT_OF(tiled); i++)
        add_shape(arena, &shapes, subject, tiled[i][0], tiled[i][1], assumed[2]);
    for (const IrInst *leaf = subject->kernel->insts.items; ir_is_leaf(leaf); leaf++) {
        const IrVariable *array =
            leaf->op == IR_ADDRESS ? &subject->module->variables.items[leaf->index] : NULL;
        if (!array || array->space != SPACE_SHARED || array->element_bytes == 0)
            continue;
        uint64_t row = (array->row_bytes ? array->row_bytes : array->bytes) / array->element_bytes;
        if (is_flat && row > WARP_LANES)
            add_shape(arena, &shapes, subject, row, 1, 1);
        else if (!is_flat && array->row_bytes)
            add_shape(arena, &shapes, subject, row, array->bytes / array->row_bytes, 1);
    }
    return shapes;
}

/* A block that is too small leaves memory unwritten, which then says nothing about the kernel. A
 * mask of the first 2, 4, 8 or 16 lanes says that the block is that small. */
static void drop_signs_of_shape(Hazards *hazards)
{
    bool is_small = false;
    for (size_t i = 0; i < hazards->count; i++) {
        const Hazard *hazard = &hazards->items[i];
        is_small |= hazard->kind == HAZARD_MASK_OMITS_CALLER && hazard->limit > 0 &&
                    hazard->found == (double)((UINT64_C(1) << (unsigned)hazard->limit) - 1);
    }
    size_t kept = 0;
    for (size_t i = 0; i < hazards->count && !is_small; i++)
        if (hazards->items[i].kind != HAZARD_UNINITIALIZED)
            hazards->items[kept++] = hazards->items[i];
    hazards->count = kept;
}

static LaunchCheck check_launch(Arena *arena, const HazardSubject *subject, LaunchSetup setup)
{
    LaunchCheck best = check_shape(arena, subject, setup);
    if (setup.block_basis == BASIS_EXACT)
        return best;
    bool is_declared = setup_block_threads(&setup) == subject->kernel->max_threads;
    if (!is_declared)
        drop_signs_of_shape(&best.hazards);
    BlockShapes shapes = other_shapes(arena, subject, setup.block);
    for (size_t i = 1; i < shapes.count && (best.hazards.count > 0 || best.fit == FIT_OVERRUNS);
         i++) {
        memcpy(setup.block, shapes.items[i].sides, sizeof setup.block);
        LaunchCheck other = check_shape(arena, subject, setup);
        drop_signs_of_shape(&other.hazards);
        if (other.fit < best.fit)
            best = other;
        else if (other.fit == best.fit && !other.unchecked)
            keep_common(&best.hazards, &other.hazards, false);
    }
    if (best.fit == FIT_OVERRUNS)
        return (LaunchCheck){
            .unchecked = "its block is not known, and no usual shape suits its shared arrays"};
    return best;
}

static bool has_same_arguments(const LaunchSetup *a, const LaunchSetup *b)
{
    bool same = a->arguments.count == b->arguments.count;
    for (size_t i = 0; same && i < a->arguments.count; i++)
        same = a->arguments.items[i].kind != ARGUMENT_INTEGER ||
               a->arguments.items[i].integer == b->arguments.items[i].integer;
    return same;
}

/* The earlier launch whose check stands for this one's, or NULL. */
static const Launch *find_twin(const Launch *launches, size_t index)
{
    const LaunchSetup *setup = &launches[index].setup;
    for (const Launch *other = launches; other < &launches[index]; other++)
        if (memcmp(other->setup.block, setup->block, sizeof setup->block) == 0 &&
            other->setup.block_basis == setup->block_basis &&
            (index >= MOST_LAUNCHES || has_same_arguments(&other->setup, setup)))
            return other;
    return NULL;
}

/* No GPU has more shared memory, and beyond it the addresses in wgmma's descriptors wrap. */
enum { DESCRIPTOR_REACH_BYTES = 1 << 18 };

void hazards_find(Arena *arena, const HazardSubject *subject, Launch *launches, size_t count)
{
    if (!needs_check(arena, subject))
        return;
    for (size_t i = 0; i < count; i++) {
        Traffic *traffic = &launches[i].traffic;
        const Launch *twin = find_twin(launches, i);
        if (twin) {
            traffic->unchecked = twin->traffic.unchecked;
            traffic->unchecked_at = twin->traffic.unchecked_at;
        } else if (warps_can_launch(&launches[i].setup) && !launches[i].setup.ruled_out &&
                   launches[i].setup.dynamic_shared_bytes.value <= DESCRIPTOR_REACH_BYTES) {
            LaunchCheck check = check_launch(arena, subject, launches[i].setup);
            for (size_t k = 0; k < check.hazards.count; k++)
                VEC_PUSH(arena, &traffic->hazards, check.hazards.items[k]);
            traffic->unchecked = check.unchecked;
            traffic->unchecked_at = check.unchecked_at;
        }
    }
}
