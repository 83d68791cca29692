"""Warnings that become notes since nothing uses their code, or since another tells of the same fault."""

import harness

RACE = """\
__global__ void NAME(float *x) {
  __shared__ float s[128];
  s[threadIdx.x] = x[threadIdx.x];
  x[threadIdx.x] = s[127 - threadIdx.x];
}
"""

LIBRARY = (
    RACE.replace("NAME", "reverse")
    + """\
__global__ void clear(float *x) { x[threadIdx.x] = 0; }
void launch_reverse(float *x) { reverse<<<1, 128>>>(x); }
void launch_clear(float *x) { clear<<<1, 128>>>(x); }
"""
)

DECLARATIONS = "void launch_reverse(float *x);\nvoid launch_clear(float *x);\n"
PROGRAM = DECLARATIONS + "int main() { launch_clear(0); /* launch_reverse(0); */ }\n"

USES = {
    "a call": "void wrap() { launch_reverse(0); }\nint main() { wrap(); }",
    "a binding": 'PYBIND11_MODULE(ops, m) { m.def("reverse", &launch_reverse); }',
    "a registration": 'REGISTER("op", launch_reverse);',
    "a table": "void (*table[])(float *) = {launch_reverse};",
    "a lambda": "auto hook = [](float *x) { launch_reverse(x); };",
    "a macro": "#define RUN launch_reverse(0)",
    "pasting": "#define RUN(what) launch_##what(0)",
    "a string": 'int main() { dlsym(0, "launch_reverse"); }',
    "a constructor": "struct Op { explicit Op(float *x) : y{x} { launch_reverse(x); } float *y; };",
    "an operator": "struct Op { void operator()(float *x) { launch_reverse(x); } };",
    "a framework's method": "class Op : public Plugin { int enqueue(); };\nint Op::enqueue() { launch_reverse(0); }",
    "an export": "OPS_API void entry() { launch_reverse(0); }",
    "a C declaration": 'extern "C" void launch_reverse(float *x);',
    "a C block": 'extern "C" { void entry() { launch_reverse(0); } }',
    "code that runs before main": "__attribute__((constructor)) void setup() { launch_reverse(0); }",
    "a range's begin": "struct Rows { int *begin() { launch_reverse(0); } };",
    "too many callers to follow": "".join(f"void wrap{n}() {{ launch_reverse(0); }}" for n in range(300)),
    "braces under #if": "void a() {\n#if A\nif (1) {\n#else\n{\n#endif\n}}\nint main() { launch_reverse(0); }",
}


class RaceTest(harness.ScratchTest):
    def races(self, *arguments):
        return self.check("--select", "shared-race", *arguments)["findings"]

    def severities(self, *arguments):
        return [race["severity"] for race in self.races(*arguments)]


class UnusedCode(RaceTest):
    def setUp(self):
        super().setUp()
        self.write("src/ops.cu", LIBRARY)
        self.write("app/main.cpp", PROGRAM)

    def test_a_launcher_that_nothing_calls(self):
        for paths in ((), ("src/ops.cu",)):
            (race,) = self.races(*paths)
            self.assertEqual(race["severity"], "note")
            self.assertIn("nothing in the project calls, binds or exports launch_reverse", race["message"])

    def test_attributes_are_told_from_names(self):
        renamed = LIBRARY.replace(" reverse", " __flip")
        self.write("src/ops.cu", renamed.replace("void __", "void __launch_bounds__(128) __"))
        self.assertEqual(self.severities(), ["note"])

    def test_the_way_ends_at_the_last_caller(self):
        self.write("src/ops.h", DECLARATIONS + "namespace n { class Flip { public: void flip(); }; }")
        self.write("src/flip.cpp", "void n::Flip::flip() { if (1) { launch_reverse(0); } }")
        self.assertTrue(self.races()[0]["message"].endswith("exports flip"))

    def test_any_kind_of_use_keeps_the_warning(self):
        for kind, text in USES.items():
            with self.subTest(kind):
                self.write("other/user.h", text)
                self.assertEqual(self.severities("src/ops.cu"), ["warning"])

    def test_a_public_header_is_an_export(self):
        self.write("include/ops.h", DECLARATIONS)
        self.assertEqual(self.severities(), ["warning"])

    def test_a_library_whose_callers_are_elsewhere(self):
        self.write("app/main.cpp", "int main() {}")
        self.write("src/demo.cu", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }")
        self.assertEqual(self.severities(), ["warning"])

    def test_the_config_has_the_last_word(self):
        self.write(".warplint.yaml", "rules: {shared-race: warning}")
        self.assertEqual(self.severities(), ["warning"])

    def test_shared_code_is_judged_by_the_kernel_that_is_used(self):
        helper = RACE.replace("__global__", "__device__").replace("NAME", "flip")
        kernels = "__global__ void a(float *x) { flip(x); }\n__global__ void b(float *x) { flip(x); }\n"
        launchers = "void idle() { a<<<1, 128>>>(0); }\nint main() { b<<<1, 128>>>(0); }"
        self.write("src/ops.cu", helper + kernels + launchers)
        self.assertEqual([(race["severity"], race["kernel"]) for race in self.races()], [("warning", "b")])


MACROS = """\
#define FLIP(s) s[threadIdx.x] = x[threadIdx.x]; x[threadIdx.x] = s[127 - threadIdx.x]
#define AT(i) s[i]
__global__ void a(float *x) { __shared__ float s[128];
  FLIP(s); }
__global__ void b(float *x) { __shared__ float t[128];
  FLIP(t); }
__global__ void c(float *x) { __shared__ float s[128]; x[threadIdx.x] = AT(127 - threadIdx.x);
  AT(threadIdx.x) = 1; }
__global__ void d(float *x) { __shared__ float s[128]; x[threadIdx.x] = AT(threadIdx.x ^ 64);
  AT(threadIdx.x) = 1; }
void run(float *x) { a<<<1, 128>>>(x); b<<<1, 128>>>(x); c<<<1, 128>>>(x); d<<<1, 128>>>(x); }
"""

TWO_ARRAYS = """\
__device__ void step(float *x, float *near, float *far) {
  near[threadIdx.x] = x[threadIdx.x];
  far[threadIdx.x] = x[threadIdx.x + 128];
  __syncthreads();
  x[threadIdx.x] = near[threadIdx.x ^ 1] + far[127 - threadIdx.x];
}
__global__ void twice(float *x) {
  __shared__ float near[128], far[128];
  step(x, near, far);
  step(x + 256, near, far);
}
void run(float *x) { twice<<<1, 128>>>(x); }
"""


class Repeats(RaceTest):
    def places(self, severity):
        return sorted((race["file"], race["line"]) for race in self.races() if race["severity"] == severity)

    def test_copies_of_a_kernel(self):
        self.write("a/ops.cu", LIBRARY)
        self.write("b/ops.cu", "// A copy.\n" + LIBRARY.replace("  ", "\t"))
        self.write("c/ops.cu", LIBRARY.replace("127 - ", "64 ^ "))
        self.assertEqual(self.places("warning"), [("a/ops.cu", 4), ("c/ops.cu", 4)])
        self.assertIn("this code is a copy of that at a/ops.cu:4", self.races()[2]["message"])
        printed = self.warplint("check", "--no-db", "--no-measure").stdout
        self.assertRegex(printed, "b/ops.cu:5.*a copy of this code has")
        self.assertEqual(self.severities("b"), ["warning"])

    def test_every_copy_is_fixed(self):
        self.write("a/ops.cu", LIBRARY)
        self.write("b/ops.cu", LIBRARY)
        self.races("--fix")
        self.assertEqual(self.races(), [])

    def test_a_new_copy_of_an_accepted_fault_is_a_warning(self):
        self.write("a/ops.cu", LIBRARY)
        self.races("--update-baseline")
        self.write("b/ops.cu", LIBRARY)
        self.assertEqual(self.places("warning"), [("b/ops.cu", 4)])

    def test_a_macro_that_is_a_statement(self):
        self.write("a.cu", MACROS)
        self.assertEqual(self.places("warning"), [("a.cu", 4), ("a.cu", 8), ("a.cu", 10)])
        self.assertEqual(self.places("note"), [("a.cu", 6)])

    def test_a_macro_that_is_defined_again(self):
        again = "#undef FLIP\n#define FLIP(s) s[threadIdx.x] = 1; x[threadIdx.x] = s[threadIdx.x ^ 64]\n"
        self.write("a.cu", MACROS.replace("__global__ void b", again + "__global__ void b"))
        self.assertEqual(self.places("note"), [])

    def test_two_arrays_that_one_barrier_cures(self):
        self.write("a.cu", TWO_ARRAYS)
        self.assertEqual((self.places("warning"), self.places("note")), ([("a.cu", 3)], [("a.cu", 2)]))


STRIDED = "__global__ void scatter(float *x) { x[(blockIdx.x * blockDim.x + threadIdx.x) * 64] = 0; }\n"


class WithoutLaunch(RaceTest):
    def loss(self):
        (finding,) = self.check("--select", "uncoalesced-access", "a.cu")["findings"]
        return finding["severity"]

    def test_a_kernel_that_is_being_written_has_its_warnings(self):
        for kind, own, other in (
            ("alone", STRIDED, ""),
            ("instantiated", "template <int>" + STRIDED + "template __global__ void scatter<1>(float *);", ""),
            ("a namesake's launch", STRIDED, "static " + STRIDED + "int main() { scatter<<<1, 1>>>(0); }"),
        ):
            with self.subTest(kind):
                self.write("a.cu", own)
                self.write("b.cu", other)
                self.assertEqual(self.loss(), "warning")

    def test_a_loss_at_a_launch_that_was_not_read_is_a_note(self):
        self.write("a.cu", STRIDED)
        for other in (
            "__global__ void scatter(float *x);",
            'void load() { cuModuleGetFunction(&f, m, "scatter"); }',
            "// if (n < 4) scatter<<<1, n>>>(x);",
        ):
            with self.subTest(other):
                self.write("b.h", other)
                self.assertEqual(self.loss(), "note")

    def test_a_launch_that_is_commented_out_leaves_unused_code(self):
        for comment, severity in (("reverse<float, 2><<<1, 128>>>(0);", "note"), ("reverse << 1", "warning")):
            with self.subTest(comment):
                self.write("a.cu", RACE.replace("NAME", "reverse") + f"int main() {{ /* {comment} */ }}")
                self.assertEqual(self.severities(), [severity])

    def test_a_fault_is_a_note_only_if_its_launch_is_written_and_was_not_read(self):
        self.write("a.cu", RACE.replace("NAME", "reverse"))
        for other, severity in (
            ("int main() {\n#if 0\nreverse<<<1, 128>>>(0);\n#endif\n}", "note"),
            ('int main() { cuModuleGetFunction(&f, m, "reverse"); }', "warning"),
            ("__global__ void reverse(float *x);", "warning"),
            ("void (*table[])(float *) = {reverse}; // reverse<<<1, 128>>>(x);", "warning"),
        ):
            with self.subTest(other):
                self.write("b.h", other)
                self.assertEqual(self.severities(), [severity])


class OneOfManyKernels(harness.ScratchTest):
    def severity(self, caller, others=8, blocks=4096, launch="LAUNCH;"):
        launch = launch.replace("LAUNCH", f"scatter<<<{blocks}, 256>>>(x)")
        self.write("a.cu", STRIDED + f"void step(float *x) {{ {launch} }}")
        self.write("b.cu", "".join(f"__global__ void k{n}() {{}}\n" for n in range(others)) + caller)
        (finding,) = self.check("--select", "uncoalesced-access", "a.cu")["findings"]
        return finding["severity"]

    def test_only_among_many_kernels_and_outside_a_loop(self):
        caller = "void step(float *);\nint main() { step(0); }"
        self.assertEqual(self.severity(caller), "note")
        self.assertEqual(self.severity(caller, others=2), "warning")
        self.assertEqual(self.severity(caller, blocks=65536), "warning")
        self.assertEqual(self.severity(caller, launch="for (int i = 0; i < 100; i++) LAUNCH;"), "warning")

    def test_a_loop_in_a_caller_counts(self):
        for body, severity in (
            ("for (int t = 0; t < 99; t++) advance();", "warning"),
            ("while (true) { if (1) { puts(0); } advance(); }", "warning"),
            ("for (int t = 0; t < 99; t++) { puts(0); } advance();", "note"),
        ):
            with self.subTest(body):
                caller = f"void step(float *);\nvoid advance() {{ step(0); }}\nint main() {{ {body} }}"
                self.assertEqual(self.severity(caller), severity)

    def test_a_loss_at_guessed_sizes_is_a_note_even_in_a_loop(self):
        loop = "for (int i = 0; i < 100; i++) LAUNCH;"
        caller = "void step(float *);\nint main() { step(0); }"
        self.assertEqual(self.severity(caller, blocks="(int)*x", launch=loop), "note")

    def test_a_word_that_another_file_uses_for_something_else_is_no_call(self):
        self.assertEqual(self.severity("int main() { int step = 1; return step; }"), "warning")

    def test_a_neighbour_with_a_launcher_of_the_same_name_is_no_caller(self):
        self.assertEqual(self.severity("static void step(float *) {}\nint main() { step(0); }"), "warning")


class OutsideTheBuild(RaceTest):
    def test_only_a_list_that_has_its_neighbours_leaves_a_file_out(self):
        self.write("src/old.cu", LIBRARY)
        self.write("src/new.cu", "")
        for build, severity in (
            ("add_library(ops src/new.cu)", "note"),
            ("add_library(ops src/new.cu src/old.cu)", "warning"),
            ("file(GLOB more src/*.cu)\nadd_library(ops src/new.cu ${more})", "warning"),
            ("add_library(ops src/new.cu src/older.cu)\nfile(GLOB scripts *.py)", "note"),
            ("add_library(ops elsewhere/other.cu)", "warning"),
            ("include(more.cmake)\nadd_library(ops src/new.cu ${more})", "warning"),
        ):
            with self.subTest(build):
                self.write("CMakeLists.txt", build)
                self.assertEqual(self.severities(), [severity])

    def test_a_program_and_an_included_file_need_no_listing(self):
        self.write("CMakeLists.txt", "add_library(ops new.cu)")
        for old, new in ((LIBRARY + "int\nmain() { launch_reverse(0); }", ""), (LIBRARY, '#include "old.cu"')):
            self.write("old.cu", old)
            self.write("new.cu", new)
            self.assertEqual(self.severities("old.cu"), ["warning"])
