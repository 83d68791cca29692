"""The cache is never stale, and its troubles are never the user's."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

from harness import WARPLINT, ScratchTest

KERNEL = """#include "sizes.h"
#if __has_include("extra.h")
#include "extra.h"
#else
#define EXTRA 0
#endif
#ifndef FLAG
#define FLAG 0
#endif
__global__ void fill(char *out, int n) {
    __shared__ char cells[SIZE + EXTRA + FLAG + %d];
    cells[threadIdx.x] = n;
    __syncthreads();
    if (threadIdx.x < n) out[threadIdx.x] = cells[n];
}
"""


class CacheTest(ScratchTest):
    def setUp(self):
        super().setUp()
        self.write("a.cu", KERNEL % 0)
        self.write("second/sizes.h", "#define SIZE 1000\n")
        (self.folder / "first").mkdir()
        self.cache = {"WARPLINT_CACHE_DIR": str(self.folder / ".cache")}

    def entries(self):
        return sorted(path for path in (self.folder / ".cache").glob("*/results/*/*"))

    def shared_bytes(self, *options, env=None):
        return self.check("a.cu", *options, "--", "-Isecond", env=env)["kernels"][0]["static_shared_bytes"]["value"]

    def test_random_edits_never_meet_a_stale_result(self):
        """The size of the array says which state was analysed, so every step has a known answer."""
        chance = random.Random(7)
        state = {"source": 0, "first": 0, "second": 1000, "extra": 0, "flag": 0, "config": 256}
        folders = ["-Ifirst", "-Isecond"]
        for step in range(28):
            edit = chance.choice([*state, "order"])
            if edit == "order":
                folders.reverse()
            elif edit == "source":
                state[edit] = 1 - state[edit]
                self.write("a.cu", KERNEL % state[edit])
            elif edit == "config":
                state[edit] = chance.choice([64, 128, 256])
                self.write(".warplint.yaml", f"sizes:\n  block: {state[edit]}\n")
            elif edit == "flag":
                state[edit] = chance.choice([0, 2, 4])
            else:
                self.edit_header(edit, state, chance)
            arguments = ["a.cu", "--", *folders, f"-DFLAG={state['flag']}"]
            report = self.check(*arguments)
            size = state["first"] if state["first"] and folders[0] == "-Ifirst" else state["second"]
            kernel = report["kernels"][0]
            expected = size + state["extra"] + state["flag"] + state["source"]
            self.assertEqual(kernel["static_shared_bytes"]["value"], expected, (step, edit))
            self.assertEqual(kernel["launches"][0]["block"][0], state["config"], (step, edit))
            if step % 14 == 13:
                self.assertEqual(report, self.check("--no-cache", *arguments))

    def edit_header(self, which, state, chance):
        """Rewrite it at the same size and with its old time, or make it come or go."""
        name, macro = ("extra.h", "EXTRA") if which == "extra" else (f"{which}/sizes.h", "SIZE")
        path = self.folder / name
        if which != "second" and path.exists() and chance.random() < 0.5:
            state[which] = 0
            path.unlink()
            return
        before = path.stat() if path.exists() else None
        state[which] = chance.randrange(1000, 9000)
        self.write(name, f"#define {macro} {state[which]}\n")
        if before:
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def test_a_forced_include_is_not_taken_from_the_working_directory(self):
        entry = {"directory": str(self.folder / "first"), "file": "../a.cu"}
        entry["command"] = "nvcc -include flag.h -I../second -c ../a.cu"
        self.write("compile_commands.json", json.dumps([entry]))
        self.write("flag.h", "#define FLAG 500\n")
        for flag in (2, 4):
            self.write("second/flag.h", f"#define FLAG {flag}\n")
            self.assertEqual(self.shared_bytes(), 1000 + flag)

    def test_life_of_an_entry(self):
        """Parallel first runs agree; a hit needs no worker; damage is a miss; a limit empties the cache."""
        command = [WARPLINT, "check", "--no-db", "--no-measure", "--format", "json", "a.cu", "--", "-Isecond"]
        options = {"cwd": self.folder, "env": os.environ | self.cache, "stdout": subprocess.PIPE}
        outputs = [run.communicate()[0] for run in [subprocess.Popen(command, **options) for _ in range(3)]]
        self.assertEqual(len(set(outputs)), 1)
        self.assertEqual(len(json.loads(outputs[0])["kernels"]), 1)

        self.shared_bytes(env=self.cache)  # stores it, if the files were too fresh before
        no_room_for_workers = self.cache | {"TMPDIR": str(self.folder / "missing")}
        self.assertEqual(self.shared_bytes(env=no_room_for_workers), 1000)

        (entry,) = self.entries()
        sound = entry.read_bytes()
        for damaged in (sound[: len(sound) // 2], sound.replace(b"1000", b"2000"), b""):
            self.assertNotEqual(damaged, sound)
            entry.write_bytes(damaged)
            self.assertEqual(self.shared_bytes(env=self.cache), 1000)

        self.write("a.cu", KERNEL % 1)
        self.assertEqual(self.shared_bytes(env=self.cache | {"WARPLINT_CACHE_MB": "0"}), 1001)
        self.assertEqual(self.entries(), [])

    def test_a_home_that_cannot_be_written(self):
        home = Path(shutil.copy(self.folder / "a.cu", self.folder / "home"))  # a file, which stops even root
        env = {"WARPLINT_CACHE_DIR": "", "XDG_CACHE_HOME": "", "HOME": str(home)}
        self.assertEqual(self.shared_bytes(env=env), 1000)
