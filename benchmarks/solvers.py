"""The solvers: how each is started, and how its build is recognised.

To add one, write a function from `Tools` to `Solver` and enter it in `SOLVERS`. It must answer scripts as
SMT-LIB says, and models with icpsat's JSON lines.
"""

import hashlib
import shlex
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from problems import GOAL_COLUMNS, SCRIPT, Problem, UsageError

DRIVERS = Path(__file__).resolve().parent / "peers"


@dataclass(frozen=True)
class Tools:
    icpsat: Path
    # The interpreter of the environment that holds the peers.
    python: Path
    # A folder that lasts as long as the run.
    scratch: Path


@dataclass(frozen=True)
class Solver:
    name: str
    # Changes whenever the program does, so that old results are not taken for new ones.
    build: str
    # The command, without the variant's arguments and the file.
    start: Callable[[Problem], list[str]]
    arguments: tuple[str, ...] = ()

    def command(self, problem: Problem) -> list[str]:
        return [*self.start(problem), *self.arguments, str(problem.path)]


def _icpsat(tools: Tools) -> Solver:
    if not shutil.which(tools.icpsat):
        raise UsageError(f"no program at {tools.icpsat}: run `cargo build --release`, or give --icpsat")
    # A copy, so that building during a run does not change what is measured.
    program = Path(shutil.copy(tools.icpsat, tools.scratch))

    def start(problem: Problem) -> list[str]:
        output = [] if problem.is_script else ["--json"]
        target = ["--target", problem.target] if problem.target else []
        return [str(program), "--jobs", "1", *output, *target]

    digest = hashlib.sha256(program.read_bytes()).hexdigest()
    return Solver("icpsat", f"sha256 {digest[:12]}", start)


def _bitwuzla(tools: Tools) -> Solver:
    command = [str(tools.python), str(DRIVERS / "run_bitwuzla.py")]
    return Solver("bitwuzla", _version(tools, "bitwuzla"), lambda _: command)


def _cvc5(tools: Tools) -> Solver:
    # Incremental mode turns off some preprocessing, so it is on only where a script needs it.
    command = [str(tools.python), str(DRIVERS / "run_cvc5.py")]
    return Solver(
        "cvc5", _version(tools, "cvc5"), lambda p: [*command, f"incremental={p.incremental}".lower()]
    )


def _z3(tools: Tools) -> Solver:
    return Solver("z3", _version(tools, "z3-solver"), lambda _: [str(tools.python.with_name("z3"))])


# How each solver is set up, and the suffixes of the files that it reads.
SOLVERS = {
    "icpsat": (_icpsat, {SCRIPT, *GOAL_COLUMNS}),
    "bitwuzla": (_bitwuzla, {SCRIPT}),
    "cvc5": (_cvc5, {SCRIPT}),
    "z3": (_z3, {SCRIPT}),
}


def reads(name: str) -> set[str]:
    """The suffixes of the files that a solver reads."""
    kind, _ = _split(name)
    return SOLVERS[kind][1]


def create(name: str, tools: Tools) -> Solver:
    kind, arguments = _split(name)
    return replace(SOLVERS[kind][0](tools), name=name, arguments=arguments)


def _split(name: str) -> tuple[str, tuple[str, ...]]:
    """A name is `SOLVER`, or `SOLVER:ARGUMENTS` for a variant."""
    kind, _, arguments = name.partition(":")
    if kind not in SOLVERS:
        raise UsageError(f"unknown solver {kind!r}: choose from {', '.join(SOLVERS)}")
    try:
        return kind, tuple(shlex.split(arguments))
    except ValueError as error:
        raise UsageError(f"cannot read the arguments of {name}: {error}") from error


def _version(tools: Tools, package: str) -> str:
    query = f"import importlib.metadata as m; print(m.version({package!r}))"
    try:
        return subprocess.check_output(
            [tools.python, "-c", query], stderr=subprocess.DEVNULL, text=True
        ).strip()
    except (OSError, subprocess.CalledProcessError) as error:
        advice = "run scripts/install-peers.sh, or give --python"
        raise UsageError(f"{package} is not installed for {tools.python}: {advice}") from error
