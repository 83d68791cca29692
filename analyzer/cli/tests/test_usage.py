"""Wrong usage, exit statuses, help and completions."""

import re
import subprocess

from harness import ROOT, TESTDATA, ScratchTest, run

COMMANDS = ["check", "show", "occupancy", "score", "diff", "history", "query", "report", "db"]
COMMANDS += ["rules", "explain", "gpus", "init", "doctor"]


class UsageTest(ScratchTest):
    def test_wrong_usage_names_the_cause(self):
        cases = {
            ("chek",): "did you mean 'check'",
            ("check", "--no-cahce"): "did you mean --no-cache",
            ("check", "--gpu"): "--gpu needs a value",
            ("check", "--gpu", "h100-sxn"): "did you mean h100-sxm",
            ("check", "--format", "xml"): "takes one of text, json",
            ("check", "--format", "json", "--format", "sarif"): "its own -o",
            ("check", "-j", "0"): "from 1 to",
            ("check", "-Iinclude"): "compiler flags go after --",
            ("check", "--set", "n"): "NAME=",
            ("check", "--set", "block=wide"): "block",
            ("check", "--shard", "3/2"): "I from 1 to N",
            ("check", "--select", "bank-conflicts"): "bank-conflict",
            ("check", "--staged"): "needs a git repository",
            ("check", "--ptxas-log", "none.log"): "none.log",
            ("show",): "needs a kernel's name",
        }
        for arguments, cause in cases.items():
            with self.subTest(arguments):
                done = self.warplint(*arguments)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(cause, done.stderr)

    def test_a_gpu_of_the_config_is_suggested_too(self):
        self.write(".warplint.yaml", "custom-gpus:\n  workstation: {base: t4}\n")
        for command in (("check", "--gpu"), ("score", "--gpu"), ("gpus",)):
            self.assertRegex(self.warplint(*command, "workstatoin").stderr, "did you mean '?workstation")

    def test_fail_on_sets_the_status(self):
        def status(*options):
            return run("check", "--no-db", "--no-measure", TESTDATA / "examples", *options).returncode

        self.assertEqual([status(), status("--fail-on", "warning"), status("--fail-on", "never")], [0, 1, 0])
        self.assertEqual([status("--set", "block=2048", *more) for more in ([], ["--fail-on", "never"])], [1, 0])

    def test_a_setting_that_nothing_takes_is_pointed_out(self):
        done = run("check", "--no-db", "--no-measure", TESTDATA / "examples", "--set", "cuont=5")
        self.assertIn("no kernel has an argument 'cuont'", done.stderr)

    def test_every_command_has_help_and_a_place_in_the_manual(self):
        man_page = run("help", "--man").stdout
        for command in COMMANDS:
            self.assertIn(f"Usage: warplint {command}", run(command, "--help").stdout)
            self.assertRegex(man_page, rf"\.SS warplint {command} .*\n[A-Z]")

    def test_the_usage_page_has_every_option_of_check(self):
        page = (ROOT / "docs/usage.md").read_text()
        for option in re.findall(r"^  (?:-\w, )?(--[\w-]+)", run("help", "check").stdout, re.MULTILINE):
            self.assertIn(option, page)

    def test_bash_completes(self):
        script = run("help", "--completions", "bash").stdout

        def offered(*words):
            call = 'COMP_WORDS=("$@"); _warplint warplint "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"'
            command = ["bash", "-c", script + call, "bash", "warplint", *words]
            return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

        self.assertEqual(offered("ch"), ["check"])
        self.assertEqual(offered("check", "--no-m"), ["--no-measure"])
        self.assertEqual(offered("check", "--format", "git"), ["github", "gitlab"])
        self.assertIn("h100-sxm", offered("check", "--gpu", "h1"))
