"""PyTorch extensions are read whole, and alike with the stand-in and with the real headers.

$WARPLINT_TEST_PYTORCH names an installed PyTorch, as $WARPLINT_PYTORCH would.
"""

import os
import unittest

import harness
from harness import TESTDATA

EXTENSION = TESTDATA / "dialect" / "torch"
PYTORCH = os.environ.get("WARPLINT_TEST_PYTORCH", "")


def check(pytorch, *arguments):
    return harness.check("--no-toolkit", *arguments, cwd=EXTENSION, env={"WARPLINT_PYTORCH": pytorch})


def summary(kernel):
    launch = kernel["launches"][0]
    figures = [kernel["static_shared_bytes"], kernel["stack_bytes"]]
    figures += [launch[f"global_{kind}_sectors"] for kind in ("load", "store", "atomic")]
    return [kernel["name"], launch["grid"], launch["block"], *(figure["value"] for figure in figures)]


class StandIn(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.report = check("none")

    def test_files_are_whole(self):
        self.assertEqual([file["status"] for file in self.report["files"]], ["analysed"] * 2)

    def test_host_code_instantiates_and_launches_its_kernels(self):
        kernels = [kernel for kernel in self.report["kernels"] if kernel["file"].endswith("extension.cu")]
        self.assertEqual(
            {kernel["name"]: kernel["launches"][0]["block"][0] for kernel in kernels},
            {f"scale<{element}>": 128 for element in ("float", "double", "c10::Half")}
            | {"row_sums<4>": 64, "twice<__half>": 96},
        )

    @unittest.skipUnless(PYTORCH, "WARPLINT_TEST_PYTORCH is not set")
    @unittest.skipIf(harness.SANITIZED, "nearly all of its time is clang's")
    def test_real_headers_give_the_same_kernels(self):
        report = check(PYTORCH, "kernels.cu")
        self.assertEqual(report["files"][0]["status"], "analysed")
        self.assertEqual(len(report["kernels"]), 12)
        ours = {kernel["symbol"]: kernel for kernel in self.report["kernels"]}
        for real in report["kernels"]:
            with self.subTest(real["name"]):
                kernel = ours[real["symbol"]]
                self.assertEqual(summary(kernel), summary(real))
                self.assertAlmostEqual(kernel["registers"]["value"], real["registers"]["value"], delta=4)

    def test_doctor_says_that_it_is_in_use(self):
        printed = harness.run("doctor", cwd=EXTENSION, env={"WARPLINT_PYTORCH": "none"}).stdout
        self.assertRegex(printed, "PyTorch.*stand-in")


class BlockSums(harness.ScratchTest):
    def test_two_sums_of_complex_numbers_share_their_slots_without_a_race(self):
        self.write(
            "a.cu",
            "#include <ATen/native/cuda/block_reduce.cuh>\nusing Z = c10::complex<float>;\n"
            "__global__ void sums(Z *z) {\n  using at::native::cuda_utils::BlockReduceSum;\n  __shared__ Z slots[4];\n"
            "  Z a = BlockReduceSum(z[threadIdx.x], slots), b = BlockReduceSum(z[128 + threadIdx.x], slots);\n"
            "  if (threadIdx.x == 0) *z = a + b;\n}\nvoid run(Z *z) { sums<<<1, 128>>>(z); }\n",
        )
        report = self.check("--select", "shared-race", "a.cu", env={"WARPLINT_PYTORCH": "none"})
        self.assertEqual((report["files"][0]["status"], report["findings"]), ("analysed", []))
        self.assertEqual(report["kernels"][0]["static_shared_bytes"]["value"], 32)


class Conventions(harness.ScratchTest):
    def test_a_loss_of_the_dispatched_double_alone_is_a_note(self):
        self.write(
            "a.cu",
            """#include <ATen/ATen.h>
template <class T> __global__ void both(T *x) { x[(blockIdx.x * 256 + threadIdx.x) * 64] = 0; }
template <class T> __global__ void wide(T *x) { x[(blockIdx.x * 256 + threadIdx.x) * (sizeof(T) > 4 ? 64 : 1)] = 0; }
void run(at::Tensor x) {
    AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "run", [&] {
        both<<<4096, 256>>>(x.data_ptr<scalar_t>());
        wide<<<4096, 256>>>(x.data_ptr<scalar_t>());
    });
}
""",
        )
        report = self.check("--no-toolkit", "a.cu", env={"WARPLINT_PYTORCH": "none"})
        self.assertEqual(
            {finding["kernel"]: finding["severity"] for finding in report["findings"]},
            {"both<float>": "warning", "wide<double>": "note"},
        )

    def test_a_call_that_needs_a_conversion_of_half_is_read(self):
        self.write(
            "a.cu",
            "#include <ATen/ATen.h>\n__device__ float widen(float x) { return x; }\n"
            "__global__ void copy(__half *in, float *out) { *out = widen(*in); }\n",
        )
        report = self.check("--no-toolkit", "a.cu", env={"WARPLINT_PYTORCH": "none"})
        self.assertEqual([kernel["name"] for kernel in report["kernels"]], ["copy"])

    def test_bindings_may_be_lambdas_and_overloads(self):
        self.write(
            "a.cu",
            "#include <torch/extension.h>\nint twice(int);\nfloat twice(float);\n__global__ void k() {}\n"
            'void bind(py::module &m) {\n  m.def("run", [](py::object n) { k<<<py::cast<int>(n), 32>>>(); });\n'
            '  m.def("twice", py::overload_cast<int>(&twice));\n}\n',
        )
        report = self.check("--no-toolkit", "a.cu", env={"WARPLINT_PYTORCH": "none"})
        self.assertEqual(report["files"][0]["status"], "analysed", report["files"])

    def test_rarer_names_of_launchers_are_read(self):
        self.write(
            "a.cu",
            "#include <torch/extension.h>\n__global__ void k(at::detail::Array<int *, 2> p) { *p[1] = 0; }\n"
            "TORCH_LIBRARY_IMPL(ops, CUDA, m) {\n"
            '  m.impl("run", [](at::Tensor x) {\n'
            "    if (x.options().layout() != torch::kStrided) k<<<x._nnz(), 32>>>(nullptr); });\n}\n",
        )
        report = self.check("--no-toolkit", "a.cu", env={"WARPLINT_PYTORCH": "none"})
        self.assertEqual(report["files"][0]["status"], "analysed", report["files"])

    def test_a_helper_of_older_versions_is_there_unless_the_extension_has_its_own(self):
        own = "template <class T> __host__ __device__ T THCCeilDiv(T a, T b) { return (a + b - 1) / b; }"
        for name, text in (("old.cu", ""), ("patched.cu", own)):
            self.write(
                name,
                f"#include <THC/THCDeviceUtils.cuh>\n{text}\n"
                "__global__ void clear(float *p, int n) { p[THCCeilDiv(n, 64)] = 0; }\n"
                "void run(float *p) { clear<<<THCCeilDiv(1000, 64), 64>>>(p, 1000); }\n",
            )
            report = self.check("--no-toolkit", name, env={"WARPLINT_PYTORCH": "none"})
            self.assertEqual(report["kernels"][0]["launches"][0]["grid"], [16, 1, 1])


class RealHeaders(harness.ScratchTest):
    @unittest.skipUnless(PYTORCH, "WARPLINT_TEST_PYTORCH is not set")
    def test_bindings_are_read_where_pythons_headers_are_missing(self):
        """CI's PyTorch stands in no Python environment, so the stand-in for pybind11 meets the real headers."""
        self.write(
            "a.cu",
            "#include <torch/extension.h>\nstruct Plan {};\n__global__ void clear(float *p) { *p = 0; }\n"
            'PYBIND11_MODULE(plans, m) { py::class_<Plan>(m, "Plan").def(py::init<>()); }\n',
        )
        report = self.check("--no-toolkit", "a.cu", env={"WARPLINT_PYTORCH": PYTORCH})
        self.assertEqual([(file["status"], file["reason"]) for file in report["files"]], [("analysed", None)])

    @unittest.skipUnless(PYTORCH, "WARPLINT_TEST_PYTORCH is not set")
    def test_a_release_build_with_a_header_that_only_cuda_builds_have(self):
        self.write(
            "a.cu",
            "#include <c10/macros/Macros.h>\n#include <ATen/cuda/CUDAConfig.h>\n"
            "__global__ void check(int *p) { CUDA_KERNEL_ASSERT(*p > AT_ROCM_ENABLED()); }\n",
        )
        report = self.check("--no-toolkit", "a.cu", "--", "-DNDEBUG", env={"WARPLINT_PYTORCH": PYTORCH})
        self.assertEqual([(file["status"], file["reason"]) for file in report["files"]], [("analysed", None)])


class BrokenHeaders(harness.ScratchTest):
    def test_the_stand_in_takes_over(self):
        self.write("torch/include/c10/macros/cmake_macros.h", "")
        self.write("torch/include/ATen/ATen.h", "cudaFromTheFuture_t later;\n")
        self.write("a.cu", "#include <ATen/ATen.h>\n__global__ void clear(at::Half *p) { *p = 0; }\n")
        report = self.check("--no-toolkit", "a.cu", env={"WARPLINT_PYTORCH": str(self.folder)})
        self.assertEqual([kernel["name"] for kernel in report["kernels"]], ["clear"])
        self.assertRegex(report["files"][0]["reason"], "cudaFromTheFuture_t.*stand-in")
        self.write("b.cu", "#include <ATen/ATen.h>\nat::Rare rare;\n__global__ void clear(int *p) { *p = 0; }\n")
        report = self.check("--no-toolkit", "b.cu", env={"WARPLINT_PYTORCH": str(self.folder)})
        self.assertRegex(report["files"][0]["reason"], "cudaFromTheFuture_t.*stand-in.*'Rare'")

    def test_the_stand_in_keeps_what_a_newer_pytorch_has_dropped(self):
        self.write("torch/include/c10/macros/cmake_macros.h", "")
        self.write("torch/include/ATen/ATen.h", "")
        kernels = "__global__ void plain(int *p) {}\n__global__ void clear(at::Half *p) { *p = 0; }\n"
        self.write("a.cu", "#include <ATen/ATen.h>\n" + kernels)
        report = self.check("--no-toolkit", "a.cu", env={"WARPLINT_PYTORCH": str(self.folder)})
        self.assertEqual([kernel["name"] for kernel in report["kernels"]], ["plain", "clear"])
        self.assertEqual((report["files"][0]["status"], report["files"][0]["incomplete"]), ("partial", False))


class Measuring(harness.ScratchTest):
    @harness.needs_nvcc
    @unittest.skipUnless(PYTORCH, "WARPLINT_TEST_PYTORCH is not set")
    def test_nvcc_gets_the_macros_that_the_file_was_read_with(self):
        includes = "#include <c10/macros/Export.h>\n#include <cuda_fp16.h>\n"
        self.write("a.cu", includes + "__global__ void twice(__half *x) { *x += *x; }\n")
        (kernel,) = self.check("--measure", env={"WARPLINT_PYTORCH": PYTORCH})["kernels"]
        self.assertEqual((kernel["language"], kernel["registers"]["basis"]), ("cuda", "measured"))
