"""Predictions against kernels that were measured on an H100."""

import csv
import itertools
import subprocess
import sys
import unittest

from harness import TESTDATA, WARPLINT, check, kernels_by_name

TRUTH = TESTDATA / "truth"
FAMILIES = {
    "transposes": ("transpose_",),
    "matmuls": ("matmul_", "gemv_"),
    "reductions": ("reduce_", "scan_"),
    "layouts": ("advance_", "sum_", "brighten"),
    "bank conflicts": ("neighbour_sum",),
    "spills": ("ring_",),
}


class Judge(unittest.TestCase):
    def assert_every_target_holds(self, folder, topic="traffic"):
        command = [sys.executable, TRUTH / "judge.py", WARPLINT, topic, folder]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_truth_set(self):
        self.assert_every_target_holds(TRUTH)

    def test_held_out_set(self):
        self.assert_every_target_holds(TESTDATA / "heldout")

    def test_ladders(self):
        self.assert_every_target_holds(TESTDATA / "ladders")
        self.assert_every_target_holds(TESTDATA / "ladders", "ranking")

    def test_tuned_kernels(self):
        self.assert_every_target_holds(TESTDATA / "tuned")
        self.assert_every_target_holds(TESTDATA / "tuned", "ranking")

    def test_unseen_kernels(self):
        self.assert_every_target_holds(TESTDATA / "unseen")
        self.assert_every_target_holds(TESTDATA / "unseen", "ranking")


class Effects(unittest.TestCase):
    def assert_close(self, folder, source, column, tolerance, names):
        kernels = kernels_by_name(check(folder / "kernels" / source, "--gpu", "h200"))
        with (folder / "h200.tsv").open(newline="") as file:
            measured = {row["kernel"]: int(row[column]) for row in csv.DictReader(file, delimiter="\t")}
        for name in names:
            with self.subTest(name):
                predicted = kernels[name]["launches"][0][column]["value"]
                self.assertAlmostEqual(predicted / measured[name], 1, delta=tolerance)

    def test_convoys_indexed_constants_and_a_nearly_full_second_wave(self):
        convoys = ["walk_global<4, 48, 1, 1, 1>", "walk_global<4, 48, 8, 8, 2>", "walk_global<4, 1, 1, 1, 1>"]
        names = [*convoys, "walk_constant<4, 48, 1, 8, 16>", "last_wave<2, 11>", "last_wave<2, 12>"]
        self.assert_close(TESTDATA.parent / "tools/microbench", "walks.cu", "duration_ns", 0.25, names)

    def test_a_remainder_by_a_doubling_stride_is_a_division(self):
        names = ["treesum_shared<0>", "treesum_shared<1>"]
        self.assert_close(TESTDATA / "fitted", "treesum.cu", "warp_instructions", 0.2, names)

    def test_tf32_fragments_move_in_words(self):
        self.assert_close(TESTDATA / "fitted", "tfgemm.cu", "global_load_sectors", 0.01, ["tfgemm_wmma"])


class Ranking(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        kernels = kernels_by_name(check(TRUTH / "kernels", "--gpu", "h100-sxm"))
        cls.launches = {name: kernel["launches"][0] for name, kernel in kernels.items()}
        with (TRUTH / "h100.tsv").open(newline="") as file:
            cls.measured = {row["kernel"]: int(row["duration_ns"]) for row in csv.DictReader(file, delimiter="\t")}

    def test_clearly_slower_kernels_of_a_family_are_predicted_slower(self):
        for family, prefixes in FAMILIES.items():
            members = [name for name in self.measured if name.startswith(prefixes)]
            pairs = [
                (a, b) for a, b in itertools.permutations(members, 2) if self.measured[b] >= 1.2 * self.measured[a]
            ]
            self.assertTrue(pairs, family)
            for fast, slow in pairs:
                with self.subTest(fast=fast, slow=slow):
                    times = [self.launches[name]["duration_ns"]["value"] for name in (fast, slow)]
                    self.assertLess(*times)

    def test_the_chief_loss_is_the_fault_that_a_kernel_was_written_to_show(self):
        for name, cause in {
            "transpose_naive": "uncoalesced",
            "transpose_tiled<0>": "bank-conflicts",
            "ring_spilled": "local-memory",
            "divergent_paths": "divergence",
            "nbody_forces": "small-grid",
        }.items():
            self.assertEqual(self.launches[name]["losses"][0]["cause"], cause, name)
            self.assertLess(self.launches[name]["score"]["value"], 90 if cause == "small-grid" else 75, name)
        for name in ("transpose_swizzled", "scale_float4", "logistic_map_double"):
            self.assertGreater(self.launches[name]["score"]["value"], 85, name)
