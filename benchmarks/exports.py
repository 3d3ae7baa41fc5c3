"""Baselines that read what `icpsat convert` makes of a problem.

The conversion happens before the clock starts, and each program is measured as a process of its own. Its
answer is put into icpsat's words afterwards.
"""

import json
import re
import subprocess
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from measure import Execution
from problems import Problem

# An export of the largest systems takes seconds.
CONVERSION_SECONDS = 120


class ExportError(Exception):
    """The problem cannot be given to a baseline."""


@dataclass(frozen=True)
class Export:
    """One file for a baseline."""

    name: str
    # For `icpsat convert`.
    arguments: Sequence[str]

    def write(self, icpsat: Path, problem: Problem, folder: Path) -> Path:
        """A thread measures one process at a time, so its next export replaces this one."""
        path = folder / f"{threading.get_ident()}-{self.name}"
        target = [f"--target={problem.target}"] if problem.target else []
        command = [str(icpsat), "convert", "-n", *self.arguments, *target, str(problem.path)]
        try:
            with path.open("wb") as file:
                pipe = subprocess.PIPE
                subprocess.run(command, stdout=file, stderr=pipe, timeout=CONVERSION_SECONDS, check=True)
        except subprocess.SubprocessError as error:
            complaint = getattr(error, "stderr", None) or b""
            raise ExportError(complaint.decode(errors="replace") or str(error)) from error
        return path


def only_output(aiger: Path) -> str:
    """The name of the one target of an AIGER file, which is its last symbol."""
    content = aiger.read_bytes()
    if content.split(maxsplit=5)[4] != b"1":
        raise ExportError("expected a system with one target")
    return content.rpartition(b"o0 ")[2].removesuffix(b"\n").decode()


def with_verdict(execution: Execution, target: str | None, verdict: str | None) -> Execution:
    """The execution as that of icpsat with this verdict, on a script if there is no target."""
    if verdict is None:
        return execution
    line = verdict if target is None else json.dumps({"target": target, "verdict": verdict})
    return replace(execution, exit_code=0, stdout=line)


def first_match(patterns: Mapping[str, str], text: str) -> str | None:
    """The verdict whose pattern the text has."""
    return next((verdict for verdict, pattern in patterns.items() if re.search(pattern, text)), None)
