#!/usr/bin/env python3
"""Hold `warplint tune` against spaces that were measured whole, such as those of testdata/tuning.

For each NAME.cu, the macros' values come from its "// Values:" comments and the truth from NAME.tsv.
"""

import argparse
import csv
import json
import re
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any


def child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def tune(warplint: Path, source: Path, gpu: str) -> list[dict[str, Any]]:
    space = re.findall(r"#ifndef (\w+) +// Values: (.*)", source.read_text())
    varied = [f"--vary={name}={','.join(values.split())}" for name, values in space]
    options = [f"--gpu={gpu}", "--no-db", "--no-measure", "--format=json"]
    command = [str(warplint), "tune", source.stem, str(source), *varied, *options]
    configurations: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["configurations"]
    return configurations


def ranks(values: list[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    return [sum(other < value for other in values) + values.count(value) / 2 for value in values]


def judge(configurations: list[dict[str, Any]], table: Path) -> str:
    names = list(configurations[0]["parameters"])
    with table.open() as rows:
        truth = {tuple(row[name] for name in names): row for row in csv.DictReader(rows, delimiter="\t")}
    pairs = [(each, truth[tuple(each["parameters"].values())]) for each in configurations]
    misjudged = sum(each["valid"] != (row["valid"] == "1") for each, row in pairs)
    best = min(float(row["duration_ns"]) for row in truth.values() if row["valid"] == "1")
    shares = [best / float(row["duration_ns"]) if row["valid"] == "1" else 0 for each, row in pairs if each["rank"]]
    predicted, measured = zip(
        *(
            (each["duration_ns"]["value"], float(row["duration_ns"]))
            for each, row in pairs
            if each["rank"] and row["valid"] == "1"
        ),
        strict=True,
    )
    correlation = statistics.correlation(ranks(list(predicted)), ranks(list(measured)))
    return (
        f"first pick {shares[0]:.1%}, best of five {max(shares[:5]):.1%}, "
        f"rank correlation {correlation:.2f}, {misjudged} misjudged as valid or invalid"
    )


def compile_seconds(source: Path, configurations: list[dict[str, Any]], sample: int) -> float:
    """The CPU time that nvcc would take for the whole space, from an even sample of it."""
    step = max(len(configurations) // sample, 1)
    chosen = configurations[step // 2 :: step]  # the first of a ranking is often the slowest to compile
    start = child_cpu_seconds()
    with tempfile.TemporaryDirectory() as folder:
        for each in chosen:
            macros = [f"-D{name}={value}" for name, value in each["parameters"].items()]
            command = ["nvcc", "-cubin", "-O3", "-arch=sm_90", *macros, "-o", f"{folder}/cubin", str(source)]
            subprocess.run(command, capture_output=True, check=False)
    return (child_cpu_seconds() - start) * len(configurations) / len(chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warplint", type=Path)
    parser.add_argument("sources", type=Path, nargs="+", metavar="NAME.cu")
    parser.add_argument("--gpu", default="h100", help="on which the spaces were measured")
    parser.add_argument("--nvcc", type=int, metavar="N", help="compare CPU time with nvcc's on N of each space")
    parser.add_argument("--record", type=Path, metavar="FOLDER", help="keep each ranking there, as NAME.json")
    arguments = parser.parse_args()
    for source in arguments.sources:
        start = child_cpu_seconds()
        configurations = tune(arguments.warplint, source, arguments.gpu)
        seconds = child_cpu_seconds() - start
        if arguments.record:
            (arguments.record / f"{source.stem}.json").write_text(json.dumps(configurations))
        words = [f"{source.stem}: {len(configurations)} configurations"]
        if source.with_suffix(".tsv").exists():
            words.append(judge(configurations, source.with_suffix(".tsv")))
        if arguments.nvcc:
            ratio = compile_seconds(source, configurations, arguments.nvcc) / seconds
            words.append(f"{seconds:.1f} s of CPU, and nvcc takes {ratio:.1f} times that")
        print(", ".join(words), flush=True)


if __name__ == "__main__":
    main()
