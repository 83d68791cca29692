#!/usr/bin/env python3
"""Fit the register model, and print analyzer/analysis/resources/fit.c.

The features come from build/tests/bench_register_features, and ptxas' figures from record.py. One program
in three, chosen by a hash of its name, takes no part: report.py measures the error on those.

The sums are taken to be off by a factor with a logistic distribution, and the weights are those that make
ptxas' figures most likely. So a count at a step says only that the demand was below that step. They are
drawn to those of an earlier fit, which keeps what its programs showed where the new ones say little.
"""

import argparse
import math
import random
import re
import sys
from collections.abc import Callable
from operator import mul
from pathlib import Path
from statistics import fmean, median

from model import WASTED_REGISTERS, Sample, Term, is_held_out, read_samples


def terms(names: str) -> list[Term]:
    """NAME@90 counts from sm_90 on."""
    return [(name, int(first or 0)) for name, _, first in (word.partition("@") for word in names.split())]


SHARED = "ONE MIN_PRESSURE CALLEE LOG_REGIONS "
STEP_DEMAND = terms(
    SHARED + "SOURCE_LOSS DERIVED REDUNDANT PASSING PAIRS LOG_LIFTED LOG_HOISTED LOG_PREDICATES LOG_STREAMS "
    "HEAVY_SLACK LOG_VECTOR_LOADS LOG_PRODUCTS TEXTURE_GAIN"
)
WANTED = terms(
    SHARED + "ONE@80 ONE@90 SOURCE_LOSS LATENCY_PRESSURE HEAVY_PRESSURE LOG_MEAN_PRESSURE LOG_SLACK LOG_LOADED "
    "COLOURING_LOSS DIVERGED_UNIFORM LOG_INVARIANT LOG_PAIRS STREAMS LOG_LOOP_LOADS LOG_GLOBAL_STORES LOG_PRODUCTS "
    "LOG_HOISTED"
)
LEAST = terms(SHARED + "LOG_SLACK COLOURING_LOSS PHIS RECOMPUTABLE DERIVED_PAIRS DIVERGED_UNIFORM PASSING HOISTED")
# Each bound's starting factor and offset, and the typical value about which it is tilted.
BOUNDS = {
    "wanted_low": (0.67, 1.2, 12),
    "wanted_high": (1.4, 0, 12),
    "target_low": (0.85, -3, 32),
    "step_demand_high": (1.05, 12, 24),
}

SPREAD = 0.06  # the scale of the distribution, in the log of a sum
OUTLIER = 0.004  # the probability of any figure, however wrong the sums are
SOFTNESS = 0.03  # of the minimum of the step and what the kernel wants
RIDGE = 500
ROUNDS = 15
SYNTHETIC_WEIGHT, LIMITED_WEIGHT = 0.7, 0.5
# Of a count's distance from its range, against the range's width. A low end that is too high raises false alarms.
BELOW_COST, ABOVE_COST = 24, 20
SEARCH_STEPS = 600
TINY_SPILL_BYTES = 16  # up to which the logs are mostly noise
MISSED_SPILL_COST = 0.3  # in invented spills

Vector = list[float]
Odds = tuple[float, Vector]  # a probability, and its slope in each weight


def read_weights(fit: str, name: str, chosen: list[Term]) -> Vector:
    """From the text of a fit.c. A term that it lacks has the weight 0."""
    table = fit.partition(f"FitTerm {name}[]")[2].partition(";")[0]
    rows = re.findall(r"\{([-\d.]+), FEATURE_(\w+)(?:, (\d+))?\}", table)
    weights = {(feature, int(first or 0)): float(weight) for weight, feature, first in rows}
    return [weights.get(term, 0) for term in chosen]


def read_factor(fit: str, name: str) -> float:
    return float(fit.partition(f".{name} = ")[2].partition(",")[0])


def dot(a: Vector, b: Vector) -> float:
    return float(sum(map(mul, a, b)))


def logistic(x: float) -> float:
    return 1 / (1 + math.exp(-max(-30, min(30, x))))


def solve(rows: list[Vector], right: Vector, ridge: Vector) -> Vector:
    """The x for which (rows' · rows + diag(ridge)) x = right, by Gauss-Jordan elimination."""
    columns = [list(column) for column in zip(*rows, strict=True)]
    lower = [[dot(a, b) for b in columns[: i + 1]] for i, a in enumerate(columns)]
    size = len(columns)
    matrix = [
        [lower[max(i, k)][min(i, k)] + ridge[i] * (i == k) for k in range(size)] + [right[i]] for i in range(size)
    ]
    for i in range(size):
        pivot = matrix[i] = [value / matrix[i][i] for value in matrix[i]]
        for k, row in enumerate(matrix):
            if k != i:
                matrix[k] = [value - row[i] * scaled for value, scaled in zip(row, pivot, strict=True)]
    return [row[-1] for row in matrix]


def log_sum(sample: Sample, peaks: list[Vector], weights: Vector) -> tuple[float, Vector]:
    """At the higher peak, with its slopes."""
    total, values = max((dot(values, weights), values) for values in peaks)
    return math.log(max(total, sample.floor)), [value / total if total > sample.floor else 0 for value in values]


def most_likely(samples: list[Sample], start: Vector, ridge: Vector, odds: Callable[[int, Vector], Odds]) -> Vector:
    """Newton steps in which the slopes' outer products stand for the curvature, with a ridge towards `start`."""
    weights = start
    for _ in range(ROUNDS):
        rows = []
        for i, sample in enumerate(samples):
            probability, slopes = odds(i, weights)
            rows.append([slope * math.sqrt(sample.weight) / (max(probability, 0) + OUTLIER) for slope in slopes])
        roots = [math.sqrt(sample.weight) for sample in samples]
        pulls = zip(zip(*rows, strict=True), ridge, weights, start, strict=True)
        uphill = [dot(list(column), roots) - stiffness * (now - first) for column, stiffness, now, first in pulls]
        weights = [weight + 0.6 * step for weight, step in zip(weights, solve(rows, uphill, ridge), strict=True)]
    return weights


def ridge_for(samples: list[Sample], chosen: list[Term]) -> Vector:
    """A weight is held the more firmly, the larger the share of a heavy kernel that its term makes."""
    shares = [[x / s.record.usage.registers for x in s.values(chosen)[0]] for s in samples if s.heavy]
    return [0.1 + RIDGE * fmean(x * x for x in column) for column in zip(*shares, strict=True)]


def fit_count(samples: list[Sample], earlier: str) -> tuple[Vector, Vector, Vector, float]:
    """The weights of the step demand, of what is wanted and of its growth under a budget, and the step pull."""
    inputs = [(sample.values(STEP_DEMAND), sample.values(WANTED)) for sample in samples]
    split = len(STEP_DEMAND)

    def odds(i: int, weights: Vector) -> Odds:
        sample, pull = samples[i], weights[-1]
        demand, demand_slopes = log_sum(sample, inputs[i][0], weights)
        wanted, wanted_slopes = log_sum(sample, inputs[i][1], weights[split:])
        wanted += dot(sample.budget_terms, weights[-3:])
        # Beyond 32 only the multiple of 8 matters.
        true = sample.record.usage.registers
        top = math.ceil(true / 8) * 8 if true > 30 else true + 1
        probability = by_step = by_wanted = 0.0
        for sign, count in (1, top - (8 if true > 32 else 3)), (-1, top):
            if count >= sample.steps[-1]:
                continue
            step = max((step for step in sample.steps if step <= count), default=1e-3)
            past_step, past_count = demand + pull * (wanted - demand) - math.log(step), wanted - math.log(count + 0.5)
            share = logistic((past_count - past_step) / SOFTNESS)
            more = logistic((share * past_step + (1 - share) * past_count) / SPREAD)
            probability += sign * more
            by_step += sign * more * (1 - more) / SPREAD * share
            by_wanted += sign * more * (1 - more) / SPREAD * (1 - share)
        by_wanted += by_step * pull
        slopes = [x * by_step * (1 - pull) for x in demand_slopes] + [x * by_wanted for x in wanted_slopes]
        return probability, [*slopes, *(x * by_wanted for x in sample.budget_terms), by_step * (wanted - demand)]

    ridge = [*ridge_for(samples, STEP_DEMAND), *ridge_for(samples, WANTED), 10, 10, 50]
    start = read_weights(earlier, "step_demand", STEP_DEMAND) + read_weights(earlier, "wanted", WANTED)
    factor, growth, pull = (read_factor(earlier, name) for name in ("budget_factor", "budget_growth", "step_pull"))
    weights = most_likely(samples, [*start, math.log(factor), growth, pull], ridge, odds)
    return weights[:split], weights[split:-3], weights[-3:-1], weights[-1]


def fit_least(samples: list[Sample], earlier: str) -> Vector:
    """The room that spills take tells roughly how many registers were lacking."""
    near = [s for s in samples if s.peaks[-1]["LATENCY_PRESSURE"] * 1.4 + 12 > s.cap]
    inputs = [sample.values(LEAST) for sample in near]

    def odds(i: int, weights: Vector) -> Odds:
        usage, cap = near[i].record.usage, near[i].cap + 0.5
        least, slopes = log_sum(near[i], inputs[i], weights)
        words = min(usage.stack_bytes, usage.spill_store_bytes) / 4
        low, high = (cap + words / 3, cap + words + 4) if words else (1, cap)
        above, beyond = (logistic((least - math.log(end)) / SPREAD) for end in (low, high))
        return above - beyond, [x * (above * (1 - above) - beyond * (1 - beyond)) / SPREAD for x in slopes]

    weights = most_likely(near, read_weights(earlier, "least", LEAST), ridge_for(samples, LEAST), odds)
    sums = [math.exp(log_sum(sample, peaks, weights)[0]) for sample, peaks in zip(near, inputs, strict=True)]

    def cost(margin: int) -> float:
        total = 0.0
        for sample, least in zip(near, sums, strict=True):
            spills = sample.record.usage.spill_store_bytes > 0
            if spills != (round(least - margin) > sample.cap):
                total += sample.weight * (MISSED_SPILL_COST if spills else 1)
        return total

    return [weights[0] - min(range(8), key=cost), *weights[1:]]


def fit_bounds(cases: list[tuple[Sample, float, float]]) -> Vector:
    """A factor and an offset for each bound, by a random search for the best interval score."""
    targets = [sample.step_above(demand) for sample, demand, _ in cases]

    def cost(p: Vector) -> float:
        total = 0.0
        for (sample, demand, wanted), target in zip(cases, targets, strict=True):
            likely, true = min(wanted, target), sample.record.usage.registers
            low = max(round(min(wanted * p[0] + p[1], target * p[4] + p[5], likely)), 1)
            high = round(max(min(wanted * p[2] + p[3], sample.step_above(demand * p[6] + p[7])), likely))
            miss = max(BELOW_COST * math.log(low / true), ABOVE_COST * math.log(true / high), 0)
            total += sample.weight * (math.log(high / low) + miss)
        return total

    chance = random.Random(1)
    best = [number for factor, offset, _ in BOUNDS.values() for number in (factor, offset)]
    lowest = cost(best)
    for _ in range(SEARCH_STEPS):
        trial = list(best)
        for i, (_, _, pivot) in chance.sample(list(enumerate(BOUNDS.values())), chance.choice([1, 2])):
            tilt = chance.gauss(0, 0.04)
            trial[2 * i] = round(trial[2 * i] + tilt, 2)
            trial[2 * i + 1] = round(trial[2 * i + 1] + pivot * (chance.gauss(0, 0.03) - tilt), 1)
        if (trial_cost := cost(trial)) < lowest:
            best, lowest = trial, trial_cost
    return best


def fit_spills(samples: list[Sample]) -> dict[str, float]:
    """A robust line through the logs of the spills that the table's estimates found.

    From the large ones alone, a kernel that lacks a few registers would be given twice its spill."""
    found = [s for s in samples if s.record.usage.spill_store_bytes > TINY_SPILL_BYTES and s.estimate.lacking]
    # A kernel spills alike on every architecture, so it counts once.
    found = list({(s.record.file, s.record.symbol, s.record.limit): s for s in found}.values())
    if not found:
        sys.exit("no kernel spills: record some with --limit")
    excesses = [sample.estimate.lacking + WASTED_REGISTERS for sample in found]
    rows = [
        [1, math.log(x), math.log(s.estimate.placed_words / x), s.peaks[0]["LOG_REGIONS"]]
        for s, x in zip(found, excesses, strict=True)
    ]
    words = [math.log(sample.record.usage.spill_store_bytes / 4) for sample in found]
    line = [0.0, 1, 1, 0]
    for _ in range(ROUNDS):
        errors = [true - dot(row, line) for row, true in zip(rows, words, strict=True)]
        roots = [math.sqrt(s.weight / math.hypot(error, 0.4)) for s, error in zip(found, errors, strict=True)]
        scaled = [[x * root for x in row] for row, root in zip(rows, roots, strict=True)]
        right = [dot(list(column), list(map(mul, roots, errors))) for column in zip(*scaled, strict=True)]
        line = [now + step for now, step in zip(line, solve(scaled, right, [1.0] * len(line)), strict=True)]
    frame = median(s.record.usage.stack_bytes / 4 / x for s, x in zip(found, excesses, strict=True))
    powers = dict(zip(("spill_growth", "spill_repeats", "spill_regions"), line[1:], strict=True))
    return {"spill_words": math.exp(line[0]), **powers, "frame_words": frame}


def terms_in_c(name: str, chosen: list[Term], weights: Vector) -> str:
    rows = [
        f"    {{{weight:.3f}, FEATURE_{feature}{f', {first}' if first else ''}}},\n"
        for (feature, first), weight in zip(chosen, weights, strict=True)
        if round(weight, 3)
    ]
    return f"static const FitTerm {name}[] = {{\n{''.join(rows)}    {{0}},\n}};\n"


def print_fit(samples: list[Sample], earlier: str, name: str) -> None:
    counted = [sample for sample in samples if not sample.raised]
    step_demand, wanted, budget, step_pull = fit_count(counted, earlier)
    cases = []
    for sample in counted:
        demand = math.exp(log_sum(sample, sample.values(STEP_DEMAND), step_demand)[0])
        most = math.exp(log_sum(sample, sample.values(WANTED), wanted)[0] + dot(sample.budget_terms, budget))
        cases.append((sample, demand * (most / demand) ** step_pull, most))
    bounds = fit_bounds([case for case in cases if not case[0].record.limit])
    kernels = len({sample.record[:2] for sample in samples})
    print(f"/* Written by tools/registers/fit.py from {len(samples)} figures of {kernels} kernels. */")
    print('#include "analysis/resources/fit.h"\n\n// clang-format off')
    print(terms_in_c("step_demand", STEP_DEMAND, step_demand))
    print(terms_in_c("wanted", WANTED, wanted))
    print(terms_in_c("least", LEAST, fit_least(samples, earlier)))
    print(f"const Fit register_{name} = {{")
    print("    .step_demand = step_demand,\n    .wanted = wanted,\n    .least = least,")
    for bound, factor, offset in zip(BOUNDS, bounds[::2], bounds[1::2], strict=True):
        print(f"    .{bound} = {{{factor:.2f}, {offset:.1f}}},")
    factors = {"budget_factor": math.exp(budget[0]), "budget_growth": budget[1], "step_pull": step_pull}
    for field, value in (factors | fit_spills(samples)).items():
        print(f"    .{field} = {value:.3f},")
    print("};\n// clang-format on")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", nargs="+", type=Path, required=True)
    parser.add_argument("--records", nargs="+", type=Path, required=True)
    parser.add_argument(
        "--synthetic",
        nargs="+",
        type=Path,
        default=[],
        help="records that are not held out; each counts as often as named",
    )
    parser.add_argument("--start", type=Path, required=True, help="the fit.c to start from, and to be drawn to")
    parser.add_argument("--ptx", action="store_true", help="print fit_ptx.c, from the features of PTX files")
    parser.add_argument("--all", action="store_true", help="hold none out, since other programs will judge the fit")
    args = parser.parse_args()
    real = [s for s in read_samples(args.features, args.records) if args.all or not is_held_out(s.record.file)]
    if not any(sample.heavy for sample in real):
        sys.exit("no heavy kernel has both features and a record")
    synthetic = [sample for path in args.synthetic for sample in read_samples(args.features, [path])]
    for sample in real:
        sample.weight *= LIMITED_WEIGHT if sample.record.limit else 1
    for sample in synthetic:
        sample.weight *= SYNTHETIC_WEIGHT
    print_fit(real + synthetic, args.start.read_text(), "fit_ptx" if args.ptx else "fit")


if __name__ == "__main__":
    main()
