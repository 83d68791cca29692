/* Rates a launch: runs the time model at the best-known facts and at both ends of their ranges. */
#include "result/rating.h"

#include <math.h>

#include "hardware/score.h"
#include "result/losses.h"

enum { WORD_BYTES = 4 };

/* Measured times mostly lie within this factor of the model's: see docs/time-model.md. */
static const double MODEL_ERROR = 1.3;

static const Codec limiter_codec = CODEC_ENUM(Limiter, limiter_names);
static const Codec loss_cause_codec = CODEC_ENUM(LossCause, loss_cause_names);

static const Field occupancy_fields[] = {
    FIELD_U32(Occupancy, blocks_per_sm),      FIELD_U32(Occupancy, warps_per_sm),
    FIELD_DOUBLE(Occupancy, percent),         FIELD(Occupancy, limiter, limiter_codec),
    FIELD_U32(Occupancy, registers_spare),    FIELD_U32(Occupancy, shared_spare_bytes),
    FIELD_U32(Occupancy, registers_to_shed),  FIELD_U32(Occupancy, shared_to_shed_bytes),
    FIELD_U32(Occupancy, best_block_threads), FIELD_U32(Occupancy, largest_block_threads),
};
static const Codec occupancy_codec = CODEC_STRUCT(Occupancy, occupancy_fields);

static const Field limit_fields[] = {
    FIELD_REQUIRED_TEXT(TimeLimit, name),
    FIELD_DOUBLE(TimeLimit, ns),
};
static const Codec limit_codec = CODEC_STRUCT(TimeLimit, limit_fields);

static const Field loss_fields[] = {
    FIELD(Loss, cause, loss_cause_codec),
    FIELD_LOC(Loss, at),
    FIELD_DOUBLE(Loss, points),
};
static const Codec loss_codec = CODEC_STRUCT(Loss, loss_fields);

#define RATING_FIELD(name, ...) FIELD_FIGURE(Rating, name),
static const Field rating_fields[] = {FIELD(Rating, occupancy, occupancy_codec),
                                      FIELD_TEXT(Rating, roof),
                                      FIELD_DOUBLE(Rating, ridge),
                                      FIELD_DOUBLE(Rating, roof_gflops),
                                      FIELD_DOUBLE(Rating, flops),
                                      FIELD_VEC(Rating, limits, limit_codec),
                                      FIELD_VEC(Rating, losses, loss_codec),
                                      RATING_METRICS(RATING_FIELD)};
const Codec rating_codec = CODEC_STRUCT(Rating, rating_fields);

typedef enum { CASE_LIKELY, CASE_BEST, CASE_WORST, CASE_COUNT } Case;

/* An end that is not known stands at the value. */
static double figure_in_case(Figure figure, Case which)
{
    if (!figure_known(figure))
        return figure.low;
    if (which == CASE_BEST)
        return figure.low;
    return which == CASE_WORST && isfinite(figure.high) ? figure.high : figure.value;
}

static Figure figure_of_cases(const double values[CASE_COUNT], Basis basis)
{
    return figure_range(values[CASE_LIKELY], fmin(values[CASE_BEST], values[CASE_WORST]),
                        fmax(values[CASE_BEST], values[CASE_WORST]), basis);
}

static uint32_t to_count(double value)
{
    return (uint32_t)fmin(fmax(value, 0), UINT32_MAX);
}

static BlockNeeds needs_in_case(const Resources *resources, const LaunchSetup *setup, Case which)
{
    return (BlockNeeds){
        .threads = to_count(setup_block_threads(setup)),
        .registers = to_count(figure_in_case(resources->usage.registers, which)),
        .shared_bytes = to_count(figure_in_case(resources->usage.static_shared_bytes, which) +
                                 figure_in_case(setup->dynamic_shared_bytes, which)),
        .barriers = resources->barriers,
    };
}

BlockNeeds rating_block_needs(const Resources *resources, const LaunchSetup *setup)
{
    return needs_in_case(resources, setup, CASE_LIKELY);
}

static Basis occupancy_basis(const Resources *resources, const LaunchSetup *setup)
{
    const Usage *usage = &resources->usage;
    Basis basis = basis_weaker(usage->registers.basis, usage->static_shared_bytes.basis);
    /* Dynamic shared memory of unknown size is taken at its least, which is an assumption. */
    Figure dynamic = setup->dynamic_shared_bytes;
    if (figure_known(dynamic) || resources->uses_dynamic_shared)
        basis = basis_weaker(basis, figure_known(dynamic) ? dynamic.basis : BASIS_ASSUMED);
    return basis_weaker(basis, setup->block_basis);
}

static void rate_occupancy(const Gpu *gpu, const Resources *resources, const LaunchSetup *setup,
                           Rating *rating)
{
    BlockNeeds needs = rating_block_needs(resources, setup);
    rating->occupancy = occupancy_compute(gpu->arch, needs);
    double warp_percent = 100 * ceil((double)needs.threads / WARP_SIZE) / gpu->arch->warps_per_sm;
    double blocks[CASE_COUNT], percent[CASE_COUNT], waves[CASE_COUNT];
    for (Case which = CASE_LIKELY; which < CASE_COUNT; which++) {
        uint32_t fitting =
            occupancy_blocks_per_sm(gpu->arch, needs_in_case(resources, setup, which));
        blocks[which] = fitting;
        percent[which] = fitting * warp_percent;
        waves[which] = occupancy_waves(gpu, fitting ? fitting : 1, setup_grid_blocks(setup));
    }
    Basis basis = occupancy_basis(resources, setup);
    if (basis == BASIS_UNKNOWN)
        return;
    rating->blocks_per_sm = figure_of_cases(blocks, basis);
    rating->occupancy_pct = figure_of_cases(percent, basis);
    if (rating->occupancy.blocks_per_sm > 0 && setup_grid_blocks(setup) > 0)
        rating->waves = figure_of_cases(waves, basis_weaker(basis, setup->grid_basis));
}

static void rate_transfer(const Gpu *gpu, const LaunchSetup *setup, Rating *rating)
{
    const Figure copies[] = {setup->copied_in_bytes, setup->copied_out_bytes};
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        if (!figure_known(copies[i]))
            continue;
        Figure *ns = &rating->transfer_ns;
        ns->basis = basis_weaker(figure_known(*ns) ? ns->basis : BASIS_ESTIMATED, copies[i].basis);
        ns->value += gpu_transfer_ns(gpu, copies[i].value);
        ns->low += gpu_transfer_ns(gpu, copies[i].low);
        ns->high += gpu_transfer_ns(gpu, copies[i].high);
    }
}

static const Work *work_in_case(const Traffic *traffic, Case which)
{
    if (which == CASE_LIKELY || !traffic->ranged)
        return &traffic->work;
    return which == CASE_BEST ? &traffic->work_low : &traffic->work_high;
}

static double roof_flops(const Work *work, Roof roof)
{
    const double flops[] = {work->flops_fp32, work->flops_fp64, work->flops_half,
                            work->flops_tensor};
    return flops[roof];
}

/* The time of one kind of arithmetic at its peak rate. Each tensor type has a rate of its own. */
static double roof_ns(const Gpu *gpu, const Work *work, Roof roof)
{
    if (roof != ROOF_TENSOR)
        return roof_flops(work, roof) / gpu_peak_gflops(gpu, roof);
    double ns = 0;
    for (TensorType type = TENSOR_F16; type < TENSOR_TYPE_COUNT; type++)
        ns += facts_tensor_flops(work, type) / gpu_tensor_gflops(gpu, type);
    return ns;
}

static Roof busiest_roof(const Gpu *gpu, const Work *work)
{
    Roof busiest = ROOF_FP32;
    for (Roof roof = ROOF_FP64; roof < ROOF_COUNT; roof++)
        if (roof_ns(gpu, work, roof) > roof_ns(gpu, work, busiest))
            busiest = roof;
    return busiest;
}

static double all_flops(const Work *work)
{
    return work->flops_fp32 + work->flops_fp64 + work->flops_half + work->flops_tensor;
}

static double distinct_bytes(const Work *work)
{
    return work->launch.read.useful_bytes + work->launch.written.useful_bytes;
}

static double roofline_ns(const Gpu *gpu, const Work *work)
{
    return fmax(roof_ns(gpu, work, busiest_roof(gpu, work)),
                distinct_bytes(work) / gpu->dram_gb_per_s);
}

/* An amount for each nanosecond, times `scale`. The range is that of the time, which is as long as
 * the roofline's at least. */
static Figure over_time(double amount, double scale, Figure duration, double least_ns)
{
    return figure_range(scale * amount / duration.value, scale * amount / duration.high,
                        scale * amount / fmax(duration.low, least_ns), duration.basis);
}

static void rate_throughput(const Gpu *gpu, const Traffic *traffic, Rating *rating)
{
    const Work *work = &traffic->work;
    double least_ns = roofline_ns(gpu, work);
    Figure *duration = &rating->duration_ns;
    duration->low = fmin(fmax(duration->low, roofline_ns(gpu, work_in_case(traffic, CASE_BEST))),
                         duration->value);
    rating->flops_per_second = over_time(all_flops(work), 1e9, *duration, least_ns);
    rating->bytes_per_second = over_time(distinct_bytes(work), 1e9, *duration, least_ns);
    rating->peak_pct = over_time(fmin(least_ns, duration->value), 100, *duration, least_ns);
}

/* What is known of a launch whose main work may be missing from its counts. */
static void keep_lower_bounds(Rating *rating)
{
    Figure *figures[] = {&rating->l2_bytes, &rating->dram_read_bytes, &rating->dram_write_bytes,
                         &rating->duration_ns};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        *figures[i] = (Figure){.low = figures[i]->low, .high = INFINITY};
    rating->intensity = rating->score = rating->peak_pct = (Figure){0};
    rating->flops_per_second = rating->bytes_per_second = (Figure){0};
    rating->limits.count = 0;
    rating->roof = NULL;
}

static double l1_bytes(const Work *work)
{
    return SECTOR_BYTES *
           (work->global_load.sectors + work->global_store.sectors + work->global_atomic.sectors +
            work->texture.sectors + work->local_load.sectors + work->local_store.sectors);
}

static int by_time(const void *left, const void *right)
{
    return COMPARE(((const TimeLimit *)right)->ns, ((const TimeLimit *)left)->ns);
}

static void list_limits(Arena *arena, const Prediction *prediction, Rating *rating)
{
    for (Limit limit = LIMIT_DRAM; limit < LIMIT_COUNT; limit++) {
        if (prediction->limit_ns[limit] > 0)
            VEC_PUSH(arena, &rating->limits,
                     (TimeLimit){limit_names[limit], prediction->limit_ns[limit]});
    }
    VEC_SORT(&rating->limits, by_time);
}

static void rate_time(Arena *arena, const Gpu *gpu, const Resources *resources,
                      const LaunchSetup *setup, const Traffic *traffic, Rating *rating)
{
    Roof roof = busiest_roof(gpu, &traffic->work);
    double l1[CASE_COUNT], l2[CASE_COUNT], read[CASE_COUNT], written[CASE_COUNT];
    double intensity[CASE_COUNT], ns[CASE_COUNT], score[CASE_COUNT];
    for (Case which = CASE_LIKELY; which < CASE_COUNT; which++) {
        const Work *work = work_in_case(traffic, which);
        BlockNeeds needs = needs_in_case(resources, setup, which);
        Facts facts = facts_gather(work, needs, setup_grid_blocks(setup), 0);
        Facts ideal_facts = facts_gather(work, needs, setup_grid_blocks(setup), ALL_CAUSES);
        Prediction actual = score_predict(gpu, &tuning_fitted, &facts);
        Prediction ideal = score_predict(gpu, &tuning_fitted, &ideal_facts);
        if (which == CASE_LIKELY)
            list_limits(arena, &actual, rating);
        l1[which] = l1_bytes(work);
        l2[which] = actual.l2_bytes;
        read[which] = actual.dram_read_bytes;
        written[which] = actual.dram_write_bytes;
        /* What is still in L2 when the kernel ends must be written all the same. */
        double moved = read[which] + fmax(written[which], work->launch.written.sector_bytes);
        intensity[which] = roof_flops(work, roof) / fmax(moved, 1);
        ns[which] = actual.duration_ns;
        score[which] = 100 * fminf(ideal.duration_ns / actual.duration_ns, 1);
    }

    Basis basis = basis_weaker(basis_weaker(traffic->basis, rating->waves.basis), BASIS_ESTIMATED);
    rating->l1_bytes = figure_of_cases(l1, traffic->basis);
    rating->l2_bytes = figure_of_cases(l2, basis);
    rating->dram_read_bytes = figure_of_cases(read, basis);
    rating->dram_write_bytes = figure_of_cases(written, basis);
    rating->intensity = figure_of_cases(intensity, basis);
    rating->score = figure_of_cases(score, basis);
    rating->duration_ns = figure_of_cases(ns, basis);
    rating->duration_ns.low /= MODEL_ERROR;
    rating->duration_ns.high *= MODEL_ERROR;
    if (!traffic->bounded) {
        rating->l1_bytes.high = rating->l2_bytes.high = rating->duration_ns.high = INFINITY;
        rating->dram_read_bytes.high = rating->dram_write_bytes.high = INFINITY;
    }
    rating->roof = roof_names[roof];
    rating->flops = roof_flops(&traffic->work, roof);
    rating->roof_gflops = rating->flops > 0 && roof == ROOF_TENSOR
                              ? rating->flops / roof_ns(gpu, &traffic->work, roof)
                              : gpu_peak_gflops(gpu, roof);
    rating->ridge = rating->roof_gflops / gpu->dram_gb_per_s;
    rate_throughput(gpu, traffic, rating);
}

static void add_spill_words(Work *work, MemoryWork *memory, double requests)
{
    const double sectors = (double)WARP_SIZE * WORD_BYTES / SECTOR_BYTES;
    requests = fmax(requests, -memory->requests);
    memory->requests += requests;
    memory->lines += requests;
    memory->wavefronts += requests;
    memory->ideal_wavefronts = fmax(memory->ideal_wavefronts + requests, 0);
    memory->sectors = fmax(memory->sectors + requests * sectors, 0);
    memory->ideal_sectors = fmax(memory->ideal_sectors + requests * sectors, 0);
    work->warp_instructions += requests;
}

/* The warps ran with the estimated spills. Where ptxas has reported others, each spilled word is
 * taken to move as often as an estimated one, or once if none was estimated. */
static void correct_spills(const Resources *resources, Work *work)
{
    const Usage *real = &resources->usage, *estimate = &resources->estimate;
    if (real->spill_store_bytes.basis != BASIS_MEASURED)
        return;
    double estimated_bytes = estimate->spill_store_bytes.value + estimate->spill_load_bytes.value;
    double requests_per_byte =
        estimated_bytes > 0 ? work->spill_requests / estimated_bytes : work->warps / WORD_BYTES;
    double stores =
        requests_per_byte * (real->spill_store_bytes.value - estimate->spill_store_bytes.value);
    double loads =
        requests_per_byte * (real->spill_load_bytes.value - estimate->spill_load_bytes.value);
    add_spill_words(work, &work->local_store, stores);
    add_spill_words(work, &work->local_load, loads);
    work->spill_requests += stores + loads;
    work->local_bytes_per_thread = fmax(
        work->local_bytes_per_thread + real->stack_bytes.value - estimate->stack_bytes.value, 0);
}

void rating_correct_work(const Resources *resources, Work *work)
{
    correct_spills(resources, work);
    /* Without a stack frame, the arrays that were estimated to be there are in registers. */
    Figure stack = resources->usage.stack_bytes;
    if (stack.basis == BASIS_MEASURED && stack.value == 0)
        work->local_load = work->local_store = (MemoryWork){0};
}

Rating rating_compute(Arena *arena, const Gpu *gpu, const Resources *resources,
                      const LaunchSetup *setup, const Traffic *traffic)
{
    Rating rating = {0};
    rate_occupancy(gpu, resources, setup, &rating);
    rate_transfer(gpu, setup, &rating);
    if (figure_known(rating.waves) && traffic->basis != BASIS_UNKNOWN) {
        Traffic corrected = *traffic;
        rating_correct_work(resources, &corrected.work);
        rating_correct_work(resources, &corrected.work_low);
        rating_correct_work(resources, &corrected.work_high);
        rate_time(arena, gpu, resources, setup, &corrected, &rating);
        if (traffic->unmodelled)
            keep_lower_bounds(&rating);
        else
            losses_assign(arena, gpu, resources, setup, &corrected, &rating);
    }
    return rating;
}
