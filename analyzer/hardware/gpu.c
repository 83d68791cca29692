/* The table of architectures and products. docs/hardware.md says where each column comes from. */
#include "hardware/gpu.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define KB(count) ((count) * 1024)
#define MB(count) ((count) * 1024.0 * 1024.0)

/* GB/s each way over 16 lanes: transfers a second, less the encoding's overhead. */
#define PCIE_3 (8.0 * 16 / 8 * 128 / 130)
#define PCIE_4 (2 * PCIE_3)
#define PCIE_5 (4 * PCIE_3)
#define PCIE_6 (64.0 * 16 / 8 * 242 / 256)

#define DOCUMENTED "CCCL, cuda_occupancy.h, CUDA Programming Guide"
#define CHECKED DOCUMENTED ", ptxas"
#define PAPER "whitepaper"
#define TABLE "spec table"
#define QUERY "device query"
#define UNVERIFIED "unverified; stands in for its architecture"

const char *const roof_names[] = {"fp32", "fp64", "half", "tensor", NULL};

static const Latencies measured = {23, 32, 276, 679, "pointer chase on an H100 SXM"};
static const Latencies borrowed = {23, 32, 276, 679, "taken over from the H100"};

static const Carveouts fixed_64 = {1, {64}};
static const Carveouts fixed_96 = {1, {96}};
static const Carveouts up_to_64 = {2, {32, 64}};
static const Carveouts up_to_96 = {6, {0, 8, 16, 32, 64, 96}};
static const Carveouts up_to_100 = {6, {0, 8, 16, 32, 64, 100}};
static const Carveouts up_to_164 = {8, {0, 8, 16, 32, 64, 100, 132, 164}};
static const Carveouts up_to_228 = {10, {0, 8, 16, 32, 64, 100, 132, 164, 196, 228}};

// clang-format off
enum {
    SM_50, SM_52, SM_60, SM_61, SM_70, SM_75, SM_80, SM_86, SM_87, SM_89, SM_90,
    SM_100, SM_103, SM_110, SM_120, SM_121,
};

static const Arch archs[] = {
    /*                   warps, blocks, registers,  shared: SM,  block, reserved, unit,  with L1, carve-outs, lanes: FP32, FP64, half,
     *                        partitions, barriers                                                            integer, special; L2; mma */
    [SM_50]  = {"sm_50",   50, 64, 32, 65536, 4,  0, KB( 64), KB( 48),    0, 256, KB( 88), &fixed_64,  128,  4, 128, 128, 32, 16, 100, &borrowed, DOCUMENTED},
    [SM_52]  = {"sm_52",   52, 64, 32, 65536, 4,  0, KB( 96), KB( 48),    0, 256, KB(144), &fixed_96,  128,  4, 128, 128, 32, 16, 100, &borrowed, DOCUMENTED},
    [SM_60]  = {"sm_60",   60, 64, 32, 65536, 2,  0, KB( 64), KB( 48),    0, 256, KB( 88), &fixed_64,   64, 32, 128,  64, 16, 20, 100, &borrowed, DOCUMENTED},
    [SM_61]  = {"sm_61",   61, 64, 32, 65536, 4,  0, KB( 96), KB( 48),    0, 256, KB(144), &fixed_96,  128,  4,   2, 128, 32, 20, 100, &borrowed, DOCUMENTED},
    [SM_70]  = {"sm_70",   70, 64, 32, 65536, 4,  0, KB( 96), KB( 96),    0, 256, KB(128), &up_to_96,   64, 32, 128,  64, 16, 20, 100, &borrowed, DOCUMENTED},
    [SM_75]  = {"sm_75",   75, 32, 16, 65536, 4,  0, KB( 64), KB( 64),    0, 256, KB( 96), &up_to_64,   64,  2, 128,  64, 16, 20, 100, &borrowed, CHECKED},
    [SM_80]  = {"sm_80",   80, 64, 32, 65536, 4,  0, KB(164), KB(163), 1024, 128, KB(192), &up_to_164,  64, 32, 256,  64, 16, 32, 100, &borrowed, CHECKED},
    [SM_86]  = {"sm_86",   86, 48, 16, 65536, 4,  0, KB(100), KB( 99), 1024, 128, KB(128), &up_to_100, 128,  2, 128,  64, 16, 18, 100, &borrowed, CHECKED},
    [SM_87]  = {"sm_87",   87, 48, 16, 65536, 4,  0, KB(164), KB(163), 1024, 128, KB(192), &up_to_164, 128,  2, 128,  64, 16, 18, 100, &borrowed, CHECKED},
    [SM_89]  = {"sm_89",   89, 48, 24, 65536, 4,  0, KB(100), KB( 99), 1024, 128, KB(128), &up_to_100, 128,  2, 128,  64, 16, 18, 100, &borrowed, CHECKED},
    [SM_90]  = {"sm_90",   90, 64, 32, 65536, 4, 64, KB(228), KB(227), 1024, 128, KB(256), &up_to_228, 128, 64, 256,  64, 16, 32,  64, &measured, CHECKED},
    [SM_100] = {"sm_100", 100, 64, 32, 65536, 4, 64, KB(228), KB(227), 1024, 128, KB(256), &up_to_228, 128, 64, 128,  64, 16, 32,  64, &borrowed, CHECKED},
    [SM_103] = {"sm_103", 103, 64, 32, 65536, 4, 64, KB(228), KB(227), 1024, 128, KB(256), &up_to_228, 128,  2, 128,  64, 16, 32,  64, &borrowed, CHECKED},
    [SM_110] = {"sm_110", 110, 48, 24, 65536, 4, 24, KB(228), KB(227), 1024, 128, KB(256), &up_to_228, 128,  2, 128,  64, 16, 18, 100, &borrowed, CHECKED},
    [SM_120] = {"sm_120", 120, 48, 24, 65536, 4, 24, KB(100), KB( 99), 1024, 128, KB(128), &up_to_100, 128,  2, 128,  64, 16, 18, 100, &borrowed, CHECKED},
    [SM_121] = {"sm_121", 121, 48, 24, 65536, 4, 24, KB(100), KB( 99), 1024, 128, KB(128), &up_to_100, 128,  2, 128,  64, 16, 18, 100, &borrowed, CHECKED},
};

/* The first product of each architecture stands for it. */
static const Gpu gpus[] = {
    /*                                  SMs   MHz   GB/s  L2          GB tensor */
    {"gtx-750-ti",      &archs[SM_50],    5, 1085,  86.4, MB(    2),   2,     0, PCIE_3, UNVERIFIED},
    {"m40",             &archs[SM_52],   24, 1114,   288, MB(    3),  12,     0, PCIE_3, UNVERIFIED},
    {"p100",            &archs[SM_60],   56, 1480,   732, MB(    4),  16,     0, PCIE_3, UNVERIFIED},
    {"gtx-1080-ti",     &archs[SM_61],   28, 1582,   484, MB( 2.75),  11,     0, PCIE_3, UNVERIFIED},
    {"v100",            &archs[SM_70],   80, 1530,   900, MB(    6),  32,   125, PCIE_3, PAPER ", " TABLE},
    {"t4",              &archs[SM_75],   40, 1590,   320, MB(    4),  16,    65, PCIE_3, TABLE},
    {"a100-80gb",       &archs[SM_80],  108, 1410,  2039, MB(   40),  80,   312, PCIE_4, PAPER ", " TABLE},
    {"a100-80gb-pcie",  &archs[SM_80],  108, 1410,  1935, MB(   40),  80,   312, PCIE_4, PAPER ", " TABLE},
    {"a100-40gb",       &archs[SM_80],  108, 1410,  1555, MB(   40),  40,   312, PCIE_4, PAPER},
    {"rtx-3090",        &archs[SM_86],   82, 1695,   936, MB(    6),  24,    71, PCIE_4, PAPER ", " TABLE},
    {"a10",             &archs[SM_86],   72, 1695,   600, MB(    6),  24,   125, PCIE_4, PAPER ", " TABLE},
    {"jetson-agx-orin", &archs[SM_87],   16, 1300, 204.8, MB(    4),  64,    43, 0,      PAPER ", " TABLE "; tensor peak unverified"},
    {"rtx-4090",        &archs[SM_89],  128, 2520,  1008, MB(   72),  24, 165.2, PCIE_4, PAPER ", " TABLE},
    {"l40s",            &archs[SM_89],  142, 2520,   864, MB(   96),  48,   362, PCIE_4, QUERY ", " TABLE},
    {"l4",              &archs[SM_89],   58, 2040,   300, MB(   48),  24,   121, PCIE_4, TABLE},
    {"h100-sxm",        &archs[SM_90],  132, 1980,  3350, MB(   50),  80,   989, PCIE_5, PAPER ", measured"},
    {"h100-pcie",       &archs[SM_90],  114, 1755,  2039, MB(   50),  80,   756, PCIE_5, QUERY ", " PAPER ", " TABLE},
    {"h200",            &archs[SM_90],  132, 1980,  4800, MB(   60), 141,   989, PCIE_5, QUERY ", " PAPER "; PCIe unverified"},
    {"b200",            &archs[SM_100], 148, 1965,  7672, MB(126.5), 180,  2250, PCIE_5, QUERY ", " TABLE "; PCIe unverified"},
    {"b300",            &archs[SM_103], 148, 2032,  7672, MB(126.5), 270,  2250, PCIE_6, UNVERIFIED},
    {"jetson-agx-thor", &archs[SM_110],  20, 1575,   273, MB(   32), 128,   258, 0,      UNVERIFIED},
    {"rtx-5090",        &archs[SM_120], 170, 2407,  1792, MB(   96),  32, 209.5, PCIE_5, PAPER ", " TABLE},
    {"gb10",            &archs[SM_121],  48, 2418,   273, MB(   24), 128,   125, 0,      UNVERIFIED},
};
// clang-format on

const Arch *arch_table(size_t *count)
{
    *count = COUNT_OF(archs);
    return archs;
}

const Arch *arch_find(const char *name)
{
    const char *digits = text_after(name, "sm_");
    if (!digits)
        digits = text_after(name, "compute_");
    if (!digits)
        digits = name;

    uint32_t number = 0;
    for (; isdigit((unsigned char)*digits) && number < 1000; digits++) {
        number = 10 * number + (uint32_t)(*digits - '0');
        if (digits[1] == '.' && isdigit((unsigned char)digits[2]))
            digits++;
    }
    if (*digits && !text_equal(digits, "a") && !text_equal(digits, "f"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(archs); i++) {
        if (archs[i].number == number)
            return &archs[i];
    }
    return NULL;
}

const Gpu *gpu_table(size_t *count)
{
    *count = COUNT_OF(gpus);
    return gpus;
}

/* What is left of `name` after `given`, ignoring case and separators; NULL if they differ. */
static const char *rest_of_name(const char *name, const char *given)
{
    for (; *given; given++) {
        if (strchr("-_ ", *given))
            continue;
        name += *name == '-';
        if (*name != tolower((unsigned char)*given))
            return NULL;
        name++;
    }
    return name;
}

const Gpu *gpu_find(const char *name)
{
    const Gpu *first_variant = NULL;
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        const char *rest = rest_of_name(gpus[i].name, name);
        if (rest && !*rest)
            return &gpus[i];
        /* "h100" names a product whose variant was left out; "rtx" and "gtx-1080" name none. */
        if (rest && rest == strchr(gpus[i].name, '-') && isdigit((unsigned char)rest[-1]) &&
            !first_variant)
            first_variant = &gpus[i];
    }
    return first_variant;
}

const Gpu *gpu_for_arch(const Arch *arch)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(gpus) && gpus[i].arch->number != arch->number)
        i++;
    assert(gpus[i].arch->number == arch->number);
    return &gpus[i];
}

double gpu_peak_gflops(const Gpu *gpu, Roof roof)
{
    if (roof == ROOF_TENSOR && gpu->tensor_tflops > 0)
        return gpu->tensor_tflops * 1000;
    uint32_t lanes = roof == ROOF_FP32   ? gpu->arch->fp32_lanes
                     : roof == ROOF_FP64 ? gpu->arch->fp64_lanes
                                         : gpu->arch->half_lanes;
    return 2.0 * lanes * gpu->sm_count * gpu->clock_mhz / 1000;
}

double gpu_ridge(const Gpu *gpu, Roof roof)
{
    return gpu_peak_gflops(gpu, roof) / gpu->dram_gb_per_s;
}

double gpu_transfer_ns(const Gpu *gpu, double bytes)
{
    /* Memory that is shared with the CPU is copied within itself: read once and written once. */
    return bytes / (gpu->pcie_gb_per_s > 0 ? gpu->pcie_gb_per_s : gpu->dram_gb_per_s / 2);
}
