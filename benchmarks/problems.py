"""Finding the problems in a folder, with their reference answers.

A problem is the work of one process. It asks questions: each `check-sat` of a script, or each target of a
model. A question has one identity in every problem that asks it, so that all its answers can be compared.
"""

import csv
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

SCRIPT = ".smt2"
PROGRAMS = (".c", ".i")
# The column of `expected.tsv` that names a goal in each form of a model.
GOAL_COLUMNS = {".hys": "target", ".vmt": "property"}
SUFFIXES = (SCRIPT, *GOAL_COLUMNS, *PROGRAMS)
# If a table has this column, only the goals with an entry in it are timed.
TIMED_COLUMN = "bitwuzla"
# The label of a reference answer that holds for whatever targets a model has.
ANY_TARGET = "*"
# The reference answer for an input that must be refused.
MALFORMED = "error"

# Comments, strings and quoted symbols are matched only to skip what they contain.
COMMANDS = re.compile(rb';[^\n]*|"[^"]*"|\|[^|]*\||\(\s*(check-sat(?:-assuming)?|push|exit)(?=[\s();])')

Row = dict[str, str]


class UsageError(Exception):
    """A fault in the arguments, or in a file that they name."""


@dataclass(frozen=True)
class Question:
    identity: str
    expected: str = "unknown"


@dataclass(frozen=True)
class Problem:
    path: Path
    family: str
    # By the label that a solver's answer carries: a script's answers are numbered from 1.
    questions: Mapping[str, Question]
    # Decides the order of sampling; the same for both forms of a model, wherever the folder lies.
    sample_key: str
    target: str | None = None
    incremental: bool = False

    @property
    def name(self) -> str:
        return f"{self.path} --target {self.target}" if self.target else str(self.path)

    @property
    def is_script(self) -> bool:
        return self.path.suffix == SCRIPT

    @property
    def has_goals(self) -> bool:
        return not self.is_script and ANY_TARGET not in self.questions

    @property
    def is_malformed(self) -> bool:
        return any(question.expected == MALFORMED for question in self.questions.values())

    def question(self, label: str) -> Question | None:
        """What an answer with this label answers, if it was asked."""
        if wildcard := self.questions.get(ANY_TARGET):
            return replace(wildcard, identity=f"{self.path}, target {label}")
        return self.questions.get(label)


def find(folders: Iterable[Path], all_goals: bool = False) -> list[Problem]:
    """The problems in these folders or files, each once, family by family."""
    found: dict[str, Problem] = {}
    for folder in folders:
        paths = sorted(folder.resolve().rglob("*")) if folder.is_dir() else [folder.resolve()]
        paths = [path for path in paths if path.suffix in SUFFIXES and path.is_file()]
        if not paths:
            raise UsageError(f"no .smt2, .hys, .vmt, .c or .i file at {folder}")
        top = folder.resolve() if folder.is_dir() else paths[0].parent
        found |= {problem.name: problem for path in paths for problem in _problems(path, top, all_goals)}

    languages = defaultdict(set)
    for problem in found.values():
        languages[problem.family].add(".c" if problem.path.suffix in PROGRAMS else problem.path.suffix)
    problems = [
        replace(p, family=f"{p.family} ({p.path.suffix[1:]})") if len(languages[p.family]) > 1 else p
        for p in found.values()
    ]
    return sorted(problems, key=lambda problem: problem.family)


def by_family(problems: Iterable[Problem]) -> dict[str, list[Problem]]:
    families = defaultdict(list)
    for problem in problems:
        families[problem.family].append(problem)
    return families


def sample(problems: Iterable[Problem], count: int) -> list[Problem]:
    """`count` problems of each family: always the same ones, and among those of any larger sample."""

    def shuffled(problem: Problem) -> bytes:
        return hashlib.sha256(problem.sample_key.encode()).digest()

    return [p for family in by_family(problems).values() for p in sorted(family, key=shuffled)[:count]]


def _problems(path: Path, top: Path, all_goals: bool) -> Iterator[Problem]:
    root = next((folder for folder in path.parents if (folder / "expected.tsv").is_file()), top)
    relative = path.relative_to(root)
    # A family is a folder directly under the table's, or the folder asked for if that is deeper.
    folder = max(root.joinpath(*relative.parent.parts[:1]), top, key=lambda folder: len(folder.parts))
    family = folder.relative_to(root.parent).as_posix()
    key = relative.with_suffix("").as_posix()
    files, models = _table(root / "expected.tsv")
    expected = files.get(relative.as_posix(), "unknown")

    if path.suffix == SCRIPT:
        yield _script(path, family, key, expected)
    elif goals := models.get(key):
        column = GOAL_COLUMNS[path.suffix]
        questions = {g[column]: Question(f"{root / key}, goal {g['target']}", g["expected"]) for g in goals}
        if all_goals:
            yield Problem(path, family, questions, key)
            return
        for goal in goals:
            if TIMED_COLUMN not in goal or goal[TIMED_COLUMN]:
                label = goal[column]
                yield Problem(path, family, {label: questions[label]}, f"{key} {goal['target']}", label)
    else:
        yield Problem(path, family, {ANY_TARGET: Question(str(path), expected)}, key)


def _script(path: Path, family: str, key: str, expected: str) -> Problem:
    commands = [command for command in COMMANDS.findall(path.read_bytes()) if command] + [b"exit"]
    commands = commands[: commands.index(b"exit")]
    count = sum(command != b"push" for command in commands)
    answers = [expected] * max(count, 1) if expected in ("unknown", MALFORMED) else expected.split(",")
    if len(answers) != max(count, 1):
        raise UsageError(
            f"{path} has {count} check-sat commands, but expected.tsv has {len(answers)} answers"
        )
    questions = {
        str(number): Question(f"{path}, check {number}", answer) for number, answer in enumerate(answers, 1)
    }
    asked = questions if count or expected == MALFORMED else {}
    return Problem(path, family, asked, key, incremental=len(commands) > 1)


@cache
def _table(path: Path) -> tuple[dict[str, str], dict[str, list[Row]]]:
    """The reference answer of each file, or the rows of each model."""
    if not path.is_file():
        return {}, {}
    reader = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(), delimiter="\t", restval="")
    columns = set(reader.fieldnames or [])
    rows = [{**row, "expected": row.get("expected") or "unknown"} for row in reader]
    if columns >= {"file", "expected"}:
        return {row["file"]: row["expected"] for row in rows}, {}
    if columns >= {"model", "expected", *GOAL_COLUMNS.values()}:
        models = defaultdict(list)
        for row in rows:
            models[row["model"]].append(row)
        return {}, models
    raise UsageError(f"{path} needs the columns file and expected, or model, property, target and expected")
