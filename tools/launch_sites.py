#!/usr/bin/env python3
"""Report at how many of a folder's launch sites warplint finds the block size.

A site is a <<< in the text of a .cu file, outside comments. warplint reports a launch once even if
several sites make it, and reports only a few for each kernel, so a site without a launch of its own
takes the worst result among the launches of the kernel that it names. A site in code that the
preprocessor removes, or in a file that cannot be analysed, counts as not found.
"""

import argparse
import json
import random
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# From the best to the worst.
OUTCOMES = ["exact", "default", "bound", "guessed", "not reached"]
COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
LAUNCH = re.compile(r"(\w+)\)?\s*(?:<[^;{}]*?>\s*)??<<<")


def written_sites(path: Path) -> list[tuple[int, str]]:
    """The line and the kernel's name of each <<<."""
    text = COMMENT_OR_STRING.sub(lambda match: " " + "\n" * match[0].count("\n"), path.read_text(errors="replace"))
    return [(text.count("\n", 0, match.start()) + 1, match[1]) for match in LAUNCH.finditer(text)]


def outcome_of(launch: Json) -> str:
    if not launch["site"]:
        return "not reached"
    if launch["block_basis"] == "exact":
        return "exact"
    if launch.get("block_is_default"):
        return "default"
    return "bound" if launch["block_is_bound"] else "guessed"


def judge_sites(path: Path, kernels: list[Json]) -> list[tuple[int, str]]:
    launches = [(kernel["family"].split("::")[-1], launch) for kernel in kernels for launch in kernel["launches"]]
    judged = []
    for line, name in written_sites(path):
        own = [
            launch
            for _, launch in launches
            if launch["site"] and launch["site"]["line"] == line and Path(launch["site"]["file"]).name == path.name
        ]
        considered = own or [launch for family, launch in launches if family == name]
        judged.append((line, max(map(outcome_of, considered), key=OUTCOMES.index, default="not reached")))
    return judged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("warplint", type=Path, metavar="WARPLINT")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--sample", type=int, metavar="N", help="take N of the files that launch something")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-v", "--verbose", action="store_true", help="list the sites without a block size")
    arguments = parser.parse_args()

    folder = arguments.folder.resolve()
    paths = [path for path in sorted(folder.rglob("*.cu")) if written_sites(path)]
    if arguments.sample:
        paths = sorted(random.Random(arguments.seed).sample(paths, min(arguments.sample, len(paths))))
    command = [arguments.warplint.resolve(), "check", "--format", "json", "--no-db", "--no-measure"]
    counts: Counter[str] = Counter()
    for path in paths:
        report = json.loads(subprocess.run([*command, path], cwd=folder, capture_output=True, check=False).stdout)
        if arguments.verbose and report["files"][0]["status"] == "failed":
            print(f"{path.relative_to(folder)}: {report['files'][0]['reason']}")
        for line, outcome in judge_sites(path, report["kernels"]):
            counts[outcome] += 1
            if arguments.verbose and outcome in ("guessed", "not reached"):
                print(f"{path.relative_to(folder)}:{line}: {outcome}", flush=True)
    print(f"{counts.total()} sites in {len(paths)} files")
    for outcome in OUTCOMES:
        print(f"{outcome:12} {counts[outcome]:5} {100 * counts[outcome] / max(counts.total(), 1):5.1f}%")


if __name__ == "__main__":
    main()
