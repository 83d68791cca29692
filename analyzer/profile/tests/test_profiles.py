"""--profile, on files that the profilers really wrote."""

import csv
import gzip
import json
import re
import shutil
import sqlite3
from contextlib import closing

from harness import TESTDATA, ScratchTest, kernels_by_name

DATA = TESTDATA / "profiles"
EXPECTED = list(csv.DictReader((DATA / "expected.tsv").read_text().splitlines(), delimiter="\t"))
TRACE = gzip.decompress((DATA / "torch-trace.json.gz").read_bytes()).decode()
RAW = (DATA / "ncu-raw.csv").read_text()


def shape(text):
    return [int(side) for side in text.split(",")]


class ProfileTest(ScratchTest):
    def setUp(self):
        super().setUp()
        shutil.copy(DATA / "kernels.cu", self.folder)

    def write_export(self, more=""):
        """The trace's kernels, as Nsight Systems would export them."""
        path = self.folder / "run.sqlite"
        with closing(sqlite3.connect(path)) as db, db:
            db.executescript(f"""
                CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
                CREATE TABLE TARGET_INFO_GPU (name, computeMajor, computeMinor);
                INSERT INTO TARGET_INFO_GPU VALUES ('A card of its own', 8, 0);
                CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, demangledName, gridX, gridY, gridZ,
                                                         blockX, blockY, blockZ, dynamicSharedMemory);
                {more}""")
            events = [event for event in json.loads(TRACE)["traceEvents"] if event.get("cat") == "kernel"]
            for i, event in enumerate(events):
                given = event["args"]
                dynamic = given["shared memory"] if "moving_mean" in event["name"] else 0
                row = [7, 7 + round(1000 * event["dur"]), i, *given["grid"], *given["block"], dynamic]
                db.execute("INSERT INTO StringIds VALUES (?, ?)", (i, event["name"]))
                db.execute("INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        return path


class Reading(ProfileTest):
    def test_every_profiler_gives_the_counts_and_times(self):
        profiles = {DATA / "ncu-raw.csv": 20, DATA / "ncu-details.csv": 7, DATA / "torch-trace.json.gz": 50}
        for path, decays in (profiles | {self.write_export(): 50}).items():
            with self.subTest(path.name):
                report = self.check("--profile", path, "--gpu", "h100-sxm")
                kernels = kernels_by_name(report)
                self.assertEqual(list(kernels)[:3], ["mirror_rows", "decay_step", "moving_mean"])
                self.assertEqual(
                    [kernel["profile"]["launches"] for kernel in kernels.values()], [1, decays, 1, 1, 1, 1]
                )
                self.assertAlmostEqual(kernels["mirror_rows"]["profile"]["duration_ns"] / 1225280, 1, delta=0.03)
                self.assertEqual(report["findings"][0]["kernel"], "mirror_rows")
                self.assertGreater(report["findings"][0]["profile_share"], 0.2)
                for row in EXPECTED:
                    self.assert_true_launch(kernels[row["kernel"]], row)

    def assert_true_launch(self, kernel, row):
        (launch,) = kernel["launches"]
        self.assertEqual((launch["grid"], launch["block"]), (shape(row["grid"]), shape(row["block"])))
        self.assertEqual(launch["dynamic_shared_bytes"]["value"], int(row["dynamic_shared"]))
        self.assertEqual(launch["profile"], kernel["profile"])
        if kernel["family"] == "row_sums":  # the grid does not tell the length of a row
            self.assertEqual(launch["global_load_sectors"]["basis"], "assumed")
            return
        for name in ("global_load_sectors", "global_store_sectors"):
            self.assertAlmostEqual(launch[name]["value"] / int(row[name]), 1, delta=0.05, msg=(row["kernel"], name))

    def test_files_as_people_save_them_give_the_same(self):
        def times(contents):
            report = self.check("--profile", self.write("profile", contents))
            return [(kernel["name"], kernel["profile"]) for kernel in report["kernels"]]

        german = re.sub(r"(?<=\d)[.,](?=\d)", lambda mark: ",."[mark[0] == ","], RAW.replace('","', '";"'))
        chatty = '{"loss": 1}\n' + RAW + "done, in 3 steps\n"
        expected = times(RAW)
        for saved in (RAW.replace("\n", "\r\n").encode("utf-16"), RAW.encode("utf-8-sig"), german, chatty):
            self.assertEqual(times(saved), expected)

    def test_what_is_no_profile_is_refused_with_its_cause(self):
        causes = {
            "": "empty",
            "a,b\n1,2\n": "not a profile",
            '{"version": 1}': "JSON, but not a profile",
            TRACE[:30000]: "JSON is",
            TRACE.replace('"cat": "kernel"', '"cat": "cpu_op"'): "ProfilerActivity.CUDA",
            gzip.compress(TRACE.encode())[:2000]: "cut off or damaged",
            RAW[:-30]: "the row is cut off",
            RAW.replace("gpu__time_duration", "other"): "no durations",
            "==PROF== Connected to process 1\n": "no table of kernels",
            b"NVR\0\1": "ncu --import",
            b"NVIDIA Tegra Profiler Report 2026": "nsys export",
            (TESTDATA / "history/schema-1.db").read_bytes(): "not an export of Nsight Systems",
        }
        for contents, cause in causes.items():
            with self.subTest(cause):
                done = self.warplint("check", "--profile", self.write("given", contents))
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertRegex(done.stderr, f"given: .*{cause}")

    def test_an_export_names_its_gpu_and_its_gaps(self):
        path = self.write_export("CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT 1 AS start;")
        done = self.warplint("check", "--no-db", "--no-measure", "--profile", path, "--format", "json")
        self.assertIn("--cuda-graph-trace=node", done.stderr)
        self.assertEqual({kernel["arch"] for kernel in json.loads(done.stdout)["kernels"]}, {"sm_80"})


class Names(ScratchTest):
    def test_every_spelling_finds_its_kernel(self):
        in_order = [
            *("fill<float, 128u, true>", "fill<float, 128u, false>", "fill<unsigned char", "fill<long long"),
            *("apply<.*(Add|0)", "apply<.*(Scale|1), -1", "tiled<.*8, 16", "tiled<.*16, 8", "forward::step"),
            *("backward::step", "_Z5clearPf", "_Z5clearPN3ops4Pair", "hidden", "plain", "each<.*EUlvE_", "coded<"),
            *("staged", "each<.*EUlvE0_"),
        ]
        for name in ("raw.csv", "summary.csv", "mangled.csv", "trace.json.gz"):
            with self.subTest(name):
                kernels = self.check(DATA / "names.cu", "--profile", DATA / f"names-{name}")["kernels"]
                self.assertEqual([kernel["profile"]["launches"] for kernel in kernels], len(in_order) * [1])
                by_grid = {kernel["launches"][0]["grid"][0]: kernel for kernel in kernels}
                for grid, pattern in enumerate(in_order, 100):
                    self.assertRegex(f"{by_grid[grid]['name']} {by_grid[grid]['symbol']}", pattern)
                self.assertEqual(by_grid[116]["launches"][0]["dynamic_shared_bytes"]["value"], 33000)

    def test_a_header_s_kernel_keeps_all_its_shapes_and_their_sites(self):
        self.write("k.cuh", "template <int N> __global__ void k(float *p) { p[threadIdx.x] = N; }\n")
        for name, block in (("a", 64), ("b", 128)):
            self.write(f"{name}.cu", f'#include "k.cuh"\nvoid {name}(float *p, int n) {{ k<1><<<n, {block}>>>(p); }}\n')
        shapes = [{"grid": [i, 1, 1], "block": [64 << (i % 2), 1, 1]} for i in range(1, 41)]
        events = [{"cat": "kernel", "name": "void k<1>(float*)", "dur": 2, "args": each} for each in shapes]
        (kernel,) = self.check("--profile", self.write("trace.json", json.dumps({"traceEvents": events})))["kernels"]
        self.assertEqual(kernel["profile"], {"launches": 40, "duration_ns": 2000, "total_ns": 80000, "share": 1})
        sites = {(launch["site"]["file"], launch["block"][0]) for launch in kernel["launches"]}
        self.assertEqual(sites, {("a.cu", 64), ("b.cu", 128)})

    def test_a_name_that_fits_several_kernels_goes_to_none(self):
        report = self.check(DATA / "names.cu", "--profile", DATA / "names-function.csv")
        matched = {kernel["family"] for kernel in report["kernels"] if "profile" in kernel}
        self.assertEqual(matched, {"hidden", "plain", "coded", "staged"})
        unmatched = {each["name"]: each["launches"] for each in report["profile"]["unmatched"] if each["ambiguous"]}
        self.assertEqual(unmatched, {"fill": 4, "apply": 2, "tiled": 2, "step": 2, "clear": 2, "each": 2})


class Workload(ProfileTest):
    def setUp(self):
        super().setUp()
        self.write("runs/trace.json", TRACE)
        self.write(".warplint.yaml", "profile: runs/trace.json\n")

    def test_reports_rank_by_measured_time_and_are_stored(self):
        done = self.warplint("check", "--no-measure", "--format", "text", "-o", "-", "-o", "run.md")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(
            done.stdout, r"measured +predicted .*\n +mirror_rows +90% +1 +1.25 ms .*\n +decay_step +5.7% +50 "
        )
        self.assertIn("2 kernels of the profile, with 0.8% of its time, match no source", done.stdout)
        self.assertIn("|`mirror_rows`|90%|1|1.25 ms|", (self.folder / "run.md").read_text())
        self.assertEqual(self.warplint("report").stdout, done.stdout)
        query = "SELECT profile_launches AS n, round(profile_duration_ns) AS ns FROM launches WHERE name = 'decay_step'"
        self.assertEqual(json.loads(self.warplint("query", "--format", "json", query).stdout), [{"n": 50, "ns": 1587}])
        self.assertRegex(self.warplint("show", "decay_step").stdout, "measured +1.59 us for each of 50 launches")

    def test_shards_join_into_the_same_profile(self):
        self.write("other.cu", "namespace at::native { __global__ void vectorized_elementwise() {} }\n")
        for shard in (1, 2):
            self.warplint("check", "--no-measure", "--shard", f"{shard}/2", "--db", f"{shard}.db")
        self.warplint("db", "merge", "1.db", "2.db")
        self.assertEqual(
            json.loads(self.warplint("report", "--format", "json").stdout)["profile"], self.check()["profile"]
        )

    def test_a_profile_of_another_program_leaves_the_report_whole(self):
        done = self.warplint("check", "--no-db", "--no-measure", "--profile", DATA / "names-raw.csv")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stdout, r"with 100% of its time, match no source(.|\n)*\n  mirror_rows ")

    def test_an_old_profile_hides_no_new_fault(self):
        source = (self.folder / "kernels.cu").read_text()
        self.write("kernels.cu", source.replace("block(64, 4)", "block(64, 32)"))
        self.assertEqual(
            [each["rule"] for each in self.check()["findings"] if each["severity"] == "error"], ["invalid-launch"]
        )

    def test_a_guess_that_the_measured_time_refutes_is_cut_down(self):
        self.write(
            "kernels.cu",
            "__global__ void blur(const float *x, float *y, int radius) {\n"
            "  int i = blockIdx.x * 256 + threadIdx.x;\n"
            "  for (int k = 0; k < radius; k++) y[i] += x[i + k];\n}\n"
            "void run(float *x, float *y, int n, int radius) { blur<<<n / 256, 256>>>(x, y, radius); }\n",
        )

        def predicted_ns(microseconds):
            shape = {"grid": [16384, 1, 1], "block": [256, 1, 1]}
            event = {"ph": "X", "cat": "kernel", "name": "blur(float const*, float*, int)", "dur": microseconds}
            self.write("runs/trace.json", json.dumps({"traceEvents": [event | {"args": shape}]}))
            (launch,) = kernels_by_name(self.check())["blur"]["launches"]
            self.assertEqual(launch["grid"], shape["grid"])
            return launch["duration_ns"]["value"]

        self.assertGreater(predicted_ns(100_000), 1e6)
        self.assertLess(predicted_ns(50), 250e3)

    def test_a_loss_that_the_profile_dwarfs_is_a_note(self):
        def severities():
            return [each["severity"] for each in self.check()["findings"] if each["rule"] == "uncoalesced-access"]

        self.assertIn("warning", severities())
        trace = json.loads(TRACE)
        for event in trace["traceEvents"]:
            if event.get("cat") == "kernel" and "decay_step" in event["name"]:
                event["dur"] *= 100000
        self.write("runs/trace.json", json.dumps(trace))
        self.assertEqual(set(severities()), {"note"})

    def test_a_commit_is_judged_on_a_profile_that_git_does_not_track(self):
        self.write(".gitignore", "runs\n")
        self.commit("The library")
        source = (self.folder / "kernels.cu").read_text()
        self.write("kernels.cu", source.replace("cols - 1 - c]", "cols - 1 - c] = 0, out[c]"))
        done = self.warplint("diff", "HEAD", "--no-measure")
        self.assertNotEqual(done.returncode, 2, done.stderr)
        self.assertNotIn("different options", done.stdout)
        query = "SELECT grid FROM launches WHERE name = 'mirror_rows'"
        grids = json.loads(self.warplint("query", "--format", "json", query).stdout)
        self.assertEqual(grids, 2 * [{"grid": "[141,1754,1]"}])
