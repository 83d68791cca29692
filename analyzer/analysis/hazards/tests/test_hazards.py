"""The hazard rules from the outside: edits, what is not checked, PTX, libcu++ and sound kernels."""

import re
import shutil
import unittest

import harness

RULES = ("--select", "shared-race,async-wait,warp-mask,misaligned-access,uninitialized-shared")

RACES = """\
__global__ void reverse(float *x, int n) {
  __shared__ float s[128];
  s[threadIdx.x] = x[threadIdx.x];
@  if (threadIdx.x >= n) return;
  x[threadIdx.x] = s[127 - threadIdx.x]; }
__global__ void tiles(float *x, int n) {
  __shared__ float s[128];
  float sum = 0;
  for (int base = 0; base < n; base += 128) {
@    if (base + threadIdx.x < n) { s[threadIdx.x] = x[base + threadIdx.x]; } else s[threadIdx.x] = 0;
    __syncthreads();
    sum += s[127 - threadIdx.x];
  }
  x[threadIdx.x] = sum; }
__global__ void unrolled(float *x) {
  __shared__ float s[128];
  s[threadIdx.x] = x[threadIdx.x];
$#pragma unroll
  for (int k = 0; k < 4; k++) x[128 * k + threadIdx.x] = s[32 * k]; }
__global__ void not_uniform(float *x) {
  __shared__ float s[64];
  if (threadIdx.x < 64) {
    s[threadIdx.x] = x[threadIdx.x];
    x[threadIdx.x] = s[63 - threadIdx.x];
  } }
void run(float *x) {
  reverse<<<1, 128>>>(x, 100); tiles<<<1, 128>>>(x, 1000); unrolled<<<1, 128>>>(x); not_uniform<<<1, 128>>>(x); }
"""

LIBRARY = """\
__device__ inline void put(float *s, float x) { s[threadIdx.x] = x; }
__device__ inline float get(float *s) { return s[127 - threadIdx.x]; }
__device__ inline float broken(float *s, float x) { put(s, x); return get(s); }
__device__ inline void fetch(float *s, float *x) { __pipeline_memcpy_async(s + threadIdx.x, x, 4); }
"""

LIBRARY_USERS = """\
#include <cuda_pipeline.h>
#include "third_party/library.h"
__global__ void no_barrier(float *x) { __shared__ float s[128];
  put(s, x[threadIdx.x]);
  x[threadIdx.x] = get(s); }
__global__ void no_wait(float *x) { __shared__ float s[128];
  fetch(s, x); __pipeline_commit(); __syncthreads();
  x[threadIdx.x] = get(s); }
__global__ void not_ours(float *x) { __shared__ float s[128]; x[threadIdx.x] = broken(s, x[threadIdx.x]); }
void run(float *x) { no_barrier<<<1, 128>>>(x); no_wait<<<1, 128>>>(x); not_ours<<<1, 128>>>(x); }
"""

HALO = """\
__global__ void smooth(float *x, int steps) { __shared__ float s[250];
  int t = threadIdx.x, i = blockIdx.x * (250 - 2 * steps) + t - steps;
  if (i < 0) return;
  s[t] = x[i];
  for (int k = 0; k < steps; k++) if (t > k) x[i + 1024 * k] = s[max(t - 1, steps)]; }
void run(float *x, int steps) { smooth<<<1, 250>>>(x, steps); }
"""

LOCK = """\
__global__ void locked(int *x) {
  __shared__ int lock, sum;
  lock = sum = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {}
  sum += x[threadIdx.x];
  atomicExch(&lock, 0);
  __syncthreads();
  *x = sum; }
"""

REVERSE_PTX = """\
.version 8.0
.target sm_80
.address_size 64
.visible .entry reverse(.param .u64 out) .reqntid 128, 1, 1
{
    .reg .b32 %r<7>;
    .reg .b64 %rd<2>;
    .shared .align 4 .b8 s[512];
    ld.param.u64 %rd1, [out];
    mov.u32 %r1, %tid.x;
    mov.u32 %r2, s;
    mad.lo.s32 %r3, %r1, 4, %r2;
    st.shared.u32 [%r3], %r1;
    bar.sync 0;
    mad.lo.s32 %r4, %r1, -4, %r2;
    ld.shared.u32 %r5, [%r4+508];
    st.global.u32 [%rd1], %r5;
    ret;
}
"""

PIPELINE = """\
#include <cooperative_groups.h>
#include <cuda/pipeline>
template <int EARLY> __global__ void staged(float *x, int n) {
  __shared__ alignas(16) float s[2][128];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto block = cooperative_groups::this_thread_block();
  auto pipe = cuda::make_pipeline(block, &state);
  float sum = 0;
  for (int i = 0; i < n; i++) {
    pipe.producer_acquire();
    cuda::memcpy_async(block, s[i % 2], x + 128 * i, 512, pipe);
    pipe.producer_commit();
    if (EARLY) sum += s[i % 2][127 - threadIdx.x];
    pipe.consumer_wait();
    if (!EARLY) sum += s[i % 2][127 - threadIdx.x];
    pipe.consumer_release(); }
  x[threadIdx.x] = sum; }
void run(float *x) { staged<0><<<1, 128>>>(x, 5000); staged<1><<<1, 128>>>(x, 5000); }
"""


def unchecked(report):
    return {launch["not_checked_for_hazards"] for kernel in report["kernels"] for launch in kernel["launches"]} - {None}

IN_STEP = """\
__global__ void reverse(float *x) { __shared__ float s[32];
  s[threadIdx.x] = x[threadIdx.x];
  x[threadIdx.x] = s[31 - threadIdx.x]; }
int main() { reverse<<<1, 32>>>(0); }
"""

GUESSED = """\
__global__ void carved(float *x, int n) {
  __shared__ float s[1024];
#pragma unroll 1
  for (int i = 0; i < 4 && i < n; i++) s[64 * i + threadIdx.x] = x[64 * i + threadIdx.x];
  x[threadIdx.x] = s[255 - threadIdx.x]; }
__global__ void wide(float *x) {
  __shared__ float s[1024];
  s[threadIdx.x] = x[threadIdx.x];
  x[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];
  __syncthreads(); }
void run(float *x, int n, int threads) { carved<<<1, 64>>>(x, n); wide<<<1, threads>>>(x); }
"""


class Hazards(harness.ScratchTest):
    def test_a_barrier_is_added_only_where_all_threads_come(self):
        path = self.write("a.cu", RACES.replace("@", "").replace("$", ""))
        patch = self.write("fix.patch", self.warplint("check", "--no-db", "--diff", *RULES).stdout)
        left = self.check("--fix", *RULES)["findings"]
        fixed = re.sub(r"@( +)", r"\1__syncthreads();\n\1", RACES).replace("$", "  __syncthreads();\n")
        self.assertEqual(path.read_text(), fixed)
        self.assertIn("s[63 - threadIdx.x]", fixed.splitlines()[left[0]["line"] - 1])
        self.git("apply", "--reverse", patch)
        self.assertNotIn("__syncthreads();\n  if", path.read_text())
        self.assertEqual([(finding["kernel"], finding["edits"]) for finding in left], [("not_uniform", [])])

    def test_a_race_between_calls_to_third_party_code_is_the_callers(self):
        self.write("third_party/library.h", LIBRARY)
        self.write("a.cu", LIBRARY_USERS)
        found = [(each["file"], each["line"], each["rule"]) for each in self.check(*RULES)["findings"]]
        self.assertEqual(sorted(found), [("a.cu", 5, "shared-race"), ("a.cu", 8, "async-wait")])

    def test_larger_sizes_that_leave_the_block_idle_do_not_clear_a_race(self):
        self.write("a.cu", HALO)
        self.assertEqual([each["rule"] for each in self.check(*RULES)["findings"]], ["shared-race"])

    def test_a_race_says_which_guesses_it_needs(self):
        self.write("a.cu", GUESSED)
        found = {each["kernel"]: each for each in self.check(*RULES)["findings"]}
        self.assertTrue(found["carved"]["message"].endswith(", at assumed sizes"))
        self.assertIn("if the real block has several warps", found["wide"]["cost"])

    def test_a_build_for_gpus_before_volta_makes_a_note_of_a_race_within_a_warp(self):
        self.write("src/a.cu", IN_STEP)
        for makefile, severity in {
            "FLAGS = -arch=sm_35": "note",
            "FLAGS = -arch=compute_61 -code=sm_86\n# -arch=compute_80": "note",
            "FLAGS = -gencode arch=compute_61,code=sm_61 -gencode arch=compute_70,code=sm_70": "warning",
            "OLD = -arch=sm_35\nFLAGS = -arch=sm_$(SM)": "warning",
            "FLAGS = -arch=sm_90 -gencode arch=compute_60,code=sm_60": "warning",
            'ARCHS = "sm_60;sm_80"': "warning",
            "ARCH ?= sm_60": "warning",
            "FLAGS = -O3": "warning",
        }.items():
            with self.subTest(makefile):
                self.write("Makefile", makefile)
                self.assertEqual([each["severity"] for each in self.check(*RULES)["findings"]], [severity])

    def test_a_lock_is_said_not_to_be_checked(self):
        self.write("a.cu", LOCK)
        done = self.warplint("check", "--no-db", *RULES)
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stdout, r"a\.cu:5:.*locked not checked for hazards: threads order themselves")
        self.assertIn("no findings, 1 kernel not checked for hazards", done.stdout)

    def test_ptx_is_checked_like_source(self):
        self.write("sound.ptx", REVERSE_PTX)
        self.write("racy.ptx", REVERSE_PTX.replace("bar.sync 0;", ""))
        findings = self.check("sound.ptx", "racy.ptx", *RULES)["findings"]
        self.assertEqual(
            [(each["file"], each["line"], each["rule"]) for each in findings], [("racy.ptx", 16, "shared-race")]
        )

    @unittest.skipUnless(shutil.which("nvcc"), "libcu++ comes with the CUDA toolkit")
    def test_a_pipeline_of_libcudacxx_is_followed(self):
        self.write("a.cu", PIPELINE)
        report = self.check("--no-measure", *RULES)
        if "LLVM 19" in self.warplint("--version").stdout:  # its IR leaves the pipeline's waits as spin loops
            self.assertEqual((report["findings"], len(unchecked(report))), ([], 1))
            return
        self.assertEqual([(each["kernel"], each["rule"]) for each in report["findings"]], [("staged<1>", "async-wait")])
        self.assertEqual(unchecked(report), set())

    def test_tuned_kernels_are_followed_and_found_sound(self):
        report = harness.check("ladders/kernels", "--arch", "sm_90a", "--no-measure", *RULES, cwd=harness.TESTDATA)
        self.assertGreater(len(report["kernels"]), 20)
        self.assertEqual((report["findings"], unchecked(report)), ([], set()))


class Winners(harness.ScratchTest):
    def test_a_thread_that_data_picks_does_not_race_with_itself(self):
        kernel = """__global__ void count(int *x) { __shared__ int found;
  if (threadIdx.x == 0) found = 0;
  __syncthreads();
  if (CONDITION) found++;
  __syncthreads();
  x[threadIdx.x + 1] = found; }
int main() { count<<<1, 128>>>(0); }"""
        for condition, races in (("threadIdx.x == x[0]", 0), ("threadIdx.x != x[0]", 1), ("x[threadIdx.x] == 7", 1)):
            with self.subTest(condition):
                self.write("a.cu", kernel.replace("CONDITION", condition))
                self.assertEqual(len(self.check(*RULES)["findings"]), races)
        rows = kernel.replace("CONDITION", "threadIdx.x == x[0]").replace("<<<1, 128", "<<<1, dim3(32, 4)")
        self.write("a.cu", rows.replace("threadIdx.x == 0", "threadIdx.x + threadIdx.y == 0"))
        self.assertEqual(len(self.check(*RULES)["findings"]), 1)


PREFETCH = """\
__global__ void slices(float *x, int count) { __shared__ volatile float s[128];
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  float next = s[127 - threadIdx.x], sum = 0;
#pragma unroll 1
  for (int i = 1; i <= count; i++) {
    sum += next;
    next = s[(threadIdx.x + 24 * i) % 128];
    if (i % 4 == 0) {
      s[threadIdx.x] = sum;
      __syncthreads();
      x[128 * i + threadIdx.x] = s[127 - threadIdx.x];
      RELOAD
      __syncthreads(); }
    else __syncthreads(); } }
int main() { slices<<<1, 128>>>(0, 8); }
"""


class Doubts(harness.ScratchTest):
    def severities(self, source):
        self.write("a.cu", source)
        return {finding["severity"] for finding in self.check(*RULES)["findings"]}

    def test_a_load_ahead_that_is_loaded_again_is_never_used(self):
        self.assertEqual(self.severities(PREFETCH.replace("RELOAD", "next = s[threadIdx.x ^ 1];")), {"note"})
        self.assertEqual(self.severities(PREFETCH.replace("RELOAD", "")), {"warning"})

    def test_data_that_guards_a_read_may_be_its_bound(self):
        kernel = """__global__ void shift(int *x) { __shared__ int s[256];
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  int sum = 0;
  if (CONDITION) sum = s[threadIdx.x + 64];
  s[128 + threadIdx.x] = sum;
  __syncthreads();
  x[threadIdx.x] = s[255 - threadIdx.x]; }
int main() { shift<<<1, 128>>>(0); }"""
        self.assertEqual(self.severities(kernel.replace("CONDITION", "x[threadIdx.x + 128] > 64")), {"note"})
        self.assertEqual(self.severities(kernel.replace("CONDITION", "threadIdx.x % 2")), {"warning"})

    def test_these_have_no_excuse(self):
        for kind, body in {
            "a guarded read of what was just written": "s[t] = x[t]; if (x[t + 128]) x[t] = s[127 - t];",
            "a value that only other blocks use": "for (int i = 0; i < 3 + x[999]; i++) { s[t] = x[t + i];"
            "int v = ((volatile int *)s)[127 - t]; __syncthreads();"
            "if (blockIdx.x == 1) x[t + i] = v; __syncthreads(); }",
            "lanes that leave a loop early": "s[t] = x[t]; int v; _Pragma(\"unroll 1\") "
            "for (int i = 0; i <= t / 32; i++) v = ((volatile int *)s)[127 - i]; x[t] = v;",
            "a wrong mask beside a guessed lane": "x[t] = __shfl_sync(0xffff, x[t], n & 15);",
        }.items():
            with self.subTest(kind):
                kernel = f"__global__ void k(int *x, int n) {{ __shared__ int s[128]; int t = threadIdx.x; {body} }}"
                self.assertEqual(self.severities(kernel + "void run(int n) { k<<<4, 128>>>(0, n); }"), {"warning"})

    def test_a_mask_that_a_guessed_size_decides(self):
        kernel = "__global__ void k(int *x, int n) { x[threadIdx.x] = __shfl_sync(n % 7 + 1, x[threadIdx.x], 0); }"
        self.assertEqual(self.severities(kernel + "void run(int n) { k<<<1, 32>>>(0, n); }"), {"note"})
