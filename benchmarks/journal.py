"""The results on disk: one JSON line for each finished process, only ever appended.

A result is reused only for the same solver, build, limits, problem and file contents. Of several such
lines the last one counts.
"""

import hashlib
import json
from dataclasses import asdict
from functools import cache
from pathlib import Path

from measure import Limits, Usage
from outcomes import Outcome
from problems import Problem, UsageError
from solvers import Solver


class Journal:
    def __init__(self, path: Path, limits: Limits) -> None:
        self._path = path
        self._limits = limits
        self._outcomes: dict[str, Outcome] = {}
        path.touch()
        # What follows the last newline is a line that was cut short.
        whole, newline, _ = path.read_bytes().rpartition(b"\n")
        with path.open("r+b") as file:
            file.truncate(len(whole + newline))
        for number, line in enumerate(whole.splitlines(), 1):
            try:
                record = json.loads(line)
                answers = [(label, verdict) for label, verdict in record["answers"]]
                usage = Usage(**record["usage"])
                self._outcomes[record["key"]] = Outcome(record["status"], answers, record["message"], usage)
            except (ValueError, KeyError, TypeError) as error:
                raise UsageError(f"{path}:{number} is not a result: remove it, or change --out") from error

    def get(self, solver: Solver, problem: Problem) -> Outcome | None:
        return self._outcomes.get(self._key(solver, problem))

    def add(self, solver: Solver, problem: Problem, outcome: Outcome) -> None:
        key = self._key(solver, problem)
        self._outcomes[key] = outcome
        names = {
            "solver": solver.name,
            "build": solver.build,
            "family": problem.family,
            "problem": problem.name,
        }
        with self._path.open("a") as file:
            print(
                json.dumps(names | asdict(outcome) | {"limits": asdict(self._limits), "key": key}), file=file
            )

    def _key(self, solver: Solver, problem: Problem) -> str:
        asked = (problem.name, _digest(problem.path), list(problem.questions), problem.is_malformed)
        return hashlib.sha256(repr((solver.name, solver.build, self._limits, asked)).encode()).hexdigest()[
            :24
        ]


@cache
def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
