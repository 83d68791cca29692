"""Figures that can be worked out on paper, from source to report."""

import unittest

from harness import TESTDATA, ScratchTest, check, kernels_by_name


class WorkedFigures(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.kernels = kernels_by_name(check(TESTDATA / "worked", "--gpu", "h100-sxm"))

    def launch(self, name):
        return self.kernels[name]["launches"][0]

    def value(self, name, figure):
        return self.launch(name)[figure]["value"]

    def test_a_roofline_counts_the_store_of_a_vector_add(self):
        flops = self.value("vector_add", "flops_fp32")
        self.assertEqual(flops / (32 * self.value("vector_add", "global_load_sectors")), 1 / 8)
        self.assertAlmostEqual(self.value("vector_add", "intensity"), 1 / 12, places=4)
        self.assertEqual(round(self.launch("vector_add")["ridge"]), 20)

    def test_a_million_threads_take_four_waves(self):
        self.assertAlmostEqual(self.value("vector_add", "waves"), 4096 / (132 * 8), places=2)

    def test_idle_threads_past_an_edge(self):
        self.assertEqual(self.value("row_from_y<1024>", "idle_threads"), 0)
        self.assertEqual(self.launch("row_from_y<1030>")["grid"], [65, 65, 1])
        self.assertEqual(self.value("row_from_y<1030>", "idle_threads"), 20_700)
        self.assertEqual(self.value("row_from_y<1030>", "flops_fp64"), 1_060_900)
        self.assertEqual(self.value("row_from_y<1030>", "global_load_requests"), 32_960 + 515)

    def test_taking_the_row_from_x_doubles_the_sectors(self):
        for name, sectors in (("row_from_y<1024>", 8), ("row_from_x", 16)):
            self.assertEqual(self.value(name, "global_load_sectors"), sectors * 1024 * 1024 / 32)
            self.assertEqual(round(self.launch(name)["ridge"]), 10)

    def test_shared_arrays_limit_blocks(self):
        self.assertEqual(self.value("staged<8192>", "blocks_per_sm"), 6)
        self.assertEqual(self.value("staged<4096>", "blocks_per_sm"), 13)

    def test_constant_indices_keep_a_large_array_out_of_memory(self):
        self.assertEqual(self.kernels["two_of_512"]["stack_bytes"]["value"], 0)

    def test_a_matmul_is_2mkn_flops(self):
        self.assertEqual(self.value("matmul", "flops_fp32"), 2 * 256 * 300 * 512)
        self.assertEqual(self.value("batched_matmul<8>", "flops_tensor"), 8 * 2 * 4096**3)
        self.assertEqual(round(self.launch("batched_matmul<8>")["ridge"]), 295)


class WithUnknownData(ScratchTest):
    def test_the_range_of_a_gather_reaches_down_to_indices_in_order(self):
        self.write(
            "gather.cu",
            """__global__ void gather(const float *in, const int *index, float *out)
            { int i = blockIdx.x * 256 + threadIdx.x; out[i] = in[index[i]]; }
            __global__ void in_order(const float *in, const int *index, float *out)
            { int i = blockIdx.x * 256 + threadIdx.x; out[i] = in[i] + index[i]; }
            void run(float *a, int *b, float *c)
            { gather<<<65536, 256>>>(a, b, c); in_order<<<65536, 256>>>(a, b, c); }""",
        )
        kernels = kernels_by_name(self.check())
        gather, in_order = (kernels[name]["launches"][0] for name in ("gather", "in_order"))
        for figure in ("dram_read_bytes", "duration_ns"):
            self.assertLess(gather[figure]["low"], in_order[figure]["value"], figure)
            self.assertLess(in_order[figure]["value"], gather[figure]["value"], figure)


class WithAllDataInL2(ScratchTest):
    """Paper figures count each byte once, which takes an L2 larger than any that is built."""

    def test_a_larger_batch_brings_intensity_towards_2048(self):
        self.write(".warplint.yaml", "custom-gpus:\n  roomy:\n    base: h100-sxm\n    l2-mb: 4096\n")
        self.write("figures.cu", (TESTDATA / "worked" / "figures.cu").read_bytes())
        kernels = kernels_by_name(self.check("--gpu", "roomy"))
        for batch in (1, 8):
            intensity = kernels[f"batched_matmul<{batch}>"]["launches"][0]["intensity"]["value"]
            self.assertAlmostEqual(intensity, 4096 * batch / (2 * batch + 1), delta=5)
