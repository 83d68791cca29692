#include <math.h>

#include "hardware/gpu.h"
#include "hardware/tests/near.h"

static void reads_the_spellings_of_an_architecture(void **state)
{
    (void)state;
    const char *const good[] = {"sm_90", "sm_90a", "compute_90", "90", "9.0", "9.0a"};
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_string_equal(arch_find(good[i])->name, "sm_90");
    assert_string_equal(arch_find("sm_100f")->name, "sm_100");
    const char *const bad[] = {"", "sm_", "sm_91", "sm_90x", "9.", "h100", "sm_4294967386"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_null(arch_find(bad[i]));
}

static void reads_the_spellings_of_a_product(void **state)
{
    (void)state;
    const char *const good[][2] = {{"H100", "h100-sxm"},
                                   {"h100_pcie", "h100-pcie"},
                                   {"RTX 4090", "rtx-4090"},
                                   {"rtx4090", "rtx-4090"},
                                   {"a10", "a10"},
                                   {"a100", "a100-80gb"},
                                   {"l4", "l4"}};
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_string_equal(gpu_find(good[i][0])->name, good[i][1]);
    const char *const bad[] = {"", "-", "rtx", "h10", "gtx-1080", "h100-sxm2", "sm_90"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_null(gpu_find(bad[i]));
}

static void every_architecture_has_a_product(void **state)
{
    (void)state;
    size_t count;
    const Arch *archs = arch_table(&count);
    for (const Arch *arch = archs; arch < archs + count; arch++) {
        assert_ptr_equal(gpu_for_arch(arch)->arch, arch);
        const Carveouts *carveouts = arch->carveouts;
        assert_int_equal(carveouts->kb[carveouts->count - 1] * 1024, arch->shared_per_sm_bytes);
        assert_true(arch->l1_and_shared_bytes > arch->shared_per_sm_bytes);
    }
}

static void peaks_match_the_published_ones(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        double fp32_tflops, fp64_tflops;
    } published[] = {
        {"v100", 15.7, 7.8},       {"t4", 8.1, 0.25},        {"a100-40gb", 19.5, 9.7},
        {"a100-80gb", 19.5, 9.7},  {"a10", 31.2, 0.49},      {"l4", 30.3, 0.47},
        {"l40s", 91.6, 1.43},      {"rtx-3090", 35.6, 0.56}, {"rtx-4090", 82.6, 1.29},
        {"rtx-5090", 104.8, 1.64}, {"h100-sxm", 66.9, 33.5}, {"h100-pcie", 51.2, 25.6},
        {"h200", 66.9, 33.5},      {"b200", 74.4, 37.2},     {"jetson-agx-orin", 5.3, 0.083},
    };
    for (size_t i = 0; i < COUNT_OF(published); i++) {
        const Gpu *gpu = gpu_find(published[i].name);
        assert_near(gpu_peak_gflops(gpu, ROOF_FP32) / 1000, published[i].fp32_tflops, 0.01);
        assert_near(gpu_peak_gflops(gpu, ROOF_FP64) / 1000, published[i].fp64_tflops, 0.02);
    }
}

static void each_roof_has_its_own_ridge(void **state)
{
    (void)state;
    Gpu gpu = *gpu_find("h100-sxm");
    assert_int_equal(lround(gpu_ridge(&gpu, ROOF_TENSOR)), 295);
    assert_int_equal(lround(gpu_ridge(&gpu, ROOF_FP32)), 20);
    assert_int_equal(lround(gpu_ridge(&gpu, ROOF_FP64)), 10);
    gpu.tensor_tflops = 1000;
    gpu.dram_gb_per_s = 3000;
    assert_near(gpu_ridge(&gpu, ROOF_TENSOR), 333.33, 1e-4);
}

static void gives_the_worked_figures_of_an_h100(void **state)
{
    (void)state;
    const Gpu *gpu = gpu_find("h100-sxm");
    const Arch *arch = gpu->arch;
    assert_int_equal(gpu->sm_count * arch->warps_per_sm * WARP_SIZE, 270336);
    assert_int_equal(gpu->sm_count * arch->registers_per_sm * 4 / 1024, 33792);
    assert_near(gpu->l2_bytes / arch->l1_and_shared_bytes, 200, 0.01);
    assert_near(gpu->l2_bytes / arch->l1_and_shared_bytes / gpu->sm_count, 1.5, 0.02);
    assert_near(70e9 / gpu->dram_gb_per_s, 20.9e6, 0.01);
    assert_near(70e9 / gpu_peak_gflops(gpu, ROOF_TENSOR), 0.07e6, 0.02);
}

static void copies_run_at_the_rate_of_the_link(void **state)
{
    (void)state;
    assert_near(gpu_transfer_ns(gpu_find("b300"), 121e9), 1e9, 0.001);
    assert_near(gpu_transfer_ns(gpu_find("h100-sxm"), 63e9), 1e9, 0.001);
    assert_near(gpu_transfer_ns(gpu_find("jetson-agx-orin"), 102.4e9), 1e9, 0.001);
    assert_near(gpu_find("a100-80gb-pcie")->dram_gb_per_s, 1.512 * 2 * 5120 / 8, 0.001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(reads_the_spellings_of_an_architecture),
        UNIT_TEST(reads_the_spellings_of_a_product),
        UNIT_TEST(every_architecture_has_a_product),
        UNIT_TEST(peaks_match_the_published_ones),
        UNIT_TEST(each_roof_has_its_own_ridge),
        UNIT_TEST(gives_the_worked_figures_of_an_h100),
        UNIT_TEST(copies_run_at_the_rate_of_the_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
