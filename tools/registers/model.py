"""The data that the register model is fitted to: the features of kernels beside ptxas' figures."""

import csv
import math
import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import ptxas

EMPTY_KERNEL_REGISTERS = 4
USUAL_BESIDE_CARRIED = 7
WASTED_REGISTERS = 4
LIGHT_REGISTERS = 40
LARGE_SPILL_BYTES = 64
# Of its light kernels, and of its heavy ones. A hundred template instances must not outweigh a dozen programs.
MOST_KERNELS_PER_FILE, MOST_KERNELS_PER_PROGRAM = 4, 16
HELD_OUT_ONE_IN = 3
BUILD_FILES = ["Makefile", "CMakeLists.txt"]
DEEPEST_SOURCE_FOLDER = 3

Term = tuple[str, int]  # a feature, and the first architecture on which it counts


class Estimate(NamedTuple):
    """What the program that wrote the features made of them."""

    registers: int
    low: int
    high: int
    spill_bytes: int
    lacking: int
    placed_words: int


@dataclass
class Sample:
    record: ptxas.Record
    peaks: list[dict[str, float]]  # the features at each
    steps: list[int]
    budgeted: bool
    raised: int  # by setmaxnreg, or 0
    warps: int  # on an SM
    carried: int
    estimate: Estimate
    weight: float = 1

    @property
    def heavy(self) -> bool:
        return self.record.usage.registers > LIGHT_REGISTERS

    @property
    def cap(self) -> int:
        return self.raised or self.steps[-1]

    @property
    def floor(self) -> int:
        """Of every sum."""
        return self.carried + USUAL_BESIDE_CARRIED if self.carried else EMPTY_KERNEL_REGISTERS

    @property
    def budget_terms(self) -> list[float]:
        """A budget raises the log of what is wanted by a weighted sum of these."""
        return [1, self.peaks[-1]["LOG_MANY_LOADS"]] if self.budgeted else [0, 0]

    def values(self, terms: list[Term]) -> list[list[float]]:
        """At each peak."""
        number = int(self.record.arch.removeprefix("sm_"))
        return [[peak[feature] if number >= first else 0 for feature, first in terms] for peak in self.peaks]

    def blocks(self, registers: int, threads: int = 256) -> int:
        """For each SM, as far as registers and warps decide."""
        return min(self.warps, 64 // math.ceil(registers / 8) * 4) // math.ceil(threads / 32)

    def step_above(self, registers: float) -> int:
        return self.steps[bisect_left(self.steps, registers, hi=len(self.steps) - 1)]


@cache
def program_of(file: Path) -> str:
    """The name of the nearest folder with a build file. A file with none is a program by itself."""
    for folder in list(file.parents)[:DEEPEST_SOURCE_FOLDER]:
        if any((folder / name).exists() for name in BUILD_FILES):
            return folder.name
    return file.name


def is_held_out(file: Path) -> bool:
    return zlib.crc32(program_of(file).encode()) % HELD_OUT_ONE_IN == 0


def parse_row(record: ptxas.Record, row: dict[str, str]) -> Sample:
    features = {name: value.split() for name, value in row.items() if name.isupper()}
    peaks = [dict(zip(features, map(float, peak), strict=True)) for peak in zip(*features.values(), strict=True)]
    return Sample(
        record,
        peaks[:1] if peaks[0] == peaks[1] else peaks,
        [int(step) for step in row["steps"].split()],
        row["budgeted"] == "1",
        int(row["raised"]),
        int(row["warps"]),
        int(row["carried"]),
        Estimate(*(int(row[name]) for name in Estimate._fields)),
    )


def limit_weights(samples: list[Sample], group_of: Callable[[Path], str], most: int) -> None:
    groups = [(group_of(s.record.file), s.record.arch, s.record.limit > 0, s.heavy) for s in samples]
    totals: defaultdict[object, float] = defaultdict(float)
    for sample, group in zip(samples, groups, strict=True):
        totals[group] += sample.weight
    for sample, group in zip(samples, groups, strict=True):
        sample.weight *= min(1, most / totals[group])


def read_samples(feature_tables: list[Path], record_files: list[Path]) -> list[Sample]:
    records = {
        (str(record.file), record.symbol, record.arch, str(record.limit)): record
        for path in record_files
        for record in ptxas.read_records(path)
    }
    samples = []
    for path in feature_tables:
        with path.open(newline="") as table:
            for row in csv.DictReader(table, delimiter="\t"):
                if record := records.get((row["file"], row["symbol"], row["arch"], row["limit"])):
                    samples.append(parse_row(record, row))
    # A kernel is empty if a missing header has cost it its code.
    samples = [sample for sample in samples if sample.peaks[0]["MIN_PRESSURE"] > 0]
    limit_weights(samples, str, MOST_KERNELS_PER_FILE)
    limit_weights(samples, program_of, MOST_KERNELS_PER_PROGRAM)
    return samples
