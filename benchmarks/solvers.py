"""The solvers: how each is started, and how its build is recognised.

To add one, write a function from `Tools` to `Solver` and enter it in `SOLVERS`. It must answer scripts as
SMT-LIB says, and models with icpsat's JSON lines, or have its answers translated.
"""

import hashlib
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from exports import Export, ExportError, first_match, only_output, with_verdict
from measure import Execution
from problems import GOAL_COLUMNS, SCRIPT, SUFFIXES, Problem, UsageError

DRIVERS = Path(__file__).resolve().parent / "peers"
# The solvers that come from outside the peers' environment, and the names of their programs.
PROGRAMS = {"abc": "berkeley-abc", "ric3": "rIC3", "varisat": "varisat"}

AIGER = Export("model.aig", ["--to=aiger"])
DIMACS = Export("formula.cnf", ["--to=dimacs"])
# Bitwuzla's bounded model checking gives up past this depth.
BMC = Export("bmc.smt2", ["--to=smt2", "--queries=bmc", "--max-depth=2000"])
INDUCTION = Export("induction.smt2", ["--to=smt2", "--queries=induction"])

ABC_VERDICTS = {"safe": r"Property proved", "unsafe": r"was asserted in frame", "unknown": r"UNDECIDED"}
# By exit status, as in the competitions.
RIC3_VERDICTS = {10: "unsafe", 20: "safe"}
VARISAT_VERDICTS = {10: "sat", 20: "unsat"}


@dataclass(frozen=True)
class Tools:
    icpsat: Path
    # The interpreter of the environment that holds the peers.
    python: Path
    # A folder that lasts as long as the run.
    scratch: Path


@dataclass(frozen=True)
class Call:
    command: list[str]
    # Puts what the process has said into the words of SMT-LIB or of icpsat.
    translate: Callable[[Execution], Execution] = lambda execution: execution


# From a problem and a variant's arguments. It may raise `ExportError`.
Prepare = Callable[[Problem, Sequence[str]], Call]


@dataclass(frozen=True)
class Solver:
    name: str
    # Changes whenever the program does, so that old results are not taken for new ones.
    build: str
    prepare: Prepare
    arguments: tuple[str, ...] = ()

    def call(self, problem: Problem) -> Call:
        return self.prepare(problem, self.arguments)


def _direct(start: Callable[[Problem], list[str]]) -> Prepare:
    """For a command that takes the variant's arguments and then the problem's own file."""
    return lambda problem, arguments: Call([*start(problem), *arguments, str(problem.path)])


@cache
def _own_icpsat(tools: Tools) -> Path:
    """A copy, so that building during a run does not change what is measured."""
    if not shutil.which(tools.icpsat):
        raise UsageError(f"no program at {tools.icpsat}: run `cargo build --release`, or give --icpsat")
    return Path(shutil.copy(tools.icpsat, tools.scratch))


def _icpsat(tools: Tools) -> Solver:
    program = _own_icpsat(tools)

    def start(problem: Problem) -> list[str]:
        output = [] if problem.is_script else ["--json"]
        target = ["--target", problem.target] if problem.target else []
        return [str(program), "--jobs", "1", *output, *target]

    return Solver("icpsat", _digest(program), _direct(start))


def _bitwuzla(tools: Tools) -> Solver:
    command = [str(tools.python), str(DRIVERS / "run_bitwuzla.py")]
    return Solver("bitwuzla", _version(tools, "bitwuzla"), _direct(lambda _: command))


def _cvc5(tools: Tools) -> Solver:
    # Incremental mode turns off some preprocessing, so it is on only where a script needs it.
    command = [str(tools.python), str(DRIVERS / "run_cvc5.py")]
    return Solver(
        "cvc5", _version(tools, "cvc5"), _direct(lambda p: [*command, f"incremental={p.incremental}".lower()])
    )


def _z3(tools: Tools) -> Solver:
    return Solver("z3", _version(tools, "z3-solver"), _direct(lambda _: [str(tools.python.with_name("z3"))]))


def _bitwuzla_kind(tools: Tools) -> Solver:
    icpsat, command = _own_icpsat(tools), [str(tools.python), str(DRIVERS / "run_bitwuzla_kind.py")]

    def prepare(problem: Problem, arguments: Sequence[str]) -> Call:
        scripts = [str(export.write(icpsat, problem, tools.scratch)) for export in (BMC, INDUCTION)]
        return Call([*command, *arguments, *scripts])

    return Solver("bitwuzla-kind", _version(tools, "bitwuzla"), prepare)


def _abc(tools: Tools) -> Solver:
    icpsat, program = _own_icpsat(tools), _installed("abc")

    def prepare(problem: Problem, arguments: Sequence[str]) -> Call:
        model = AIGER.write(icpsat, problem, tools.scratch)
        target, script = only_output(model), f'read_aiger "{model}"; pdr {" ".join(arguments)}'
        return Call(
            [str(program), "-s", "-q", script],
            lambda done: with_verdict(done, target, first_match(ABC_VERDICTS, done.stdout)),
        )

    return Solver("abc", _digest(program), prepare)


def _ric3(tools: Tools) -> Solver:
    icpsat, program = _own_icpsat(tools), _installed("ric3")

    def prepare(problem: Problem, arguments: Sequence[str]) -> Call:
        model = AIGER.write(icpsat, problem, tools.scratch)
        target = only_output(model)
        # Its default is a portfolio of processes, which would share the one core.
        return Call(
            [str(program), *(arguments or ["-e", "ic3"]), str(model)],
            lambda done: with_verdict(done, target, RIC3_VERDICTS.get(done.exit_code)),
        )

    return Solver("ric3", _digest(program), prepare)


def _varisat(tools: Tools) -> Solver:
    icpsat, program = _own_icpsat(tools), _installed("varisat")

    def prepare(problem: Problem, arguments: Sequence[str]) -> Call:
        if not problem.questions:
            raise ExportError("the script asks nothing")
        return Call(
            [str(program), *arguments, str(DIMACS.write(icpsat, problem, tools.scratch))],
            lambda done: with_verdict(done, None, VARISAT_VERDICTS.get(done.exit_code)),
        )

    return Solver("varisat", _digest(program), prepare)


# How each solver is set up, and the suffixes of the files that it reads.
SOLVERS = {
    "icpsat": (_icpsat, {*SUFFIXES}),
    "bitwuzla": (_bitwuzla, {SCRIPT}),
    "cvc5": (_cvc5, {SCRIPT}),
    "z3": (_z3, {SCRIPT}),
    "bitwuzla-kind": (_bitwuzla_kind, {*GOAL_COLUMNS}),
    "abc": (_abc, {*GOAL_COLUMNS}),
    "ric3": (_ric3, {*GOAL_COLUMNS}),
    "varisat": (_varisat, {SCRIPT}),
}


def default() -> list[str]:
    """Every solver, but for those whose programs are not installed."""
    return [name for name in SOLVERS if name not in PROGRAMS or shutil.which(PROGRAMS[name])]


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


def _installed(name: str) -> Path:
    if program := shutil.which(PROGRAMS[name]):
        return Path(program)
    raise UsageError(f"{name} needs the program {PROGRAMS[name]}: see benchmarks/README.md")


def _digest(program: Path) -> str:
    return f"sha256 {hashlib.sha256(program.read_bytes()).hexdigest()[:12]}"


def _version(tools: Tools, package: str) -> str:
    query = f"import importlib.metadata as m; print(m.version({package!r}))"
    try:
        return subprocess.check_output(
            [tools.python, "-c", query], stderr=subprocess.DEVNULL, text=True
        ).strip()
    except (OSError, subprocess.CalledProcessError) as error:
        advice = "run scripts/install-peers.sh, or give --python"
        raise UsageError(f"{package} is not installed for {tools.python}: {advice}") from error
