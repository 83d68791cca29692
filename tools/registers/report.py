#!/usr/bin/env python3
"""The register estimate's error on the programs that fit.py left out, as two Markdown tables.

Write the features again after fitting, since the same table carries the estimates.
"""

import argparse
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from model import LARGE_SPILL_BYTES, LIGHT_REGISTERS, Sample, is_held_out, program_of, read_samples

# Of the H100, for which launches are judged.
SM_BLOCKS, SM_SHARED_BYTES, RESERVED_SHARED_BYTES = 32, 228 * 1024, 1024

Columns = dict[str, str]


class Launch(NamedTuple):
    threads: int
    dynamic_shared_bytes: int


def median(samples: list[Sample], measure: Callable[[Sample], float]) -> str:
    remaining = sum(sample.weight for sample in samples) / 2
    for sample in sorted(samples, key=measure):
        remaining -= sample.weight
        if remaining <= 0:
            return f"{measure(sample):.1%}"
    return "-"


def share(samples: list[Sample], holds: Callable[[Sample], bool]) -> str:
    total = sum(sample.weight for sample in samples)
    return f"{sum(sample.weight for sample in samples if holds(sample)) / total:.1%}" if total else "-"


def is_within_two(estimate: int, true: int) -> bool:
    return true / 2 <= estimate <= true * 2


def same_blocks(sample: Sample, threads: int, shared_bytes: int = 0) -> bool:
    most = min(SM_BLOCKS, SM_SHARED_BYTES // (shared_bytes + RESERVED_SHARED_BYTES))
    estimate, true = sample.estimate.registers, sample.record.usage.registers
    return min(sample.blocks(estimate, threads), most) == min(sample.blocks(true, threads), most)


def read_launches(reports: list[Path]) -> dict[str, Launch]:
    """By symbol, the first launch whose block is not guessed. Unknown shared memory limits nothing."""
    return {
        kernel["symbol"]: Launch(math.prod(launch["block"]), launch["dynamic_shared_bytes"]["low"] or 0)
        for path in reports
        for kernel in json.loads(path.read_text())["kernels"]
        for launch in reversed(kernel["launches"])
        if launch["block_basis"] == "exact" or launch["block_is_default"] or launch["block_is_bound"]
    }


def counts(samples: list[Sample], launches: dict[str, Launch]) -> Columns:
    def same_as_launched(sample: Sample) -> bool:
        launch = launches[sample.record.symbol]
        return same_blocks(sample, launch.threads, sample.record.usage.static_shared + launch.dynamic_shared_bytes)

    launched = [sample for sample in samples if sample.record.symbol in launches]
    return {
        "Kernels in programs": f"{len(samples)} in {len({program_of(sample.record.file) for sample in samples})}",
        "Median error": median(samples, lambda s: abs(s.estimate.registers / s.record.usage.registers - 1)),
        "Off by a factor of two": share(
            samples, lambda s: not is_within_two(s.estimate.registers, s.record.usage.registers)
        ),
        "Same blocks at 256 threads": share(samples, lambda s: same_blocks(s, 256)),
        "At its own launch": f"{share(launched, same_as_launched)} of {len(launched)}" if launched else "-",
        "Range holds": share(samples, lambda s: s.estimate.low <= s.record.usage.registers <= s.estimate.high),
        "Median width": median(samples, lambda s: (s.estimate.high - s.estimate.low) / s.record.usage.registers),
    }


def spills(samples: list[Sample]) -> Columns:
    others = [sample for sample in samples if not sample.record.usage.spill_store_bytes]
    large = [sample for sample in samples if sample.record.usage.spill_store_bytes > LARGE_SPILL_BYTES]
    return {
        "Without a spill": str(len(others)),
        "Invented": share(others, lambda s: s.estimate.spill_bytes > 0),
        f"Spills over {LARGE_SPILL_BYTES} B": str(len(large)),
        "Found": share(large, lambda s: s.estimate.spill_bytes > 0),
        "Within a factor of two": share(
            large, lambda s: is_within_two(s.estimate.spill_bytes, s.record.usage.spill_store_bytes)
        ),
    }


def print_table(rows: dict[str, Columns]) -> None:
    heads = ["Kernels", *next(iter(rows.values()), [])]
    print("|", " | ".join(heads), "|\n" + "|---" * len(heads) + "|")
    for label, columns in rows.items():
        print("|", " | ".join([label, *columns.values()]), "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", nargs="+", type=Path, required=True)
    parser.add_argument("--records", nargs="+", type=Path, required=True)
    parser.add_argument("--launches", nargs="+", type=Path, default=[], help="reports of check --format json")
    parser.add_argument("--fitted", action="store_true", help="judge the programs in the fit instead")
    parser.add_argument("--all", action="store_true", help="judge every program")
    parser.add_argument("--unweighted", action="store_true", help="count every kernel of a large program in full")
    args = parser.parse_args()
    groups: dict[str, list[Sample]] = {}
    for sample in read_samples(args.features, args.records):
        sample.weight = 1 if args.unweighted else sample.weight
        size = f"{'above' if sample.heavy else 'up to'} {LIGHT_REGISTERS}"
        if args.all or is_held_out(sample.record.file) != args.fitted:
            groups.setdefault(f"{sample.record.arch}, {'limited' if sample.record.limit else size}", []).append(sample)
    launches = read_launches(args.launches)
    print_table({label: counts(groups[label], launches) for label in sorted(groups) if "limited" not in label})
    print_table({label: spills(groups[label]) for label in sorted(groups)})


if __name__ == "__main__":
    main()
