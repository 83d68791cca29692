#!/usr/bin/env python3
"""Print every error and a random sample of the warnings in JSON reports, each beside its source.

It is for judging the findings on real code one by one. Each report is the output of
`warplint check --format json`, and lies in the folder that its paths start from unless --root
names another.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from typing import Any

Finding = dict[str, Any]


def read_findings(report: Path, root: Path | None) -> list[Finding]:
    findings: list[Finding] = json.loads(report.read_text())["findings"]
    return [finding | {"path": (root or report.parent) / finding["file"]} for finding in findings]


def show(number: int, finding: Finding, context: int) -> None:
    print(f"\n#{number} {finding['path']}:{finding['line']} {finding['severity']} [{finding['rule']}]")
    print(f"   {finding['kernel']}: {finding['message']}; {finding.get('cost')}")
    lines = finding["path"].read_text(errors="replace").splitlines()
    for index in range(max(finding["line"] - context, 1), min(finding["line"] + 2, len(lines)) + 1):
        if lines[index - 1].strip():
            print(f"{'>' if index == finding['line'] else ' '}{index:5} {lines[index - 1].strip()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--root", type=Path)
    parser.add_argument("--warnings", type=int, default=100, help="the size of the sample")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--context", type=int, default=12, help="lines of source above each finding")
    arguments = parser.parse_args()

    findings = [finding for report in arguments.reports for finding in read_findings(report, arguments.root)]
    for (severity, rule), count in sorted(Counter((each["severity"], each["rule"]) for each in findings).items()):
        print(f"{count:6} {severity:8} {rule}")
    errors = [finding for finding in findings if finding["severity"] == "error"]
    warnings = [finding for finding in findings if finding["severity"] == "warning"]
    sample = random.Random(arguments.seed).sample(warnings, min(arguments.warnings, len(warnings)))
    sample.sort(key=lambda finding: (finding["path"], finding["line"]))
    for number, finding in enumerate(errors + sample, 1):
        show(number, finding, arguments.context)


if __name__ == "__main__":
    main()
