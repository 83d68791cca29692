#!/usr/bin/env python3
"""Fit the constants of the time model, and write them into tuning.def; or report each kernel's error.

The data are the microbenchmarks, the ladders of testdata/fitted and testdata/tuned, and the spaces of
testdata/tuning but for the unseen ones. Registers and spills are nvcc's.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONSTANTS = ROOT / "analyzer/hardware/tuning.def"
PROGRAMS = [ROOT / "tools/microbench", ROOT / "testdata/fitted", ROOT / "testdata/tuned"]
SPACES = {ROOT / "testdata/tuning": "h100", ROOT / "testdata/tuning/h200": "h200"}
FRAME = ("stack_bytes", "spill_store_bytes", "spill_load_bytes")

Row = dict[str, str]


@dataclass(frozen=True)
class Program:
    source: Path
    macros: list[str]
    gpu: str
    rows: list[Row]  # one without a symbol is of the program's only kernel


def read(table: Path) -> list[Row]:
    with table.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def measured_programs(folder: Path) -> Iterator[Program]:
    """Each on the H100 if it was measured there."""
    ptxas = read(folder / "ptxas.tsv") if (folder / "ptxas.tsv").exists() else []
    frames = {row["symbol"]: {name: row[name] for name in FRAME} for row in ptxas if row["arch"].startswith("sm_90")}
    tables = {table.stem: read(table) for table in sorted(folder.glob("h?00.tsv"))}
    for source in sorted(folder.glob("kernels/*.cu")):
        for gpu, table in tables.items():
            if rows := [row | frames.get(row["symbol"], {}) for row in table if row["file"] == source.name]:
                yield Program(source, [], gpu, rows)
                break


def configurations(source: Path, gpu: str) -> Iterator[Program]:
    for row in read(source.with_suffix(".tsv")):
        if row["valid"] == "1":
            yield Program(source, [f"-D{name}={value}" for name, value in row.items() if name.isupper()], gpu, [row])


def prepare(build: Path, program: Program, folder: Path) -> list[Path]:
    """The table and the result that bench_calibrate wants."""
    worker = build / "lib/warplint/warplint-worker"
    command = [str(worker), "dump-result", str(program.source), "--arch", "sm_90a", *program.macros]
    result = subprocess.check_output(command, env={"WARPLINT_CACHE_DIR": str(build / "cache"), **os.environ})
    rows = [{"symbol": json.loads(result)["kernels"][0]["symbol"]} | row for row in program.rows]
    folder.mkdir()
    (folder / "result.json").write_bytes(result)
    with (folder / f"{program.gpu}.tsv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    return [folder / f"{program.gpu}.tsv", folder / "result.json"]


def write_constants(fitted: str) -> None:
    text = CONSTANTS.read_text()
    for name, value in map(str.split, fitted.splitlines()):
        text = re.sub(rf"CONSTANT\({name}, [^,]+", f"CONSTANT({name}, {float(value):g}", text)
    CONSTANTS.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["fit", "report"])
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()
    programs = [program for folder in PROGRAMS for program in measured_programs(folder)]
    for folder, gpu in SPACES.items():
        programs += [each for source in sorted(folder.glob("*.cu")) for each in configurations(source, gpu)]
    build = options.build.resolve()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        pairs = pool.map(lambda n: prepare(build, programs[n], Path(scratch, str(n))), range(len(programs)))
        command = [build / "tests/bench_calibrate", options.action, *(path for pair in pairs for path in pair)]
        output = subprocess.check_output(command, text=True)
    if options.action == "fit":
        write_constants(output)
    else:
        print(output, end="")


if __name__ == "__main__":
    main()
