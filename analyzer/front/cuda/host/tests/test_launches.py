"""Launches found in host code, against the `// launch:` comments in testdata/launches."""

import csv
import json
import subprocess
import unittest
from collections import defaultdict

from harness import TESTDATA, WARPLINT, ScratchTest, check

FIXTURES = TESTDATA / "launches"
WORKER = WARPLINT.parent / "lib" / "warplint" / "warplint-worker"


def analyse(path, *settings):
    options = [word for setting in settings for word in ("--set", setting)]
    done = subprocess.run([WORKER, "dump-result", path, *options], capture_output=True, text=True, check=True)
    return json.loads(done.stdout)["kernels"]


def marked(value, basis):
    return f"{value}{'' if basis == 'exact' else '?'}"


def describe(setup):
    """A launch in the words of the comments."""
    words = {flag: "" for flag in ("conditional", "block_is_bound", "block_is_default", "idle") if setup.get(flag)}
    words |= {key: str(setup[key]) for key in ("opt_in", "opt_in_bytes", "sweep") if key in setup}
    for shape in ("grid", "block"):
        sides = "x".join(map(str, setup[shape])).removesuffix("x1").removesuffix("x1")
        words[shape] = marked(sides, setup[f"{shape}_basis"])
    for name, key in (("shared", "dynamic_shared"), ("copied_in", "copied_in"), ("copied_out", "copied_out")):
        if figure := setup.get(f"{key}_bytes"):
            words[name] = marked(figure[1], figure[0])
    for argument in setup.get("arguments", []):
        value = argument.get("real", argument.get("integer", 0))
        if argument.get("kind") == "pointer":
            value = "null" if argument.get("is_null") else f"+{value}/{argument.get('allocation_bytes', 0)}"
        words[argument["name"]] = marked(value, argument.get("basis"))
    return words


def launches_by_name(path, *settings):
    return {
        kernel["name"]: [describe(launch["setup"]) for launch in kernel["launches"]]
        for kernel in analyse(path, *settings)
    }


class LaunchTest(ScratchTest):
    def assert_launches(self, found, expected):
        wanted = [text.split() for text in expected.split("|")]
        self.assertEqual(len(found), len(wanted), found)
        for launch, words in zip(found, wanted, strict=True):
            for word in words:
                name, _, value = word.partition("=")
                if name.startswith("!"):
                    self.assertNotIn(name[1:], launch)
                else:
                    self.assertEqual(launch.get(name), value, f"{name} of {launch}")

    def assert_fixture(self, name):
        by_line = defaultdict(list)
        for kernel in analyse(FIXTURES / name):
            for launch in kernel["launches"]:
                by_line[launch["setup"].get("site", kernel["at"])["line"]].append(describe(launch["setup"]))
        lines = enumerate((FIXTURES / name).read_text().splitlines(), 1)
        expected = {number: line.partition("// launch:")[2] for number, line in lines if "// launch:" in line}
        for number, text in expected.items():
            with self.subTest(f"{name}:{number}"):
                self.assert_launches(by_line[number], text)
        self.assertEqual(set(by_line), set(expected))

    def test_values_that_follow_from_the_source(self):
        self.assert_fixture("values.cu")

    def test_values_that_may_change(self):
        self.assert_fixture("doubts.cu")

    def test_the_runtime_functions(self):
        self.assert_fixture("runtime.cu")

    def test_kernels_in_containers(self):
        self.assert_fixture("stored.cu")

    def test_kernels_without_a_launch(self):
        self.assert_fixture("unlaunched.cu")

    def test_guesses_exercise_the_kernel_and_agree(self):
        self.assert_fixture("guesses.cu")

    def test_the_shapes_of_tensors(self):
        self.assert_fixture("tensors.cu")
        found = launches_by_name(FIXTURES / "tensors.cu", "x.size(0)=10", "x.size(1)=70", "width=30")
        self.assert_launches(found["rows<0>"], "grid=10 count=10 length=70 stride=70?")
        self.assert_launches(found["rows<1>"], "length=30")

    def test_a_launch_that_does_nothing_is_not_rated(self):
        self.write("idle.cu", "__global__ void k(float *x, unsigned n) { if (n * n % 1009 == 441) *x = 0; }\n")
        (launch,) = self.check("idle.cu")["kernels"][0]["launches"]
        self.assertEqual((launch["duration_ns"]["basis"], launch["score"]["basis"]), ("unknown", "unknown"))
        self.assertTrue(launch["idle"])
        self.assertIn("does not reach any access", launch["caveats"][0])

    def test_a_launchers_parameters_can_be_set(self):
        found = launches_by_name(FIXTURES / "launchers.cu", "batch=2", "rows=5", "columns=256", "length=4096")
        self.assert_launches(found["flat"], "grid=2x10 count=2560 width=256")
        self.assert_launches(found["quads"], "grid=4 arg1=1024")

    def test_an_argument_reaches_the_grid_through_the_hosts_formula(self):
        found = launches_by_name(FIXTURES / "launchers.cu", "count=1<<20", "arg2=1024")
        self.assert_launches(found["flat"], "grid=8x1024? count=1048576 width=1024")
        self.assert_launches(launches_by_name(FIXTURES / "launchers.cu", "arg1=768")["quads"], "grid=3? arg1=768")

    def arguments_in_profile(self, ran):
        """`ran` has each kernel's blocks, rows of 32 threads and shared bytes."""
        events = [
            {"ph": "X", "cat": "kernel", "name": name, "ts": 0, "dur": 5}
            | {"args": {"grid": [blocks, 1, 1], "block": [32, rows, 1], "shared memory": shared}}
            for name, (blocks, rows, shared) in ran.items()
        ]
        self.write("trace.json", json.dumps({"traceEvents": events}))
        return {
            kernel["name"]: {name: figure["value"] for name, figure in kernel["launches"][0]["arguments"].items()}
            for kernel in self.check("k.cu", "--profile", "trace.json")["kernels"]
        }

    def test_a_profile_of_another_program_is_solved_from_the_launcher(self):
        self.write(
            "k.cu",
            "__global__ void tiles(int n) {}\n__global__ void shaped(int rows, int columns) {}\n"
            "void run(int n) { tiles<<<n / 64, 32>>>(n); }\n"
            "void shape(int rows, int columns) {\n"
            "    int x = min(columns, 32), y = min(rows, 256 / x);\n"
            "    shaped<<<rows / y * (columns / x), dim3(x, y)>>>(rows, columns);\n}\n"
            "int main() { run(640); }\n",
        )
        found = self.arguments_in_profile({"tiles(int)": (7, 1, 0), "shaped(int, int)": (9, 3, 0)})
        self.assertEqual(found, {"tiles": {"n": 448}, "shaped": {"rows": 3, "columns": 288}})

    def test_a_size_that_one_launch_reveals_goes_to_the_others(self):
        self.write(
            "k.cu",
            "__global__ void staged(int columns) {}\n__global__ void direct(int rows, int columns) {}\n"
            "__global__ void unrelated(int columns) {}\n"
            "void a(int rows, int columns) { staged<<<rows, 32, 4 * columns>>>(columns); }\n"
            "void b(int rows, int columns) { direct<<<rows * columns / 32, 32>>>(rows, columns); }\n"
            "void c(int count, int columns) { unrelated<<<count, 32>>>(columns); }\n",
        )
        ran = {"staged(int)": (70, 1, 384), "direct(int, int)": (210, 1, 0), "unrelated(int)": (5, 1, 0)}
        found = self.arguments_in_profile(ran)
        self.assertEqual(found["direct"], {"rows": 70, "columns": 96})
        self.assertNotEqual(found["unrelated"], {"columns": 96})

    def test_every_kernel_of_a_long_choice_is_launched(self):
        cases = "".join(f"case {n}: return k<{n}>;" for n in range(60))
        source = "template <int> __global__ void k() {}\nvoid (*pick(int n))() { switch (n) { %s } return k<0>; }\n"
        self.write("k.cu", source % cases + "void run(int n) { pick(n)<<<1, 32>>>(); }\n")
        kernels = self.check("k.cu")["kernels"]
        self.assertEqual([bool(kernel["launches"][0]["site"]) for kernel in kernels], [True] * 60)

    def test_sizes_that_apply_to_nothing_are_reported(self):
        self.write("k.cu", "__global__ void k(int n) {}\nvoid run(int rows) { k<<<rows, 32>>>(1); }\n")
        self.write(".warplint.yaml", "sizes:\n  rows: 3\n  gem*: {m: 1, n: 1}\n  k: {n: 2, m: 2}\n")
        notices = self.warplint("check", "--no-db", "--no-measure").stderr.splitlines()
        self.assertEqual(len(notices), 2, notices)
        self.assertIn("sizes: 'gem*' fits no kernel", notices[0])
        self.assertIn("no kernel that fits k has an argument 'm'", notices[1])

    def test_the_launch_follows_an_argument(self):
        found = launches_by_name(FIXTURES / "settings.cu", "n=1024,1<<24", "side=512", "p.width=10")
        self.assert_launches(found["scale<1>"], "sweep=n=1024 grid=8 n=1024 data=+0/4096 | grid=131072 n=16777216")
        self.assert_launches(found["scale<2>"], "grid=8 | grid=1000")
        self.assert_launches(found["scale<3>"], "grid=4? data=+0/0 | grid=65536?")
        self.assert_launches(found["square"], "grid=32x32? side=512 !sweep")
        self.assert_launches(found["stripe"], "grid=5 p.width=10")

    def test_a_value_that_does_not_fit_is_not_exact(self):
        found = launches_by_name(FIXTURES / "settings.cu", "p.width=1e12,2.5")
        self.assert_launches(found["stripe"], "p.width=2147483647? | p.width=2? grid=1?")

    def test_a_malformed_setting_is_refused(self):
        for setting in ("n=12k", "n=1,,2", "n=1<<70", "block=16x0", "grid=1x2x3x4", "shared=-1"):
            done = self.warplint("check", "--no-db", "--set", setting, FIXTURES / "settings.cu")
            self.assertEqual((done.returncode, done.stdout), (2, ""), setting)
            self.assertIn("is not a", done.stderr)

    def test_the_launch_follows_the_block(self):
        found = launches_by_name(FIXTURES / "settings.cu", "block=64,512")
        self.assert_launches(found["scale<1>"], "block=64 grid=16384 shared=256 | block=512 grid=2048 shared=2048")
        self.assert_launches(found["scale<3>"], "block=64 grid=79? | block=512 grid=10?")

    def test_a_given_shape_is_exact(self):
        found = launches_by_name(FIXTURES / "unlaunched.cu", "block=32,8", "grid=5x6", "shared=100")
        self.assert_launches(found["plane"], "block=32x8 grid=5x6 shared=100 width=160? height=48?")

    def test_sizes_and_budgets_match_the_same_names(self):
        self.write("ops.cu", "namespace ops { __global__ void saxpy(int n, float *x) { x[threadIdx.x] = n; } }\n")
        self.write(".warplint.yaml", "sizes:\n  saxpy: {n: 77}\nbudgets:\n  saxpy: {registers: 1}\n")
        run = self.check("ops.cu")
        self.assertEqual(run["kernels"][0]["launches"][0]["arguments"]["n"]["value"], 77)
        self.assertIn("over-budget", [finding["rule"] for finding in run["findings"]])

    def test_a_wrapper_named_in_the_config(self):
        self.write(".warplint.yaml", "launch-wrappers: [start]\n")
        (kernel,) = (k for k in self.check(FIXTURES / "settings.cu")["kernels"] if k["name"] == "scale<4>")
        (launch,) = kernel["launches"]
        self.assertEqual((launch["grid"], launch["block"]), ([3, 1, 1], [96, 1, 1]))
        self.assertEqual(launch["dynamic_shared_bytes"]["value"], 12)

    def test_a_function_with_an_error_has_no_exact_variables(self):
        path = self.write(
            "broken.cu",
            "__global__ void k(int n) {}\n"
            "int main() { int threads = 2048; Unknown::Type limit(threads); k<<<1, threads>>>(1); }\n",
        )
        self.assert_launches(launches_by_name(path)["k"], "block=2048? n=1")

    def test_a_long_dispatch_runs_to_its_end(self):
        cases = "".join(f"case {i}: k<{i}><<<1, 64>>>(SUM); break;\n" for i in range(1000))
        self.write(
            "dispatch.cu",
            f"template <int N> __global__ void k(int n) {{}}\n#define SUM {' + '.join('n' * 200)}\n"
            f"void run(int which, int n) {{ switch (which) {{\n{cases}}} }}\n",
        )
        kernels = self.check("dispatch.cu")["kernels"]
        self.assertEqual([kernel["launches"][0]["block"][0] for kernel in kernels], [64] * 1000)

    def test_endless_and_exploding_host_code_ends(self):
        levels = "".join(f"void f{i}(int n) {{ f{i - 1}(n); f{i - 1}(n + 1); }}\n" for i in range(1, 40))
        loops = "".join(f"for (int i{i} = 0; i{i} < n; i{i}++) " for i in range(40))
        path = self.write(
            "endless.cu",
            "__global__ void k(int n) {}\n"
            "void f0(int n) { k<<<1, 64>>>(n); }\n"
            f"{levels}"
            "int again(int n) { return again(n + 1); }\n"
            f"int main(int n, char **) {{ again(0); f39(0); {loops} f0(n++); for (;;) n = n * n + 1; }}\n",
        )
        self.assertEqual({launch["block"] for launch in launches_by_name(path)["k"]}, {"64"})


class TruthTest(unittest.TestCase):
    def test_every_measured_launch_is_found(self):
        with (TESTDATA / "truth" / "h100.tsv").open() as table:
            expected = {
                row["symbol"]: [(row["grid"], row["block"], int(row["dynamic_shared"]), "exact", "exact")]
                for row in csv.DictReader(table, delimiter="\t")
            }
        found = {
            kernel["symbol"]: [
                (
                    ",".join(map(str, launch["grid"])),
                    ",".join(map(str, launch["block"])),
                    launch["dynamic_shared_bytes"]["value"],
                    launch["grid_basis"],
                    launch["block_basis"],
                )
                for launch in kernel["launches"]
            ]
            for kernel in check(TESTDATA / "truth" / "kernels")["kernels"]
        }
        self.assertEqual(found, expected)
