"""The results as Markdown. A time is CPU seconds, and a contradicted answer is listed first."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from measure import Limits
from outcomes import DEFINITE, Result, contradictions
from solvers import Solver

# Refusals are routine for some peers; the journal has them all.
REFUSALS_SHOWN = 10


def findings(results: Sequence[Result]) -> list[str]:
    """Everything that makes the run a failure."""
    return [f"contradiction: {found}" for found in contradictions(results)] + [
        f"crash: {_describe(result)}" for result in results if result.outcome.status == "crash"
    ]


def markdown(results: Sequence[Result], solvers: Sequence[Solver], limits: Limits, all_goals: bool) -> str:
    builds = ", ".join(f"{solver.name} ({solver.build})" for solver in solvers)
    sections = [
        "# Benchmark run",
        f"{builds}. One core, {limits.cpu_seconds:g} s of CPU time and {limits.megabytes:g} MB a process.",
        "## Contradictions and crashes",
        _bullets(findings(results)) or "None.",
        "## Families",
        _families(results, limits),
    ]
    if all_goals:
        sections += ["## Goals by model", _models(results)]
    for solver in solvers:
        refused = [r for r in results if r.solver == solver.name and r.outcome.status == "refused"]
        if refused:
            sections += [f"## Refused by {solver.name}: {len(refused)}"]
            sections += [_bullets(map(_describe, refused[:REFUSALS_SHOWN]))]
    return "\n\n".join(sections) + "\n"


def grouped(results: Iterable[Result]) -> dict[str, dict[str, list[Result]]]:
    """By family, then by solver."""
    groups: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        groups[result.problem.family][result.solver].append(result)
    return groups


def solved_times(results: Iterable[Result]) -> dict[str, float]:
    return {r.problem.name: r.outcome.usage.cpu_seconds for r in results if r.outcome.status == "solved"}


def _families(results: Sequence[Result], limits: Limits) -> str:
    rows = []
    for family, by_solver in grouped(results).items():
        first = next(iter(by_solver.values()))
        for solver, runs in by_solver.items():
            times = solved_times(runs)
            unsolved = Counter(run.outcome.status for run in runs if run.outcome.status != "solved")
            verdicts = Counter(v for run in runs if run.problem.name in times for _, v in run.outcome.answers)
            median = statistics.median([*times.values(), *[math.inf] * unsolved.total()])
            rows.append(
                [
                    family,
                    solver,
                    f"{len(times)}/{len(runs)}",
                    f"{verdicts['sat'] + verdicts['unsafe']}/{verdicts['unsat'] + verdicts['safe']}",
                    _figure(sum(times.values()) + 2 * limits.cpu_seconds * unsolved.total()),
                    "" if runs is first else _ratio(times, solved_times(first)),
                    _figure(median) if median < math.inf else "unsolved",
                    _figure(max(run.outcome.usage.megabytes for run in runs)),
                    ", ".join(f"{count} {status}" for status, count in sorted(unsolved.items())),
                ]
            )
    header = ["family", "solver", "solved", "found/refuted", "PAR-2 (s)", "time ratio", "median (s)"]
    header += ["peak (MB)", "unsolved"]
    note = (
        "Found: `sat` or `unsafe`. Refuted: `unsat` or `safe`. "
        "Time ratio: the geometric mean against the first solver, on the problems that both solved."
    )
    return f"{_table(header, rows)}\n\n{note}"


def _ratio(times: dict[str, float], baseline: dict[str, float]) -> str:
    # The kernel reports microseconds, and so may report none.
    ratios = [max(times[name], 1e-6) / max(baseline[name], 1e-6) for name in times.keys() & baseline.keys()]
    return f"{_figure(statistics.geometric_mean(ratios))} on {len(ratios)}" if ratios else "none in common"


def _models(results: Sequence[Result]) -> str:
    rows = []
    for result in results:
        problem, usage = result.problem, result.outcome.usage
        if problem.has_goals:
            answers = result.outcome.answers
            decided = {label: v for label, v in answers if v in DEFINITE and label in problem.questions}
            verdicts = Counter(decided.values())
            confirmed = sum(problem.questions[label].expected == v for label, v in decided.items())
            counts = [
                f"{len(decided)}/{len(problem.questions)}",
                verdicts["unsafe"],
                verdicts["safe"],
                confirmed,
            ]
            figures = map(_figure, (usage.cpu_seconds, usage.megabytes))
            rows.append([problem.path.name, result.solver, *map(str, counts), *figures])
    return _table(
        ["model", "solver", "decided", "unsafe", "safe", "as expected", "time (s)", "peak (MB)"], rows
    )


def _figure(value: float) -> str:
    """At least three significant digits, down to a ten-thousandth."""
    decimals = 2 - math.floor(math.log10(value)) if value else 0
    return f"{value:,.{min(max(decimals, 0), 4)}f}"


def _table(header: list[str], rows: list[list[str]]) -> str:
    """Padded, so that it also reads well in a terminal."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _describe(result: Result) -> str:
    return f"{result.solver} on {result.problem.name}: {result.outcome.message}"


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
