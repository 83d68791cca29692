"""Registers, frames, spills and static shared memory, against what ptxas is known to do."""

import json
import re
import subprocess
import sys
import unittest

from harness import ROOT, TESTDATA, WARPLINT, ScratchTest, check, kernels_by_name, needs_nvcc

FACTS = TESTDATA / "resources" / "facts.cu"
WORKER = WARPLINT.parent / "lib" / "warplint" / "warplint-worker"
COLUMNS = {"shared": "static_shared_bytes", "stack": "stack_bytes", "cap": "registers", "spills": "spill_store_bytes"}


def expectations():
    found = re.findall(r"^(?:__global__ void |RELAX\()(\w+).*// expect: (.*)$", FACTS.read_text(), re.MULTILINE)
    return {name: {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", text)} for name, text in found}


def value(kernel, figure):
    return kernel[figure]["value"]


class Facts(unittest.TestCase):
    def assert_facts(self, *options):
        kernels = kernels_by_name(check(FACTS, "--arch", "sm_90", *options))
        self.assertEqual(set(kernels), set(expectations()))
        for name, facts in expectations().items():
            with self.subTest(name):
                got = {key: value(kernels[name], COLUMNS[key]) for key in facts}
                self.assertEqual({key: min(n, 1) if key == "spills" else n for key, n in got.items()}, facts)
        self.assertGreater(value(kernels["sums_beside_ptx"], "registers"), 16 + 8)

    def test_the_estimate_knows_them(self):
        self.assert_facts()

    @needs_nvcc
    def test_nvcc_confirms_them(self):
        self.assert_facts("--measure")


RELAX = """
template <int N> __device__ void relax(float *data, int rounds) {
    float state[N];
#pragma unroll
    for (int i = 0; i < N; i++) state[i] = data[i * 32 + threadIdx.x];
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < N; i++) state[i] *= state[(i + 1) % N];
#pragma unroll
    for (int i = 0; i < N; i++) data[i * 32 + threadIdx.x] = state[i];
}
"""


class Files(ScratchTest):
    def test_dynamic_shared_memory_pads_every_kernel_of_the_file(self):
        self.write(
            "a.cu",
            "__global__ void fixed(char *p) { __shared__ char s[33]; s[*p] = 1; __syncthreads(); *p = s[p[1]]; }\n"
            "__global__ void sized(int *p) { extern __shared__ int d[]; d[*p] = 1; __syncthreads(); *p = d[p[1]]; }\n",
        )
        kernels = kernels_by_name(self.check("a.cu"))
        self.assertEqual([value(kernels[name], "static_shared_bytes") for name in ("fixed", "sized")], [48, 0])

    def test_attributes_replace_maxrregcount_unless_overridden(self):
        self.write(
            "a.cu",
            RELAX + "__global__ void plain(float *p, int n) { relax<70>(p, n); }\n"
            "__global__ void __maxnreg__(60) looser(float *p, int n) { relax<70>(p, n); }\n",
        )
        for flags, looser in (([], 60), (["-Xptxas", "-override-directive-values"], 40)):
            kernels = kernels_by_name(self.check("a.cu", "--", "-maxrregcount=40", *flags))
            self.assertEqual([value(kernels[name], "registers") for name in ("plain", "looser")], [40, looser])

    def test_the_peak_names_its_variables_and_a_frame_its_cause(self):
        path = self.write(
            "a.cu",
            RELAX + "__global__ void heavy(float *p, int n) { relax<50>(p, n); }\n"
            "__global__ void indexed(double *p, int n) { double table[8] = {p[0], p[1]};\n"
            "    *p = table[n]; }\n",
        )
        result = json.loads(subprocess.run([WORKER, "dump-result", path], capture_output=True, check=True).stdout)
        resources = {kernel["name"]: kernel["resources"] for kernel in result["kernels"]}
        self.assertEqual(resources["heavy"]["peak_live"][0]["name"], "state")
        self.assertAlmostEqual(resources["heavy"]["peak_live"][0]["registers"], 50, delta=1)
        (local,) = resources["indexed"]["locals"]
        self.assertEqual((local["name"], local["bytes"], local["cause_at"]["line"]), ("table", 64, 15))

    def test_no_estimate_is_below_what_a_loop_carries(self):
        sizes = (28, 35, 60, 140)
        kernels = "".join(f"__global__ void of_{n}(float *p, int n) {{ relax<{n}>(p, n); }}\n" for n in sizes)
        found = kernels_by_name(self.check(self.write("a.cu", RELAX + kernels)))
        for n in sizes:
            self.assertGreaterEqual(found[f"of_{n}"]["registers"]["low"], n + 3)

    def test_the_sums_of_wgmma_start_at_the_25th_register(self):
        places = ", ".join(f"%{i}" for i in range(16))
        sums = ", ".join(f'"+f"(d[{i}])' for i in range(16))
        self.write(
            "a.cu",
            "__global__ void product(float *p, long a, long b) { float d[16] = {};\n"
            f'    asm volatile("wgmma.mma_async.sync.aligned.m64n32k16.f32.f16.f16 {{{places}}}, %16, %17, "\n'
            f'                 "1, 1, 1, 0, 0;" : {sums} : "l"(a), "l"(b));\n'
            "    for (int i = 0; i < 16; i++) p[i * 128 + threadIdx.x] = d[i]; }\n",
        )
        (kernel,) = self.check("a.cu", "--arch", "sm_90a")["kernels"]
        self.assertEqual(value(kernel, "registers"), 42)

    def test_a_cast_to_float4_moves_16_bytes_at_once(self):
        self.write(
            "a.cu",
            "__global__ void stage(const float *in, float *out) { __shared__ float s[128];\n"
            "    *(float4 *)&s[threadIdx.x * 4] = *(const float4 *)&in[threadIdx.x * 4];\n"
            "    __syncthreads(); out[threadIdx.x] = s[127 - threadIdx.x]; }\n",
        )
        (launch,) = self.check("a.cu", "--set", "block=32", "--set", "grid=1")["kernels"][0]["launches"]
        self.assertEqual((value(launch, "global_load_requests"), value(launch, "global_load_sectors")), (1, 16))


class Accuracy(unittest.TestCase):
    def assert_passes(self, *command):
        done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_judge_holds_on_seven_architectures(self):
        self.assert_passes(TESTDATA / "truth" / "judge.py", WARPLINT, "registers")

    def test_heavy_kernels_and_ladders_on_one_architecture(self):
        for name in ("heavy", "ladders"):
            self.assert_passes(
                TESTDATA / "truth" / "judge.py", WARPLINT, "registers", TESTDATA / name, "--arch", "sm_90"
            )

    def test_edits_move_the_estimate_as_they_move_nvcc(self):
        self.assert_passes(ROOT / "tools" / "registers" / "edits.py", TESTDATA / "edits", "--judge", WARPLINT)
