"""Reading a solver's output, and the figures made of it."""

import unittest
from pathlib import Path

import report
from measure import Execution, Limits, Usage
from outcomes import Outcome, Result, contradictions, interpret
from problems import ANY_TARGET, Problem, Question


def script(*expected: str, name: str = "a") -> Problem:
    questions = {str(n): Question(f"{name} {n}", answer) for n, answer in enumerate(expected, 1)}
    return Problem(Path(f"{name}.smt2"), "family", questions, name)


def model(expected: str) -> Problem:
    return Problem(Path("a.hys"), "family", {ANY_TARGET: Question("a", expected)}, "a")


def outcome(
    problem: Problem, output: str, code: int = 0, exceeded: str | None = None, cpu: float = 1
) -> Outcome:
    return interpret(problem, Execution(Usage(cpu, cpu, 3), code, exceeded, output, ""))


class OutcomeTest(unittest.TestCase):
    def test_statuses(self) -> None:
        two, error = script("sat", "unknown"), '(error "no")\n'
        cases = [
            (outcome(two, "success\nsat\n((x #b1))\nunsat\n"), "solved"),
            (outcome(two, f"sat\nunsat\n{error}", code=1), "solved"),
            (outcome(two, "sat\nunknown\n"), "unknown"),
            (outcome(two, f"sat\n{error}sat\n"), "refused"),
            (outcome(two, "", code=1), "refused"),
            (outcome(two, "sat\n", code=-9, exceeded="timeout"), "timeout"),
            (outcome(two, "sat\nsat\n", code=-11), "crash"),
            (outcome(two, "", code=101), "crash"),
            (outcome(two, "sat\n"), "crash"),
            (outcome(two, "sat\nsat\nsat\n"), "crash"),
            (outcome(model("sat"), '{"target":"0","verdict":"sat"}\n'), "solved"),
            (outcome(model("sat"), '{"target":"0","verdict":"candidate"}\n'), "unknown"),
            (outcome(model("sat"), "SATISFIABLE\n"), "crash"),
            (outcome(model("error"), "", code=1), "solved"),
        ]
        self.assertEqual([found.status for found, _ in cases], [status for _, status in cases])

    def test_contradictions(self) -> None:
        def found(problem: Problem, *outputs: str) -> list[str]:
            outcomes = [outcome(problem, output, exceeded="timeout") for output in outputs]
            return list(map(str, contradictions(Result(f"s{n}", problem, o) for n, o in enumerate(outcomes))))

        two = script("sat", "unknown")
        self.assertEqual(found(two, "sat\nunsat", "unknown\nunknown", '(error "no")\nunsat'), [])
        self.assertEqual(found(two, "unsat"), ["a 1: sat by expected.tsv; unsat by s0"])
        self.assertEqual(found(two, "sat\nsat", "sat\nunsat"), ["a 2: sat by s0; unsat by s1"])
        self.assertEqual(len(found(model("error"), '{"target":"t","verdict":"safe"}\n{"targ')), 1)

    def test_figures(self) -> None:
        results = []
        for solver, times in {"first": [1, 2, 0.5, 11], "second": [2, 11, 4.0, 11]}.items():
            for number, cpu in enumerate(times):
                problem = script("sat", name=str(number))
                ran = outcome(problem, "sat", exceeded="timeout" if cpu > 10 else None, cpu=cpu)
                results.append(Result(solver, problem, ran))
        table = " ".join(report.markdown(results, [], Limits(10, 100), all_goals=False).split())
        self.assertIn("| first | 3/4 | 3/0 | 23.5 | | 1.50 | 3.00 | 1 timeout |", table)
        self.assertIn("| second | 2/4 | 2/0 | 46.0 | 4.00 on 2 | unsolved | 3.00 | 2 timeout |", table)
