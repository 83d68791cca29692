"""Files with errors: which kernels survive, which are reported lost, and whether that fails the run."""

from worker import WorkerTest

GOOD = "__global__ void good(float *p) { p[threadIdx.x] = 1; }\n"
FILL = "template <class T, int N = 1> __global__ void fill(T *p, int n) { p[n] = N; }\n"


class HostErrors(WorkerTest):
    def test_launches_survive_a_missing_host_library(self):
        reply = self.analyse(
            "#include <no_mpi.h>\n"
            + FILL
            + """template <class F> __global__ void apply(F f) { f(); }
            static MPI_Comm world;
            template <class T> void run(T *p) { MPI_Barrier(world); fill<T, 2><<<1, 32>>>(p, 0); }
            int main() {
                MPI_Status status;
                const int ranks = MPI_Size(world), spare = 1;
                float *p = nullptr;
                if (MPI_Rank(world) == 0) {
                    fill<<<ranks, 64>>>(p, ranks + spare);
                }
                for (int i = 0; i < MPI_Size(world); i++)
                    fill<<<MPI_Size(world), 32>>>((int *)p, status.count);
                run((double *)p);
                apply<<<1, 1>>>([=] __device__() { *p = 0; });
            }"""
        )
        self.assert_partial(reply, {"fill<float, 1>", "fill<int, 1>", "fill<double, 2>", "apply<main::{lambda()#1}>"})
        self.assertEqual((reply.reason, reply.line), ("missing header no_mpi.h; no kernel is affected", 1))
        self.assertEqual(reply.kernels["fill<float, 1>"]["launches"][0]["setup"]["block"], [64, 1, 1])

    def test_a_torch_extension(self):
        reply = self.analyse(
            "#include <no_torch/extension.h>\n"
            + FILL
            + """template <class T> __global__ void scale(T *p) { *p *= 2; }
            torch::Tensor forward(torch::Tensor x) {
                fill<float, 8><<<1, 32>>>(x.data_ptr<float>(), x.numel());
                AT_DISPATCH(x.type(), "scale", [&] { scale<scalar_t><<<1, 32>>>(x.data_ptr<scalar_t>()); });
                return x;
            }
            PYBIND11_MODULE(EXTENSION, m) { m.def("forward", &forward); }
            """
            + GOOD
        )
        self.assert_partial(reply, {"fill<float, 8>", "scale<float>", "good"})
        self.assertTrue(reply.kernels["scale<float>"]["instantiation_assumed"])

    def test_no_instantiation_is_made_up(self):
        launch = "int main() { constexpr int n = UNKNOWN; fill<float, n><<<1, 1>>>(0, 0); fill<int><<<1, 1>>>(0, 0); }"
        self.assert_partial(self.analyse(FILL + launch), {"fill<int, 1>"}, lost={"fill"})

    def test_instantiations_behind_a_broken_call_are_reported(self):
        reply = self.analyse(
            FILL
            + """template <class T> struct Launcher { static void go(T *p) { fill<<<1, 32>>>(p, 0); } };
            template <class T> void run(T *p) { Launcher<T>::go(p); }
            int main() { run((int *)0); run(no_such_pointer); }"""
        )
        self.assert_partial(reply, {"fill<int, 1>"}, lost={"fill"})

    def test_host_code_without_kernels_is_not_a_failure(self):
        self.assert_partial(self.analyse("#include <no_mpi.h>\nint main() { MPI_Init(); }"), set())

    def test_a_broken_launcher_is_not_the_kernel_of_its_name(self):
        source = "__global__ void add(int *p) { *p = 1; }\nint add(no_State *s) { add<<<1, 1>>>((int *)0); return 0; }"
        self.assert_partial(self.analyse(source), {"add"})

    def test_launches_through_a_variable_go_with_a_broken_call(self):
        reply = self.analyse(
            FILL
            + """template <class T> void run(T *p) { auto kernel = &fill<T, 2>; kernel<<<1, 32>>>(p, 0); }
            int main() { run((int *)0); run(no_such_pointer); }"""
        )
        self.assert_partial(reply, {"fill<int, 2>"}, lost={"fill"})

    def test_standard_names_outlive_the_header_that_brought_them(self):
        source = "#include <no_opencv.hpp>\n__global__ void least(half *p) { *p = FLT_EPSILON; }"
        self.assert_partial(self.analyse(source), {"least"})

    def test_newer_code_is_read_as_cxx20(self):
        reply = self.analyse("#include <span>\n" + GOOD + "void run(std::span<float> x) { good<<<1, 96>>>(x.data()); }")
        self.assertEqual(reply.reason, "")
        self.assertEqual(reply.kernels["good"]["launches"][0]["setup"]["block"], [96, 1, 1])

    def test_std_has_the_float_names_of_newer_libraries(self):
        reply = self.analyse("#include <cmath>\n__global__ void k(float *p) { *p = std::sqrtf(std::powf(*p, p[1])); }")
        self.assertEqual((reply.reason, set(reply.kernels)), ("", {"k"}))

    def test_an_auto_parameter_asks_for_cxx20(self):
        reply = self.analyse("__device__ int f(auto x) { return x; } __global__ void k(int *p) { *p = f(1); }")
        self.assertEqual((reply.reason, set(reply.kernels)), ("", {"k"}))

    def test_missing_toolkit_libraries_are_named(self):
        reply = self.analyse(
            "#include <cub/block/block_reduce.cuh>\n#include <thrust/sort.h>\n"
            + GOOD
            + "__global__ void sum(int *p) { *p = cub::BlockReduce<int, 32>().Sum(*p); }"
        )
        self.assert_partial(reply, {"good"}, lost={"sum"})
        self.assertIn("CUB and Thrust come with the CUDA toolkit", reply.reason)


class DeviceErrors(WorkerTest):
    def test_only_what_reaches_an_error_is_lost(self):
        reply = self.analyse(
            """#define BOTH __host__ __device__
            typedef no_such_type real;
            struct Pair { no_such_type first; int second; };
            struct Tools { __device__ int fine() { return 1; } __device__ int bad() { return oops; } };
            BOTH int helper() { int x = missing(); return x; }
            __global__ void own_error(int *p) {
                #pragma unroll
                for (int i = 0; i < 4; i++) *p = ;
            }
            __global__ void calls_helper(int *p) { *p = helper(); }
            __global__ void bad_parameter(real *p) { *p = 1; }
            __global__ void bad_layout(int *p) { *p = sizeof(Pair); }
            __global__ void bad_method(int *p) { *p = Tools().bad(); }
            __global__ void fine_method(int *p) { *p = Tools().fine(); }
            template <class F> __global__ void apply(F f) { f(); }
            void host(int *p) { apply<<<1, 1>>>([=] __device__() { *p = nothing; }); }
            #if 0
            }}} ((
            #endif
            """
            + GOOD
        )
        lost = {"own_error", "calls_helper", "bad_parameter", "bad_layout", "bad_method"}
        self.assert_partial(reply, {"good", "fine_method"}, lost=lost | {"apply<host(int*)::{lambda()#1}>"})
        self.assertEqual(reply.line, 2)
        self.assertIn("expected expression", reply.skipped["own_error"]["reason"])
        self.assertIn("'missing' (main.cu:5)", reply.skipped["calls_helper"]["reason"])

    def test_a_broken_alias_spares_its_class(self):
        reply = self.analyse(
            """struct Grid { using Handle = missing::Handle; int width; };
            __global__ void uses_grid(int *p, Grid grid) { *p = grid.width; }
            __global__ void uses_alias(Grid::Handle *p) {}
            """
        )
        self.assert_partial(reply, {"uses_grid"}, lost={"uses_alias"})

    def test_a_missing_brace_spares_the_next_kernel(self):
        reply = self.analyse("__global__ void open(int *p) {\n if (*p) {\n *p = 1;\n}\n" + GOOD)
        self.assert_partial(reply, {"good"}, lost={"open"})
        self.assertEqual(reply.kernels["good"]["at"]["line"], 5)

    def test_a_kernel_with_a_broken_head_is_still_reported(self):
        reply = self.analyse("__global__ void prototype(oops);\n__global__ void open(int *p) *p = 1; }\n" + GOOD)
        self.assert_partial(reply, {"good"}, lost={"open"})

    def test_kernels_made_by_macros(self):
        reply = self.analyse(
            "#define KERNEL(name, T) __global__ void name(T *p) { *p = 1; }\n"
            "KERNEL(first, int)\nKERNEL(second, no_such_type)\nKERNEL(third, float)\n"
        )
        self.assert_partial(reply, {"first", "third"}, lost={"second"})

    def test_an_error_directive_puts_the_kernels_in_doubt(self):
        reply = self.analyse("#ifndef PRECISION\n#error choose a precision\n#endif\n" + GOOD)
        self.assertEqual((reply.status, reply.incomplete, reply.line), ("partial", True, 2))
        self.assertIn("choose a precision", reply.reason)

    def test_a_missing_configuration_header_puts_a_kernel_in_doubt(self):
        reply = self.analyse('#include "config.h"\n__global__ void k(int *p) {\n#if USE_FAST\n*p = 1;\n#endif\n}')
        self.assertEqual((reply.status, reply.incomplete), ("partial", True))
        self.assertIn("USE_FAST", reply.reason)

    def test_a_missing_headers_macro_with_arguments_is_taken_as_zero(self):
        reply = self.analyse('#include "config.h"\n#if IS_ON(TRACING)\n#error\n#endif\n' + GOOD)
        self.assert_partial(reply, {"good"})
        self.assertEqual(reply.reason, "missing header config.h; no kernel is affected")

    def test_a_file_with_nothing_left_fails_with_its_line(self):
        for source in ("\n__global__ void k(int *p) { *p = oops; }", "\nThis is a letter, not a program."):
            reply = self.analyse(source)
            self.assertEqual((reply.status, reply.incomplete, reply.line), ("failed", True, 2))

    def test_a_file_without_kernels_says_so(self):
        reply = self.analyse("int main() {}")
        self.assertEqual((reply.status, reply.reason, reply.incomplete), ("analysed", "no kernels", False))


class Dialect(WorkerTest):
    def assert_whole(self, source):
        reply = self.analyse(source)
        self.assertEqual(reply.status, "analysed", reply.reason)

    def test_a_macro_may_stand_for_any_pragma(self):
        for body in ("#pragma HINT", "\\\n#pragma unroll"):
            self.assert_whole("#define HINT " + body + "\n__global__ void k(int *p) {\nHINT\nfor (;;) ++*p;\n}")

    def test_a_destructor_keeps_the_spaces_of_its_declaration(self):
        self.assert_whole("struct V { __host__ __device__ ~V(); };\nV::~V() {}\n__global__ void k() { V v; }")

    def test_a_real_partial_specialisation_is_not_taken_for_the_template(self):
        reply = self.analyse(
            "template <class T> __device__ int f(T x);\n"
            "template <class T> __device__ int f<T *>(T *x) { return 1; }\n"
            "__global__ void k(int *p) { *p = f(p); }\n" + GOOD
        )
        self.assertNotEqual(reply.status, "analysed")

    def test_a_parameter_may_be_named_like_a_built_in(self):
        self.assert_whole(
            "__device__ int area(uint3 at) { return at.x; }\n__device__ int area(dim3 size) { return size.x; }\n"
            "__device__ int twice(dim3 gridDim) { return area(gridDim) + area(threadIdx); }\n"
            "__global__ void k(int *p) { *p = twice(blockDim); }"
        )
