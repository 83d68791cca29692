"""Tensor rates, Hopper's instructions and the share of peak, on the kernels of testdata/hardware."""

import unittest

from harness import TESTDATA, check, kernels_by_name

FOLDER = TESTDATA / "hardware"
GIB = 1 << 30


def value(entry, name):
    return entry[name]["value"]


class TensorRates(unittest.TestCase):
    def assert_rates(self, gpu, published_tflops):
        kernels = kernels_by_name(check(FOLDER / "products.cu", "--gpu", gpu))
        for name, peak in published_tflops.items():
            with self.subTest(name):
                launch = kernels[name]["launches"][0]
                share = value(launch, "flops_per_second") / 1e12 / peak
                self.assertTrue(0.9 < share <= 1, share)
                self.assertAlmostEqual(value(launch, "peak_pct"), 100 * share, delta=0.5)
                self.assertLessEqual(launch["peak_pct"]["high"], 100)

    def test_each_type_has_its_published_rate(self):
        self.assert_rates(
            "a100-80gb", {"f16": 312, "half_sums": 312, "tf32": 156, "s8": 624, "s4": 1248, "f64": 19.5, "sparse": 624}
        )

    def test_geforce_halves_its_rate_for_float_sums(self):
        self.assert_rates("rtx-4090", {"f16": 165.2, "half_sums": 330.4, "s8": 660.8, "f64": 1.291})


class Hopper(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.kernels = kernels_by_name(check(FOLDER / "hopper.cu", "--arch", "sm_90a"))
        cls.launches = {name: kernel["launches"][0] for name, kernel in cls.kernels.items()}

    def test_a_bulk_copy_moves_what_its_barrier_expects(self):
        self.assertAlmostEqual(value(self.launches["unknown_map"], "dram_read_bytes") / GIB, 1, delta=0.01)

    def test_a_box_may_have_rows_longer_than_a_line(self):
        self.assertAlmostEqual(value(self.launches["wide_rows"], "dram_read_bytes") / (4 * 40960 * 4096), 1, delta=0.02)

    def test_cluster_registers_follow_from_the_block(self):
        launch = self.launches["by_cluster"]
        self.assertEqual(value(launch, "global_load_sectors"), GIB // 32)
        moved = value(launch, "bytes_per_second") * value(launch, "duration_ns") / 1e9
        self.assertAlmostEqual(moved / GIB, 2, delta=0.01)

    def test_the_block_size_attribute_wins_over_the_launch(self):
        self.assertEqual((self.launches["sized"]["grid"][0], self.launches["sized"]["block"][0]), (4096, 256))

    def test_unmodelled_work_has_no_time_and_no_score(self):
        for name in ("duration_ns", "score", "peak_pct"):
            self.assertEqual(self.launches["unmodelled"][name]["basis"], "unknown", name)

    def test_setmaxnreg_raises_the_cap(self):
        self.assertEqual(value(self.kernels["many_sums<true>"], "registers"), 168)
        self.assertEqual(value(self.kernels["many_sums<true>"], "spill_store_bytes"), 0)
        self.assertGreater(value(self.kernels["many_sums<false>"], "spill_store_bytes"), 0)

    def test_sums_that_share_loads_need_few_registers(self):
        self.assertLessEqual(value(self.kernels["unrolled_filter"], "registers"), 40)

    def test_neighbouring_words_are_one_load(self):
        self.assertEqual(value(self.launches["last_of_four"], "shared_load_wavefronts"), 8 * 2)
