"""The hook, `diff` and `check` never pass what they did not look at, and write only in the project."""

import json
import os
import shutil
import sqlite3
import unittest
from contextlib import closing

from harness import ScratchTest, run
from projects import BAD, GOOD, QUICK, Link, commit, environment, git, kernel, outcomes, put, size, stage, ways

USER = '#include "c.h"\n' + kernel("k")


class GateTest(ScratchTest):
    def setUp(self):
        super().setUp()
        self.outside, self.folder = self.folder, self.folder / "project"

    def expect(self, status, *arguments, env=None):
        done = run(*arguments, *QUICK, cwd=self.folder, env=env)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def hook(self, status):
        return self.expect(status, "check", "--staged", "--no-db")

    def add(self, files):
        put(self.folder, files)
        stage(self.folder)


class Hook(GateTest):
    def test_a_change_is_followed_along_every_way_and_no_other(self):
        names = [name for name in ways("", 0) if name != "response_file"]  # that one affects every file

        def project(block):
            return {path: text for name in names for path, text in ways(name, block)[name].items()}

        bystanders = {
            "old.cu": kernel("old", BAD),
            "unsure.cu": '#define H "u.h"\n#include H\n' + kernel("u", BAD),
            "u.h": "",
        }
        commit(self.folder, environment(names) | {".warplint.yaml": "staged-budget-seconds: 1000"})
        self.add(project(GOOD) | bystanders)
        commit(self.folder)
        self.add(project(BAD))
        seen = outcomes(self.check("--staged", "--no-toolkit"))
        self.assertEqual(
            sorted(error for _, _, errors in seen.values() for error in errors),
            sorted((name, "invalid-launch") for name in names),
        )

    def test_a_file_of_flags_is_a_change_too(self):
        commit(self.folder, ways("a", GOOD)["response_file"])
        self.add(ways("a", BAD)["response_file"])
        self.assertIn("[invalid-launch]", self.hook(1))
        put(self.folder, {"a/nvcc.args": None})
        self.assertIn("[invalid-launch]", self.hook(1))

    def test_a_makefile_and_what_it_includes_are_changes_too(self):
        makefile = "include ../config/make.inc\n%.o: %.cu\n\tnvcc -DBLOCK=$(BLOCK) -c $<\n"
        commit(self.folder, {"a/a.cu": kernel("a"), "a/Makefile": makefile, "config/make.inc": f"BLOCK = {GOOD}"})
        self.add({"config/make.inc": f"BLOCK = {BAD}"})
        self.assertIn("[invalid-launch]", self.hook(1))
        put(self.folder, {"config/make.inc": f"BLOCK = {GOOD}"})
        self.assertIn("[invalid-launch]", self.hook(1))
        self.add({"a/Makefile": makefile.replace("$(BLOCK)", str(BAD))})
        self.assertIn("[invalid-launch]", self.hook(1))

    def test_what_is_not_staged_hides_nothing(self):
        commit(self.folder, {"a.cu": USER, "c.h": size(GOOD), "good.h": size(GOOD), ".warplint.yaml": "{}"})
        self.add({"c.h": size(BAD)})
        for edit in (
            {"a.cu": kernel("k", GOOD)},
            {"a.cu": None},
            {"c.h": Link("good.h")},
            {".warplint.yaml": "exclude: [a.cu]"},
        ):
            with self.subTest(edit):
                put(self.folder, edit)
                self.assertIn("[invalid-launch]", self.hook(1))
                git(self.folder, "restore", ".")
        self.expect(0, "check", "--no-db", "--update-baseline")
        self.assertIn(".warplint-baseline.yaml is not in the commit", self.hook(1))
        git(self.folder, "update-index", "--assume-unchanged", "c.h")
        put(self.folder, {".warplint-baseline.yaml": None, "c.h": size(GOOD)})
        self.assertIn("[invalid-launch]", self.hook(1))

    def test_a_header_that_was_never_added_is_named(self):
        commit(self.folder)
        self.add({"a.cu": '#include "c.h"\n' + kernel("k", GOOD)})
        put(self.folder, {"c.h": ""})
        self.assertIn("it includes c.h, which is not in the commit", self.hook(2))
        put(self.folder, {".git/info/exclude": "c.h"})
        self.hook(0)

    def test_a_header_that_nothing_includes_any_more_is_judged_alone(self):
        commit(self.folder, {"a.cu": size(GOOD) + '#include "k.cuh"\n', "k.cuh": kernel("k", BAD)})
        self.add({"a.cu": None})
        self.assertIn("k.cuh:2", self.hook(1))

    def test_a_deleted_header_is_missed_behind_links_and_flags(self):
        for name in ("file_link", "folder_link", "forced"):
            commit(self.folder, ways(name, GOOD)[name])
        self.add({"file_link/real": None, "folder_link/real/c.h": None, "forced/c.h": None})
        self.assertEqual(
            sorted(file["path"] for file in self.check("--staged", "--no-toolkit")["files"] if file["reason"]),
            ["file_link/file_link.cu", "folder_link/folder_link.cu", "forced/forced.cu"],
        )

    def test_blobs_go_through_the_filters(self):
        commit(self.folder, {".gitattributes": "*.cu filter=rot"})
        for way in ("clean", "smudge"):
            git(self.folder, "config", f"filter.rot.{way}", "tr a-z n-za-m")
        self.add({"a.cu": kernel("k", BAD)})
        put(self.folder, {"a.cu": kernel("k", GOOD)})
        self.assertIn("[invalid-launch]", self.hook(1))

    def test_a_work_tree_may_be_named_by_the_environment(self):
        commit(self.folder)
        self.add({"a.cu": kernel("k", BAD)})
        (self.folder / ".git").rename(self.outside / "elsewhere")
        self.expect(1, "check", "--staged", "--no-db", env={"GIT_DIR": "../elsewhere"})


class Diff(GateTest):
    def test_three_dots_start_at_the_merge_base(self):
        commit(self.folder, {"a.cu": kernel("k", BAD)})
        git(self.folder, "branch", "topic")
        commit(self.folder, {"a.cu": kernel("k", GOOD)})
        git(self.folder, "switch", "--quiet", "topic")
        commit(self.folder, {"README": ""})
        self.assertIn("main has moved on by 1 commit", self.expect(1, "diff", "main"))
        self.assertNotIn("moved on", self.expect(0, "diff", "main...HEAD"))
        put(self.folder, {"b.cu": kernel("added", BAD)})
        self.expect(0, "diff", "main...HEAD")
        self.assertIn("1 new error", self.expect(1, "diff", "main..."))

    def test_a_base_that_was_not_analysed_gives_no_verdict(self):
        commit(self.folder, {"a.cu": '#include "lost.h"\n__global__ void k(float *p) { *p = LOST; }\n'})
        commit(self.folder, {"a.cu": kernel("k", GOOD)})
        output = self.expect(2, "diff", "HEAD~", "HEAD")
        self.assertNotIn("no regression", output)
        self.assertIn("a.cu could not be analysed: missing header lost.h", output)

    def test_an_old_commit_gets_generated_headers_and_its_own(self):
        link = self.outside / "link"
        link.symlink_to(self.folder)
        entry = {"directory": str(link), "file": f"{link}/a.cu", "command": f"nvcc -I{link}/inc -c a.cu"}
        source = '#include <c.h>\n#include "made/m.h"\n#include "fetched.h"\n' + kernel("k", "BLOCK * M * F")
        commit(self.folder, {"a.cu": source, "inc/c.h": size(GOOD), ".gitignore": "made"})
        commit(self.folder, {"inc/c.h": size(BAD)})
        put(
            self.folder,
            {"compile_commands.json": json.dumps([entry]), "made/m.h": "#define M 1", "fetched.h": "#define F 1"},
        )
        self.assertIn("git does not track fetched.h", self.expect(1, "diff", "HEAD~", "HEAD"))

    def test_a_stored_run_that_rested_on_an_untracked_file_is_not_taken_for_its_commit(self):
        commit(self.folder, {"a.cu": kernel("k", GOOD)})
        commit(self.folder, {"a.cu": kernel("k", BAD)})
        put(self.folder, {".warplint.yaml": "ignore: [invalid-launch]"})
        self.expect(0, "check")
        put(self.folder, {".warplint.yaml": None})
        self.assertIn("1 new error", self.expect(1, "diff", "HEAD~", "HEAD"))

    def test_a_submodule_is_read_at_its_recorded_commit(self):
        commit(self.outside / "library", {"c.h": size(GOOD)})
        commit(self.folder, {"a.cu": USER.replace("c.h", "library/c.h")})
        git(self.folder, "submodule", "--quiet", "add", "../library")
        commit(self.folder)
        commit(self.folder / "library", {"c.h": size(BAD)})
        stage(self.folder)
        put(self.folder, {"library/c.h": size(GOOD)})
        self.assertIn("[invalid-launch]", self.hook(1))
        git(self.folder, "commit", "--quiet", "--message", "bump")
        self.expect(1, "diff", "HEAD~", "HEAD")

        put(self.folder, {"library": None})
        commit(self.folder / "library", {"c.h": size(GOOD), "other": ""})
        self.assertIn("the submodule lacks its commit", self.expect(2, "diff", "HEAD~", "--no-cache"))

    def test_each_regression_is_blamed_on_its_own_commit(self):
        def step(subject, body):
            top = "__global__ void k(const float *x, float *y, int j) { int i = blockIdx.x * 256 + threadIdx.x;"
            self.write("k.cu", f"{top} {body} }}\nvoid run(float *x, float *y) {{ k<<<65536, 256>>>(x, y, 8); }}\n")
            self.commit(subject)

        local = "float t[16]; for (int q = 0; q < j; ++q) t[q] = x[i * 16] + q; y[i] = t[j - 1];"
        for subject, body in (("base", "y[i] = x[i];"), ("tried", local), ("undone", "y[i] = x[i];")):
            step(subject, body)
        step("stride", "y[i] = x[i * 16];")
        step("array", local)
        self.expect(0, "history", "--backfill", "HEAD")
        cause = json.loads(self.expect(1, "diff", "HEAD~4", "HEAD", "--format", "json"))["changes"][0]["caused_by"]
        self.assertRegex(cause, r"^\w+ \(array\): uses more local memory; \w+ \(stride\).*slower$")

    def test_a_shallow_clone_is_named(self):
        commit(self.folder)
        commit(self.folder)
        git(self.outside, "clone", "--quiet", "--depth=1", self.folder.as_uri(), "shallow")
        self.folder = self.outside / "shallow"
        for names in ("HEAD~", "HEAD~...HEAD"):
            self.assertIn("this clone is shallow", self.expect(2, "diff", names))

    def test_a_commits_parent_is_learnt_once_its_clone_is_deepened(self):
        commit(self.folder)
        commit(self.folder, {"a.cu": kernel("k", GOOD)})
        git(self.outside, "clone", "--quiet", "--depth=1", self.folder.as_uri(), "shallow")
        self.folder = self.outside / "shallow"
        parents = []
        for name in ("shallow.db", "deep.db"):
            self.expect(0, "check", "--db", self.outside / name)
            with closing(sqlite3.connect(self.outside / name)) as database:
                parents += database.execute("SELECT parent_hash FROM runs").fetchone()
            git(self.folder, "fetch", "--quiet", "--deepen=1")
        self.assertEqual([parent is not None for parent in parents], [False, True])

    def test_a_repository_of_another_owner_is_named(self):
        commit(self.folder, {"a.cu": kernel("k", GOOD)})
        other = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for status, *command in ((2, "check", "--staged"), (2, "diff", "HEAD"), (0, "check")):
            self.assertRegex(self.expect(status, *command, env=other), "dubious ownership.*safe.directory")


class Check(GateTest):
    def test_only_what_git_ignores_is_passed_over(self):
        commit(self.folder, {".gitignore": "gen*"})
        put(self.folder, {"generic.cu": "", "generated.cu": "", "mine.cu": "", "../ignores": "mine.cu"})
        git(self.folder, "add", "--force", "generic.cu")
        git(self.folder, "config", "core.excludesFile", self.outside / "ignores")
        self.assertEqual([file["path"] for file in self.check("--no-toolkit")["files"]], ["generic.cu"])

    def test_kernels_that_were_never_seen_are_lost(self):
        put(
            self.folder,
            {
                "off.cu": '#include "config.h"\n#if HAVE_CUDA\n#include "off.cuh"\n' + kernel("a", 32) + "#endif\n"
                f"#ifdef FAST\n{kernel('both', 32)}#else\n{kernel('both', 64)}#endif\n"
                f"#if 0\n{kernel('dead', 32)}#endif\n",
                "off.cuh": kernel("b", 32),
                "macro.cu": '#include "defs.h"\n' + kernel("c", 32).replace("__global__ void", "KERNEL"),
                "asserted.cu": 'static_assert(sizeof(int) == 3, "odd");\n' + kernel("d", 32),
            },
        )
        report = self.check("--no-toolkit")
        lost = {file["path"]: [each["name"] for each in file["skipped"]] for file in report["files"]}
        self.assertEqual(lost, {"asserted.cu": ["d"], "macro.cu": ["c"], "off.cu": ["a", "b"]})
        self.assertEqual([each["name"] for each in report["kernels"]], ["both"])
        self.expect(2, "check", "--no-db", "off.cu")

    def test_the_config_may_end_in_yml(self):
        put(self.folder, {"a.cu": kernel("k", BAD), "warplint.yaml": "exclude: [a.cu]"})
        self.assertIn("warplint.yaml is not read", self.expect(1, "check", "--no-db"))
        put(self.folder, {".warplint.yml": "exclude: [a.cu]"})
        self.expect(0, "check", "--no-db")
        put(self.folder, {".warplint.yaml": ""})
        self.assertIn("keep one", self.expect(2, "check", "--no-db"))

    def test_a_header_that_a_macro_asks_about_may_appear(self):
        asks = '#define NAME "t.h"\n#define HAS(x) __has_include(x)\n'
        asks += "#if {}\n#define BLOCK 64\n#else\n#define BLOCK 32\n#endif\n"
        put(
            self.folder,
            {"a.cu": asks.format("__has_include(NAME)") + kernel("a"), "b.cu": asks.format("HAS(<u.h>)") + kernel("b")},
        )
        for block in (32, 64):
            kernels = self.check("--no-toolkit", "--", "-I.")["kernels"]
            self.assertEqual([each["launches"][0]["block"][0] for each in kernels], [block, block])
            put(self.folder, {"t.h": "", "u.h": ""})


class Writes(GateTest):
    def test_links_and_the_config_lead_no_write_out_of_the_repository(self):
        padded = (
            "__global__ void t(float *p) { __shared__ float s[32][32]; s[threadIdx.x][threadIdx.y] = p[threadIdx.x];\n"
        )
        padded += "__syncthreads(); p[threadIdx.x] = s[threadIdx.y][threadIdx.x]; }\n"
        padded += "void run(float *p) { t<<<4096, dim3(32, 32)>>>(p); }\n"
        away = self.outside / "away"
        put(away, {"t.cu": padded})
        commit(self.folder, {"t.cu": Link("../away/t.cu"), "out": Link("../away"), ".warplint": Link("../away")})
        self.assertIn("is outside the project, and is not fixed", self.expect(0, "check", "--no-db", "--fix"))
        self.assertIn("out is a link that leads out", self.expect(2, "check", "--no-db", "-o", "out/report.json"))
        self.assertIn(".warplint is a link that leads out", run("diff", "HEAD", cwd=self.folder).stderr)
        commit(self.folder, {".warplint": None, ".warplint/history.db": Link("../../away/new.db")})
        self.assertIn("history.db is a link that leads out", run("diff", "HEAD", cwd=self.folder).stderr)
        for baseline in ("../away/base.yaml", "out/base.yaml", ".git/base.yaml"):
            put(self.folder, {".warplint.yaml": f"baseline: {baseline}"})
            self.expect(2, "check", "--no-db", "--update-baseline")
        self.assertEqual({path.name: path.read_text() for path in away.iterdir()}, {"t.cu": padded})

        # The user's own link, and a file that the user names, are the user's business.
        put(self.folder, {".warplint.yaml": None, "mine": Link("../away")})
        self.expect(0, "check", "--no-db", "--fix", "../away/t.cu", "-o", "mine/report.json")
        self.assertNotEqual((away / "t.cu").read_text(), padded)
        self.assertTrue((away / "report.json").exists())

    @unittest.skipUnless(shutil.which("nvcc") and "WARPLINT_CACHE_DIR" in os.environ, "it needs a toolkit")
    def test_nothing_in_the_cache_leads_outside_it(self):
        put(self.folder, {"a.cu": "#include <cub/version.cuh>\n" + kernel("k", "CUB_MAJOR_VERSION * 32")})
        self.assertEqual(self.check()["files"][0]["status"], "analysed")
        for folder, folders, files in os.walk(os.environ["WARPLINT_CACHE_DIR"]):
            self.assertEqual([name for name in folders + files if os.path.islink(os.path.join(folder, name))], [])
