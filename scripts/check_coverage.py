#!/usr/bin/env python3
"""Runs `icpsat cover` on preprocessed C programs, and checks its branch goals with gcc and gcov.

gcc folds some decisions away, so each is wrapped in a function with a line for each outcome, and gcov counts
those lines. Under replay.c every covered goal must be counted. Under random inputs no dead one may be: these
are drawn around the values of the tests and the constants of the program. The exit status is 1 on a mismatch.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import c_tasks

Goal = dict[str, Any]


def instrument(source: bytes, goals: list[Goal]) -> tuple[bytes, dict[str, int]]:
    """The program with its decisions wrapped, and the line that counts each goal."""
    spans = sorted({tuple(goal["bytes"]) for goal in goals})
    head, edits = [], []
    for number, (start, end) in enumerate(spans):
        head += [f"static int decision{number}(int c) {{ if (c)", "return 1;", "return 0; }"]
        edits += [(start, 1, -end, f"decision{number}(!!("), (end, 0, 0, "))")]
    for position, _, _, text in sorted(edits, reverse=True):
        source = source[:position] + text.encode() + source[position:]
    lines = {
        goal["target"]: 3 * spans.index(tuple(goal["bytes"])) + (2 if goal["target"].endswith("true") else 3)
        for goal in goals
    }
    return "\n".join([*head, ""]).encode() + source, lines


def counts(folder: Path, command: list[str | Path]) -> dict[int, int]:
    """How often a command runs each line of the program."""
    for old in folder.glob("*.gcda"):
        old.unlink()
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=600)
    report = subprocess.check_output(["gcov", "--json-format", "--stdout", "subject.o"], cwd=folder)
    return {line["line_number"]: line["count"] for line in json.loads(report)["files"][0]["lines"]}


def random_harness(source: bytes, folder: Path) -> str:
    numbers = set(re.findall(r"(?<![\w.])\d+\.?\d*(?:e[-+]?\d+)?", source.decode(errors="replace")))
    for test in folder.glob("tests/*.csv"):
        rows = list(csv.reader(test.read_text().splitlines()))[1:]
        numbers |= {cell for row in rows for cell in row[1:] if re.fullmatch(r"-?\d[\d.e+-]*", cell)}
    pool = ", ".join(sorted({repr(float(number)) for number in numbers} - {"inf"}))
    inputs = (
        f"INPUT({c_type}, {name}, {'' if c_type in ('float', 'double') else '(long long)'})\n"
        for name, c_type in c_tasks.INPUT_TYPES.items()
    )
    template = (c_tasks.ROOT / "scripts/random_inputs.c").read_text()
    return template.replace("POOL", pool) + "".join(inputs)


def check(arguments: argparse.Namespace, program: Path, folder: Path) -> Counter[str]:
    c_tasks.icpsat(arguments, ["cover", "--out", folder, program])
    goals = [json.loads(line) for line in (folder / "report.jsonl").read_text().splitlines()]
    tally = Counter({"unsafe": "covered", "safe": "dead"}.get(goal["verdict"], "open") for goal in goals)
    goals = [goal for goal in goals if goal["target"].endswith((":true", ":false"))]
    source = program.read_bytes()
    subject, lines = instrument(source, goals)
    (folder / "subject.c").write_bytes(subject)
    (folder / "random.c").write_text(random_harness(source, folder))
    c_tasks.build(arguments, folder, ["--coverage", "-c", "subject.c", "-dumpbase", "subject"]).rename(
        folder / "subject.o"
    )
    replayed = counts(folder, [c_tasks.build(arguments, folder, ["subject.o", "replay.c", "-lgcov"])])
    binary = c_tasks.build(arguments, folder, ["subject.o", "random.c", "-lgcov"])
    randomly = counts(folder, [binary, str(arguments.runs), str(arguments.inputs)])
    for goal in goals:
        by_tests, by_chance = (it.get(lines[goal["target"]], 0) > 0 for it in (replayed, randomly))
        if goal["verdict"] == "unsafe":
            tally.update(["confirmed"] * by_tests + ["also taken at random"] * by_chance)
        if (goal["verdict"], by_tests) == ("unsafe", False) or (
            goal["verdict"] == "safe" and (by_tests or by_chance)
        ):
            tally["WRONG"] += 1
            print(f"WRONG: {goal['target']} is reported as {goal['verdict']}")
    tally["tests"] = len(list(folder.glob("tests/*.csv")))
    return tally


def main() -> int:
    parser = c_tasks.parser(__doc__)
    parser.add_argument("--runs", type=int, default=10, help="random runs of each program (default: 10)")
    parser.add_argument("--inputs", type=int, default=100_000, help="inputs for each run (default: 100000)")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for program in arguments.programs:
        with tempfile.TemporaryDirectory() as folder:
            tally = check(arguments, program, Path(folder))
        total += tally
        print(f"{program}: {dict(sorted(tally.items()))}", flush=True)
    decided = total["covered"] + total["dead"]
    print(f"{dict(sorted(total.items()))}: {decided / max(decided + total['open'], 1):.2%} decided")
    return int(total["WRONG"] > 0)


if __name__ == "__main__":
    sys.exit(main())
