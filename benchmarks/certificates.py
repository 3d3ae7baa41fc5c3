#!/usr/bin/env python3
"""Has Bitwuzla confirm the certificates that `icpsat --evidence` wrote into some folders.

Exit status: 0 if each is confirmed or runs into a limit, 1 if one is refuted or unreadable, 2 for bad usage.
"""

import argparse
import os
import re
import statistics
import sys
import threading
from collections import Counter
from pathlib import Path

from measure import Execution, Limits, execute
from run import HERE, positive
from solvers import DRIVERS

OBLIGATIONS = 3
FAULTS = ("refuted", "error")
# The term follows the first `) Bool ` outside quotes.
INVARIANT = re.compile(rb"^\(define-fun invariant \((?:\|[^|]*\||[^|\n])*?\) Bool (.*)\)$", re.MULTILINE)


def judge(execution: Execution) -> str:
    answers = execution.stdout.split()
    if "sat" in answers:
        return "refuted"
    if execution.exceeded:
        return execution.exceeded
    if execution.exit_code or len(answers) != OBLIGATIONS:
        return "error"
    return "confirmed" if set(answers) == {"unsat"} else "unknown"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+")
    parser.add_argument("--timeout", metavar="S", type=positive, default=60, help="CPU seconds for each")
    parser.add_argument("--memory", metavar="MB", type=positive, default=4096, help="memory for each")
    parser.add_argument(
        "--python", type=Path, default=HERE.parent / ".venv/bin/python", help="the interpreter with Bitwuzla"
    )
    arguments = parser.parse_args()
    paths = sorted(path for folder in arguments.folders for path in folder.rglob("*.smt2"))
    invariants = {path: found[1] for path in paths if (found := INVARIANT.search(path.read_bytes()))}
    if not paths or len(invariants) < len(paths):
        parser.error(
            f"{min(set(paths) - set(invariants))} is no certificate" if paths else "no certificate found"
        )
    if not arguments.python.is_file():
        parser.error(f"no interpreter at {arguments.python}: run scripts/install-peers.sh, or give --python")

    limits, core = Limits(arguments.timeout, arguments.memory), max(os.sched_getaffinity(0))
    counts: Counter[str] = Counter()
    for path, invariant in invariants.items():
        command = [str(arguments.python), str(DRIVERS / "run_bitwuzla.py"), str(path)]
        execution = execute(command, limits, core, threading.Event())
        counts[status := judge(execution)] += 1
        line = f"{status:9} {execution.usage.cpu_seconds:7.3f} s {len(invariant):7} bytes  {path}"
        print(line, *execution.stderr.splitlines()[-1:], flush=True)
    summary = ", ".join(
        f"{counts[status]} {status}" for status in dict.fromkeys(["confirmed", "refuted", *counts])
    )
    median = statistics.median(map(len, invariants.values()))
    print(f"{len(paths)} certificates: {summary}; the median invariant has {median:g} bytes")
    return int(any(counts[fault] for fault in FAULTS))


if __name__ == "__main__":
    sys.exit(main())
