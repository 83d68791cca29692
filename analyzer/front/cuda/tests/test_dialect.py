"""Code that nvcc accepts is read whole, under nvcc's symbols.

testdata/dialect/nvcc.jsonl is nvcc's own list of the kernels; tools/coverage.py writes it anew
when it is missing.
"""

import json
import os
import shutil
import subprocess
import sys
import unittest

import harness
from harness import ROOT, TESTDATA, WARPLINT, needs_nvcc

DIALECT = TESTDATA / "dialect"
RECORD = DIALECT / "nvcc.jsonl"


def symbols_of_nvcc(folder):
    rows = [json.loads(line) for line in RECORD.read_text().splitlines()]
    return {kernel["symbol"] for row in rows if row["file"].startswith(folder) for kernel in row["kernels"]}


def symbols_of(report):
    return {kernel["symbol"] for kernel in report["kernels"]}


def shared_bytes(report, name):
    return harness.kernels_by_name(report)[name]["static_shared_bytes"]["value"]


def coverage(*arguments):
    command = [sys.executable, ROOT / "tools" / "coverage.py", WARPLINT, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


class WithoutToolkit(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.report = harness.check("--no-toolkit", "plain", cwd=DIALECT)

    def test_every_file_is_whole(self):
        self.assertEqual([file for file in self.report["files"] if file["status"] != "analysed"], [])

    def test_symbols_are_nvccs(self):
        self.assertEqual(symbols_of(self.report), symbols_of_nvcc("plain"))

    def test_shared_variables_keep_their_size(self):
        self.assertEqual(shared_bytes(self.report, "constructor_is_skipped"), 8 * (32 + 2 + 4 + 2) + 4 * 4)
        self.assertEqual(shared_bytes(self.report, "extern_array_with_length"), 4 * 32)
        self.assertEqual(shared_bytes(self.report, "length_from_a_float"), 4 * 5 * 6)

    def test_api_invents_no_stack(self):
        in_api = [kernel for kernel in self.report["kernels"] if kernel["file"].endswith("api.cu")]
        self.assertGreater(len(in_api), 15)
        on_stack = {kernel["name"] for kernel in in_api if kernel["stack_bytes"]["value"]}
        on_stack.discard("math")  # sincosf reduces huge arguments in a local array
        self.assertEqual(on_stack, {"random_numbers<curandStateXORWOW>"})

    def test_missing_library_is_named_and_spares_the_other_kernels(self):
        report = harness.check("--no-toolkit", "toolkit/libraries.cu", cwd=DIALECT)
        self.assertEqual(report["files"][0]["status"], "partial")
        self.assertIn("cub/block/block_reduce.cuh", report["files"][0]["reason"])
        self.assertEqual(list(harness.kernels_by_name(report)), ["needs_no_library"])

    def test_texture_references_are_fetched_like_objects(self):
        report = harness.check("--no-toolkit", "old", cwd=DIALECT)
        self.assertEqual(report["files"][0]["status"], "analysed", report["files"])
        (kernel,) = report["kernels"]
        (launch,) = kernel["launches"]
        self.assertEqual(kernel["stack_bytes"]["value"], 0)
        self.assertEqual((launch["grid"], launch["global_load_sectors"]["value"]), ([16, 1024, 1], 0))
        self.assertGreater(launch["texture_sectors"]["value"], 4096 * 1024 / 8)

    def test_newest_names_and_members_without_the_template_keyword(self):
        report = harness.check("--no-toolkit", "--arch=sm_100", "newest", "--", "--extended-lambda", cwd=DIALECT)
        self.assertEqual(report["files"][0]["status"], "analysed", report["files"])
        names = {"pairs", "draws", "barriers", "graph_nodes", "members<float>", "wide"}
        self.assertEqual(set(harness.kernels_by_name(report)), names)
        self.assertEqual(harness.kernels_by_name(report)["pairs"]["launches"][0]["block"], [32, 2, 1])
        (copy,) = harness.kernels_by_name(report)["wide"]["launches"]
        self.assertEqual([copy[f"global_load_{what}"]["value"] for what in ("requests", "sectors")], [1, 32])


@needs_nvcc
class WithToolkit(unittest.TestCase):
    def test_libraries_are_read_on_top_of_our_headers(self):
        report = harness.check("toolkit/libraries.cu", cwd=DIALECT)
        self.assertEqual(report["files"][0]["status"], "analysed", report["files"])
        names = {"block_sum", "shared_barrier", "complex_numbers", "needs_no_library"}
        self.assertLessEqual(names, set(harness.kernels_by_name(report)))
        self.assertEqual(shared_bytes(report, "shared_barrier"), 8)

    def test_a_lambda_may_reach_the_runtimes_templates(self):
        report = harness.check("toolkit/lambdas.cu", "--", "--extended-lambda", cwd=DIALECT)
        self.assertEqual(report["files"][0]["status"], "analysed", report["files"])

    def test_thrust_runs_in_sequence_inside_a_kernel(self):
        report = harness.check("toolkit/thrust_in_kernel.cu", cwd=DIALECT)
        self.assertEqual(report["files"][0]["status"], "analysed", report["files"])
        (launch,) = harness.kernels_by_name(report)["sums"]["launches"]
        self.assertEqual(launch["global_store_requests"]["value"], 1)

    def test_no_kernel_comes_from_a_header_that_was_only_precompiled(self):
        report = harness.check("toolkit/tuple.cu", cwd=DIALECT)
        self.assertEqual([kernel["name"] for kernel in report["kernels"]], ["first"])

    def test_names_that_our_headers_lack_come_from_the_toolkit(self):
        """Every toolkit is tried, since one in /usr or /usr/local has its headers in a system folder."""
        for folder in {folder for folder in os.get_exec_path() if shutil.which("nvcc", path=folder)}:
            with self.subTest(folder):
                report = harness.check("toolkit/rare_names.cu", cwd=DIALECT, env={"PATH": folder + ":/usr/bin"})
                self.assertEqual(report["files"][0]["status"], "analysed", report["files"])
                self.assertEqual(shared_bytes(report, "rare"), 32 + 64)

    def test_toolkit_changes_no_result(self):
        with_it, without = (harness.check(*flag, "plain/keywords.cu", cwd=DIALECT) for flag in ([], ["--no-toolkit"]))
        self.assertEqual(with_it["kernels"], without["kernels"])


class MissingReturn(harness.ScratchTest):
    def test_the_code_after_such_a_call_is_kept(self):
        self.write(
            "a.cu",
            "__device__ float fill(float *p) { *p = 1; }\n"
            "__global__ void k(float *p) { __shared__ float s[32];\n"
            "  fill(s + threadIdx.x); __syncthreads(); *p = s[3]; }\n",
        )
        self.assertEqual(shared_bytes(self.check("a.cu"), "k"), 128)


class MembersFromMissingHeaders(harness.ScratchTest):
    def kernels_beside(self, member):
        self.write(
            "a.cu",
            "#include <absent_library.h>\n#define BOTH __host__ __device__\n"
            f"class Settings {{\npublic:\n  enum Rank {{ flat, solid }};\n  int size() const;\n{member}\n}};\n"
            "template <Settings::Rank R> __global__ void step(float *p) { *p = R; }\n"
            "void run(const Settings &s, float *p) { step<Settings::solid><<<s.size(), 64>>>(p); }\n",
        )
        report = json.loads(self.warplint("check", "--no-db", "--no-measure", "--format", "json").stdout)
        return [kernel["launches"][0]["block"][0] for kernel in report["kernels"]]

    def test_a_host_class_outlives_a_private_one(self):
        self.assertEqual(self.kernels_beside("private:\n  absent_t file;\n  int count;"), [64])

    def test_a_class_whose_layout_a_kernel_may_see_does_not(self):
        for before in ("", "int n; private:", "BOTH int get() const; private:"):
            self.assertEqual(self.kernels_beside(f"{before} absent_t file;"), [])


class LongDispatch(harness.ScratchTest):
    def test_a_chain_of_over_a_thousand_templates_is_read(self):
        self.write(
            "a.cu",
            "__global__ void fill(int *p) { *p = 1; }\n"
            "template <int N> int find(int n) { return n == N ? N : find<N + 1>(n); }\n"
            "template <> int find<1100>(int) { return 0; }\n"
            "int search(int n) { return find<0>(n); }\n",
        )
        self.assertEqual(self.check("a.cu")["files"][0]["status"], "analysed")


@needs_nvcc
class OlderCub(harness.ScratchTest):
    def test_its_helpers_and_iterators_are_read(self):
        self.write(
            "a.cu",
            "#include <cub/cub.cuh>\nstruct Halve { __device__ float operator()(int x) const { return x / 2.f; } };\n"
            "__global__ void fill(float *x) {\n  __shared__ float s[CUB_MAX(32, 64)];\n"
            "  using Count = cub::CountingInputIterator<int>;\n"
            "  cub::TransformInputIterator<float, Halve, Count> halves(Count(0), Halve());\n"
            "  s[threadIdx.x] = halves[cub::LaneId()];\n  cub::CTA_SYNC();\n"
            "  x[threadIdx.x] = s[63 - threadIdx.x];\n}\n"
            "void run(float *x) { fill<<<1, 64>>>(x); }\n",
        )
        report = self.check("--select", "shared-race", "a.cu")
        self.assertEqual((report["files"][0]["status"], report["findings"]), ("analysed", []))
        self.assertEqual(shared_bytes(report, "fill"), 256)

    def test_the_bases_of_thrusts_function_objects_are_read(self):
        self.write(
            "a.cu",
            "#include <thrust/functional.h>\nstruct Halve : thrust::unary_function<float, float> {\n"
            "  __device__ result_type operator()(argument_type x) const { return x / 2; }\n};\n"
            "__global__ void halve(float *x) { x[threadIdx.x] = Halve()(x[threadIdx.x]); }\n",
        )
        report = self.check("a.cu")
        self.assertEqual((report["files"][0]["status"], len(report["kernels"])), ("analysed", 1))

    def test_operators_that_cuda_13_dropped_are_read(self):
        self.write(
            "a.cu",
            "#include <cub/cub.cuh>\n__global__ void largest(float *p) {\n"
            "  using Reduce = cub::BlockReduce<float, 128>;\n  __shared__ Reduce::TempStorage storage;\n"
            "  *p = cub::Sum()(p[1], Reduce(storage).Reduce(p[threadIdx.x], cub::Max{}));\n}\n",
        )
        report = self.check("a.cu")
        self.assertEqual(report["files"][0]["status"], "analysed", report["files"])
        self.assertIn("largest", harness.kernels_by_name(report))


@needs_nvcc
class CallersThatUseThrust(harness.ScratchTest):
    def test_a_size_comes_from_a_device_vector(self):
        self.write("fill.cu", "__global__ void fill(int *p) { p[threadIdx.x] = 1; }\n")
        caller = """#include <thrust/device_vector.h>
            __global__ void fill(int *p);
            int main() {
                thrust::device_vector<int> values(640);
                fill<<<values.size() / 64, 64>>>(thrust::raw_pointer_cast(values.data()));
            }"""
        self.write("main.cu", caller)
        (launch,) = harness.kernels_by_name(self.check("fill.cu"))["fill"]["launches"]
        self.assertEqual((launch["grid"][0], launch["block"][0], launch["grid_basis"]), (10, 64, "exact"))


class ToolkitOfLinks(harness.ScratchTest):
    def test_a_linked_librarys_kernels_are_not_the_users(self):
        self.write("store/cuda/fill", "#pragma once\n__global__ void fill(int *p) { *p = 0; }\n")
        self.write("toolkit/include/cuda_runtime.h", "")
        (self.folder / "toolkit/include/cuda").symlink_to(self.folder / "store/cuda")
        self.write("project/a.cu", "#include <cuda/fill>\n__global__ void own(int *p) { *p = 1; }\n")
        report = self.check("project/a.cu", env={"PATH": "", "CUDA_HOME": str(self.folder / "toolkit")})
        in_system = {kernel["name"]: kernel["in_system_header"] for kernel in report["kernels"]}
        self.assertEqual(in_system, {"fill": True, "own": False})


class CoverageTool(harness.ScratchTest):
    def test_counts_kernels_across_the_compilers_manglings(self):
        self.write(
            "a.cu",
            "static __device__ int one() { return 1; }\n"
            "template <int (*f)()> static __global__ void apply(int *p) { *p = f(); }\n"
            "int main() { apply<one><<<1, 1>>>(0); }\n",
        )
        symbols = ["_Z5applyIXadL_ZN14_INTERNAL_a_cu3oneEvEEEvPi", "_Z6absentv", "_ZN3cub11EmptyKernelIvEEvv"]
        row = {"file": "a.cu", "arch": "sm_90", "kernels": [{"symbol": symbol} for symbol in symbols]}
        printed = coverage(self.folder, self.write("nvcc.jsonl", json.dumps(row)), "--mode", "no-toolkit")
        self.assertIn("no-toolkit: kernels 1 of 3 (33.3%)", printed)
        self.assertIn("no-toolkit: outside CUB and Thrust 1 of 2 (50.0%)", printed)

    @needs_nvcc
    def test_asks_nvcc_when_there_is_no_record(self):
        self.write("a.cu", "__global__ void first() {}\n__global__ void second() {}\n")
        printed = coverage(self.folder, self.folder / "nvcc.jsonl", "--mode", "no-toolkit")
        self.assertIn("kernels 2 of 2 (100.0%)", printed)
