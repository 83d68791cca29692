"""Inline PTX whose meaning shows only in the traffic of a whole kernel."""

from harness import ScratchTest, kernels_by_name

SOURCE = """
__global__ void leaves(float *out) {
    if (threadIdx.x >= 32) asm volatile("exit;");
    out[threadIdx.x] = 1;
}
__global__ void warp_size(float *out) {
    int size;
    asm("mov.u32 %0, WARP_SZ;" : "=r"(size));
    out[threadIdx.x % size] = 1;
}
void launch(float *out) { leaves<<<1, 256>>>(out); warp_size<<<1, 256>>>(out); }
"""

TEXT_OPERANDS = """
template <int N> struct Width { static constexpr char text[] = ".v4"; };
constexpr char space[] = ".global", nothing[] = "";
__global__ void stores(float4 *out) {
    asm volatile("st%1%3%2.f32 [%0], {%4, %4, %4, %4};"
                 :: "l"(out + threadIdx.x), "C"(space), "C"(Width<4>::text), "C"(nothing), "f"(1.f));
}
void launch(float4 *out) { stores<<<1, 256>>>(out); }
"""

BROKEN = """
__device__ __forceinline__ void invert(unsigned &d, unsigned a) { asm("not.b32 %0, %1, %2;" : "=r"(d) : "r"(a)); }
"""


class InlinePtxTest(ScratchTest):
    def test_exit_and_warp_size(self):
        kernels = kernels_by_name(self.check(self.write("a.cu", SOURCE)))
        sectors = {name: kernel["launches"][0]["global_store_sectors"]["value"] for name, kernel in kernels.items()}
        self.assertEqual(sectors, {"leaves": 4, "warp_size": 32})

    def test_operands_that_are_text(self):
        launch = self.check(self.write("a.cu", TEXT_OPERANDS))["kernels"][0]["launches"][0]
        self.assertEqual((launch["global_store_sectors"]["value"], launch["caveats"]), (128, []))

    def test_a_broken_statement_is_an_error_only_where_it_is_used(self):
        self.write("none.cu", BROKEN)
        self.write("unused.cu", BROKEN + "__global__ void k(unsigned *x) { *x = 1; }")
        self.write("used.cu", BROKEN + "__global__ void k(unsigned *x) { invert(x[0], x[1]); }")
        statuses = {file["path"]: file["status"] for file in self.check()["files"]}
        self.assertEqual(statuses, {"none.cu": "analysed", "unused.cu": "analysed", "used.cu": "failed"})
