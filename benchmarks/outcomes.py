"""What a finished process has said, and whether the answers of a whole run fit together.

Every definite answer is compared, also one that was followed by a timeout or a crash.
"""

import json
import signal
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from measure import Execution, Usage
from problems import ANY_TARGET, Problem

DEFINITE = ("sat", "unsat", "unsafe", "safe")
VERDICTS = (*DEFINITE, "candidate", "unknown")
# The exit code for bad usage or input.
REFUSAL = 1
MESSAGE_LENGTH = 200

# A question's label and its verdict.
Answer = tuple[str, str]


@dataclass(frozen=True)
class Outcome:
    # `solved`, `unknown`, `timeout`, `memout`, `stalled`, `refused` or `crash`.
    status: str
    answers: list[Answer]
    message: str
    usage: Usage


@dataclass(frozen=True)
class Result:
    solver: str
    problem: Problem
    outcome: Outcome


@dataclass(frozen=True)
class Contradiction:
    question: str
    # Who gave each verdict.
    claims: dict[str, list[str]]

    def __str__(self) -> str:
        sides = "; ".join(f"{verdict} by {', '.join(names)}" for verdict, names in self.claims.items())
        return f"{self.question}: {sides}"


def interpret(problem: Problem, execution: Execution) -> Outcome:
    answers, error = (
        _script_answers(execution.stdout) if problem.is_script else _json_answers(execution.stdout)
    )
    labels = {label for label, _ in answers}
    complete = bool(labels) if ANY_TARGET in problem.questions else labels >= problem.questions.keys()
    unasked = sorted(label for label in labels if not problem.question(label))
    code, message = execution.exit_code, error or execution.stderr

    if execution.exceeded:
        status, message = execution.exceeded, ""
    elif code not in (0, REFUSAL):
        ending = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        status, message = "crash", f"{ending}: {execution.stderr}"
    elif unasked:
        status, message = "crash", f"answered {unasked[0]}, which was not asked"
    elif complete:
        status = "solved" if all(verdict in DEFINITE for _, verdict in answers) else "unknown"
    elif code == REFUSAL or error:
        status = "solved" if problem.is_malformed else "refused"
    else:
        status, message = (
            "crash",
            f"ended without all its answers: {execution.stdout[-MESSAGE_LENGTH // 2 :]}",
        )
    return Outcome(status, answers, " ".join(message.split())[:MESSAGE_LENGTH], execution.usage)


def contradictions(results: Iterable[Result]) -> list[Contradiction]:
    """The questions with different answers from solvers, forms of a model or the reference."""
    claims: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        problem = result.problem
        name = result.solver if problem.is_script else f"{result.solver} on {problem.path.suffix}"
        for label, verdict in result.outcome.answers:
            if verdict in DEFINITE and (question := problem.question(label)):
                if question.identity not in claims and question.expected != "unknown":
                    claims[question.identity][question.expected].append("expected.tsv")
                claims[question.identity][verdict].append(name)
    return [Contradiction(question, dict(sides)) for question, sides in claims.items() if len(sides) > 1]


def _script_answers(output: str) -> tuple[list[Answer], str]:
    """The answers before the first error, and that error. Later ones may concern another formula."""
    answers: list[Answer] = []
    for line in map(str.strip, output.splitlines()):
        if line.startswith("(error "):
            return answers, line
        if line in ("sat", "unsat", "unknown"):
            answers.append((str(len(answers) + 1), line))
    return answers, ""


def _json_answers(output: str) -> tuple[list[Answer], str]:
    """Skips lines that hold no verdict, such as the one that a kill cut short."""
    answers = []
    for line in output.splitlines():
        try:
            report = json.loads(line)
        except json.JSONDecodeError:
            continue
        if isinstance(report, dict) and report.get("verdict") in VERDICTS:
            answers.append((str(report.get("target", 0)), report["verdict"]))
    return answers, ""
