"""Support for tests that drive the program. `python3 -m harness FILE` runs one file of them."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TESTDATA = ROOT / "testdata"
WARPLINT = Path(os.environ.get("WARPLINT", ROOT / "build" / "warplint"))
SANITIZED = os.environ.get("WARPLINT_SANITIZE") == "1"
SKIPPED = 77  # ctest shows this exit status as a skip

Json = dict[str, Any]
Result = subprocess.CompletedProcess[str]

needs_nvcc = unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on PATH")


def run(*arguments: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> Result:
    """Run warplint. A crash or a sanitizer's report fails the test, whatever it goes on to assert."""
    done = subprocess.run(
        [WARPLINT, *arguments],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode not in (0, 1, 2) or "Sanitizer" in done.stderr or "runtime error:" in done.stderr:
        raise AssertionError(f"warplint {arguments} ended with {done.returncode}:\n{done.stderr}")
    return done


def check(*arguments: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> Json:
    """The JSON of `warplint check`, which stores nothing and runs nvcc only if asked to."""
    measure = [] if "--measure" in arguments else ["--no-measure"]
    done = run("check", "--no-db", "--format", "json", *measure, *arguments, cwd=cwd, env=env)
    if not done.stdout:
        raise AssertionError(f"warplint check {arguments} printed nothing:\n{done.stderr}")
    report: Json = json.loads(done.stdout)
    return report


def kernels_by_name(report: Json) -> dict[str, Json]:
    return {kernel["name"]: kernel for kernel in report["kernels"]}


class ScratchTest(unittest.TestCase):
    """A test with an empty folder of its own, `self.folder`."""

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="warplint-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.folder, ignore_errors=True)

    def write(self, name: str, contents: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def warplint(self, *arguments: str | Path, env: dict[str, str] | None = None) -> Result:
        return run(*arguments, cwd=self.folder, env=env)

    def check(self, *arguments: str | Path, env: dict[str, str] | None = None) -> Json:
        return check(*arguments, cwd=self.folder, env=env)

    def git(self, *arguments: str | Path) -> str:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.folder, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def commit(self, message: str) -> str:
        """Commit everything, in a repository that is made if need be, and return the hash."""
        if not (self.folder / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")


def main() -> int:
    sys.path.insert(0, str(Path(sys.argv[1]).parent))
    suite = unittest.TestSuite()
    for member in runpy.run_path(sys.argv[1]).values():
        if isinstance(member, type) and issubclass(member, unittest.TestCase):
            suite.addTests(unittest.defaultTestLoader.loadTestsFromTestCase(member))
    result = unittest.TextTestRunner(verbosity=2).run(suite)
    if not result.wasSuccessful() or suite.countTestCases() == 0:
        return 1
    return SKIPPED if result.skipped else 0


if __name__ == "__main__":
    sys.exit(main())
