#!/usr/bin/env python3
"""Runs icpsat and its peers on folders of problems, compares their answers and reports their times.

Exit status: 0 if all is well, 1 after a contradiction or a crash, 2 for bad usage, 130 if interrupted.
"""

import argparse
import json
import math
import os
import queue
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import problems
import report
import solvers
from exports import ExportError
from journal import Journal
from measure import Execution, Limits, Usage, execute
from outcomes import REFUSAL, Outcome, Result, interpret
from problems import Problem, UsageError
from solvers import Solver

HERE = Path(__file__).resolve().parent
INTERRUPTS = (signal.SIGINT, signal.SIGTERM)

Task = tuple[Solver, Problem]
Converter = Callable[[str], object]


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def count(text: str) -> int:
    positive(text)
    return int(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def names(text: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in text.split(",")))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )

    def option(flag: str, metavar: str, kind: Converter, default: str | None, meaning: str) -> None:
        text = meaning if default is None else f"{meaning} (default: {default})"
        parser.add_argument(flag, metavar=metavar, type=kind, default=default, help=text)

    def in_project(path: str) -> str:
        return os.path.relpath(HERE.parent / path)

    parser.add_argument(
        "folders", metavar="FOLDER", type=Path, nargs="+", help="a folder of problems, or a file"
    )
    option(
        "--solvers", "A,B", names, ",".join(solvers.default()), "also variants, such as icpsat:--engine=imc"
    )
    option("--icpsat", "PATH", Path, in_project("target/release/icpsat"), "the program to measure")
    option(
        "--python", "PATH", Path, in_project(".venv/bin/python"), "the interpreter with peers and matplotlib"
    )
    option("--timeout", "S", positive, "10", "CPU seconds for each process")
    option("--memory", "MB", positive, "4096", "resident memory for each process")
    option("--jobs", "N", count, "1", "processes at a time, each on a core of its own")
    option("--match", "REGEX", pattern, None, "only problems whose path or target matches")
    option("--sample", "N", count, None, "only N problems of each family, always the same")
    option("--out", "DIR", Path, in_project("benchmarks/results"), "for the results; a run resumes from them")
    option("--redo", "A,B", names, None, "measure these solvers again even where there are results")
    parser.add_argument(
        "--all-goals", action="store_true", help="a process for each model, not each timed goal"
    )
    return parser.parse_args()


def measure_all(tasks: Sequence[Task], limits: Limits, cores: Sequence[int], journal: Journal) -> None:
    free: queue.SimpleQueue[int] = queue.SimpleQueue()
    for core in cores:
        free.put(core)
    cancel = threading.Event()

    def measure(solver: Solver, problem: Problem) -> Outcome:
        core = free.get()
        try:
            call = solver.call(problem)
            return interpret(problem, call.translate(execute(call.command, limits, core, cancel)))
        except ExportError as error:
            return interpret(problem, Execution(Usage(0, 0, 0), REFUSAL, None, "", str(error)))
        finally:
            free.put(core)

    pool = ThreadPoolExecutor(len(cores))
    try:
        running = {pool.submit(measure, *task): task for task in tasks}
        for number, future in enumerate(as_completed(running), 1):
            (solver, problem), outcome = running[future], future.result()
            journal.add(solver, problem, outcome)
            faults = report.findings([Result(solver.name, problem, outcome)])
            line = f"{outcome.status:8} {outcome.usage.cpu_seconds:7.3f} s  {solver.name}  {problem.name}"
            print(f"[{number}/{len(tasks)}] {line}", *faults, sep="\n", file=sys.stderr)
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)


def plot(results: Sequence[Result], arguments: argparse.Namespace) -> None:
    families = [
        {
            "name": family,
            "size": max(map(len, by_solver.values())),
            "times": {solver: list(report.solved_times(runs).values()) for solver, runs in by_solver.items()},
        }
        for family, by_solver in report.grouped(results).items()
    ]
    data = json.dumps({"limit": arguments.timeout, "solvers": arguments.solvers, "families": families})
    images = [arguments.out / "cactus.svg", arguments.out / "cactus.png"]
    for image in images:
        image.unlink(missing_ok=True)
    try:
        command = [arguments.python, HERE / "cactus.py", *images]
        subprocess.run(command, input=data, text=True, capture_output=True, check=True)
    except OSError as error:
        print(f"no plot: {error}; run scripts/install-peers.sh, or give --python", file=sys.stderr)
    except subprocess.CalledProcessError as error:
        print("no plot:", *error.stderr.splitlines()[-1:], file=sys.stderr)


def run(arguments: argparse.Namespace) -> int:
    cores = sorted(os.sched_getaffinity(0))
    if arguments.jobs > len(cores):
        raise UsageError(f"--jobs {arguments.jobs} needs as many cores, and {len(cores)} are available")
    redo = set(arguments.redo or [])
    if strangers := redo - set(arguments.solvers):
        raise UsageError(f"--redo names {min(strangers)}, which is not among --solvers")
    chosen = problems.find(arguments.folders, arguments.all_goals)
    if arguments.match:
        chosen = [problem for problem in chosen if arguments.match.search(problem.name)]
    if arguments.sample:
        chosen = problems.sample(chosen, arguments.sample)

    limits = Limits(arguments.timeout, arguments.memory)
    arguments.out.mkdir(parents=True, exist_ok=True)
    journal = Journal(arguments.out / "results.jsonl", limits)
    with tempfile.TemporaryDirectory(dir=arguments.out) as scratch:
        tools = solvers.Tools(arguments.icpsat.absolute(), arguments.python, Path(scratch))
        suffixes = {problem.path.suffix for problem in chosen}
        entrants = [
            solvers.create(name, tools) for name in arguments.solvers if solvers.reads(name) & suffixes
        ]
        # The solvers take turns, so that a change in the machine's load falls on all alike.
        tasks = [
            (s, problem)
            for problem in chosen
            for s in entrants
            if problem.path.suffix in solvers.reads(s.name)
        ]
        if not tasks:
            raise UsageError("nothing to run: no chosen solver reads a chosen problem")
        pending = [task for task in tasks if task[0].name in redo or not journal.get(*task)]
        print(f"{len(pending)} processes to run, {len(tasks) - len(pending)} results reused", file=sys.stderr)
        measure_all(pending, limits, cores[-arguments.jobs :], journal)

    results = [
        Result(s.name, problem, outcome) for s, problem in tasks if (outcome := journal.get(s, problem))
    ]
    text = report.markdown(results, entrants, limits, arguments.all_goals)
    (arguments.out / "report.md").write_text(text, encoding="utf-8")
    print(text, end="", flush=True)
    plot(results, arguments)
    return 1 if report.findings(results) else 0


def interrupt_once(*_: object) -> None:
    """A second interrupt would cut short the ending of the solvers."""
    for number in INTERRUPTS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> int:
    for number in INTERRUPTS:
        signal.signal(number, interrupt_once)
    try:
        return run(parse_arguments())
    except (UsageError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted; the same command resumes", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
