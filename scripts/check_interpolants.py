"""Has Bitwuzla, cvc5 and Z3 parse and confirm icpsat's interpolants, and compares sizes with Bitwuzla's.

A file that asks for interpolants over named assertions is run as it is. Any other must be one
unsatisfiable query, and is cut at random. The exit status is 1 if an interpolant is wrong or unreadable.
"""

import argparse
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TOKEN = re.compile(r';.*|\|[^|]*\||"[^"]*"|[()]|[^\s();|"]+')
DRIVERS = Path(__file__).parent.parent / "benchmarks" / "peers"
INTRODUCTIONS = {"declare-const", "declare-fun", "declare-sort", "define-fun", "define-sort"}
REQUESTS = {"get-interpolant", "get-interpolants"}
PREAMBLE = "(set-option :produce-interpolants true)\n"


def tokens(text: str) -> list[str]:
    return [token for token in TOKEN.findall(text) if not token.startswith(";")]


def expressions(text: str) -> list[str]:
    """The outermost expressions of a text."""
    found, depth, start = [], 0, 0
    for token in TOKEN.finditer(text):
        start = start if depth else token.start()
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0 and not token[0].startswith(";"):
            found.append(text[start : token.end()])
    return found


def items(expression: str) -> list[str]:
    return expressions(expression[1:-1]) if expression.startswith("(") else [expression]


def conjunction(formulas: list[str]) -> str:
    return f"(and true true {' '.join(formulas)})"


def reached(formulas: list[str], bodies: dict[str, str]) -> set[str]:
    """The tokens of the formulas and of the definitions that they use."""
    found: set[str] = set()
    pending = list(formulas)
    while pending:
        new = set(tokens(pending.pop())) - found
        found |= new
        pending += [bodies[token] for token in new if token in bodies]
    return found


def random_cut(text: str, rng: random.Random) -> str:
    """A script that asks for an interpolant after a random number of conjuncts.

    Every operation on floats gets a variable of its own, as in a program's path, and the conjuncts are put
    in the order in which their values are computed.
    """
    header, conjuncts, bodies, pending, ages = [], [], {}, [], {}
    for command in expressions(text):
        match items(command):
            case ["define-fun", name, "()", sort, body] if sort != "Bool" and body.startswith("(fp."):
                header.append(f"(declare-fun {name} () {sort})")
                conjuncts.append(f"(= {name} {body})")
                ages[name] = len(header)
            case ["assert", formula]:
                pending.append(formula)
            case [head, name, *rest] if head in INTRODUCTIONS:
                header.append(command)
                if head == "define-fun":
                    bodies[name] = rest[-1]
                else:
                    ages[name] = len(header)
    while pending:
        formula = pending.pop()
        match items(bodies.get(formula, formula)):
            case ["and", *operands]:
                pending += operands
            case _:
                conjuncts.append(formula)
    conjuncts.sort(key=lambda conjunct: max(ages.get(token, 0) for token in reached([conjunct], bodies)))
    cut = rng.randint(1, max(1, len(conjuncts) - 1))
    before, after = conjunction(conjuncts[:cut]), conjunction(conjuncts[cut:])
    query = [f"(assert (! {before} :named before))", f"(assert {after})", "(check-sat)"]
    return PREAMBLE + "\n".join([*header, *query, "(get-interpolant (before))\n"])


@dataclass(frozen=True)
class Problem:
    """What one command asks to be interpolated."""

    introductions: list[str]
    parts: list[list[str]]
    is_sequence: bool

    def keeps_to_shared(self, interpolants: list[str]) -> bool:
        commands = [items(command) for command in self.introductions]
        bodies = {command[1]: command[-1] for command in commands if command[0] == "define-fun"}
        symbols = {command[1] for command in commands if command[0] in {"declare-const", "declare-fun"}}
        used = [reached(part, bodies) for part in self.parts]
        return all(
            symbols & set(tokens(interpolant)) <= set().union(*used[:cut]) & set().union(*used[cut:])
            for cut, interpolant in enumerate(interpolants, 1)
        )

    def obligations(self, interpolants: list[str]) -> Iterator[str]:
        """Scripts without their `check-sat`, which are all unsatisfiable if the interpolants are right."""
        chain = ["true", *interpolants, "false"]
        for premise, part, conclusion in zip(chain[:-1], self.parts, chain[1:], strict=True):
            formula = conjunction([premise, *part, f"(not {conclusion})"])
            script = "\n".join(["(set-logic QF_ABVFP)", *self.introductions, f"(assert {formula})\n"])
            # cvc5 refuses symbols that start with `@`, in the input too.
            yield re.sub(r"(?<=[\s(])@", "_@", script)


def problems(script: str) -> Iterator[Problem | None]:
    """For each command that has a response of interest: its problem, or `None` for a `check-sat`."""
    levels: list[list[str]] = [[]]
    for command in expressions(script):
        head, *arguments = items(command)
        if head == "push":
            levels += [[] for _ in range(int(arguments[0]))]
        elif head == "pop":
            del levels[len(levels) - int(arguments[0]) :]
        elif head == "assert" or head in INTRODUCTIONS:
            levels[-1].append(command)
        elif head == "check-sat":
            yield None
        elif head in REQUESTS:
            owners = {name: index for index, names in enumerate(arguments) for name in items(names)}
            problem = Problem([], [[] for _ in range(len(arguments) + 1)], head == "get-interpolants")
            for earlier in (command for level in levels for command in level):
                match items(earlier):
                    case ["assert", formula]:
                        problem.parts[owners.get(items(formula)[-1], -1)].append(formula)
                    case _:
                        problem.introductions.append(earlier)
            yield problem


def run(command: list[str], script: str, seconds: int) -> tuple[list[str], bool]:
    """The responses within this much CPU time, and whether the solver got to the end."""
    with tempfile.NamedTemporaryFile("w", suffix=".smt2") as file:
        file.write(script)
        file.flush()
        done = subprocess.run(
            [*command, file.name],
            capture_output=True,
            text=True,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds)),
        )
    return [
        response for response in expressions(done.stdout) if response != "unsupported"
    ], not done.returncode


def verdict(peer: list[str], obligations: list[str], seconds: int) -> str:
    answers = [run(peer, f"{obligation}(check-sat)\n", seconds)[0] for obligation in obligations]
    if ["sat"] in answers:
        return "refuted"
    unsettled = [script for script, answer in zip(obligations, answers, strict=True) if answer != ["unsat"]]
    if any(run(peer, script, seconds) != ([], True) for script in unsettled):
        return "unreadable"
    return "open" if unsettled else "confirmed"


def size(response: str) -> int:
    return len(" ".join(response.split()))


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--icpsat", default="target/release/icpsat")
    parser.add_argument(
        "--python", type=Path, default=Path(".venv/bin/python"), help="the one with the peers"
    )
    parser.add_argument("--cuts", type=int, default=1, help="for each file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=int, default=10, help="of CPU time for each run of icpsat")
    parser.add_argument("--peer-seconds", type=int, default=2, help="of CPU time for each run of a peer")
    return parser.parse_args()


def scripts(options: argparse.Namespace) -> Iterator[tuple[str, str]]:
    for path in options.files:
        text, rng = path.read_text(), random.Random(f"{options.seed} {path.name}")
        if REQUESTS & set(tokens(text)):
            yield path.name, text
        else:
            yield from ((f"{path.name} cut {cut}", random_cut(text, rng)) for cut in range(options.cuts))


def main() -> int:
    options = arguments()
    peers = {name: [str(options.python), str(DRIVERS / f"run_{name}.py")] for name in ["bitwuzla", "cvc5"]}
    peers["z3"] = [str(options.python.with_name("z3"))]
    counts: Counter[str] = Counter()
    ratios = []
    for name, script in scripts(options):
        ours = iter(run([options.icpsat, "--jobs", "1"], script, options.seconds)[0])
        theirs = iter(run(peers["bitwuzla"], script, options.peer_seconds)[0])
        answer = ""
        for problem in problems(script):
            response = next(ours, "(error)")
            # After `sat` there is no interpolant, and Bitwuzla gives no response.
            if problem and answer == "sat":
                continue
            rival = next(theirs, "(error)")
            if problem is None:
                answer = response
                continue
            outcomes = ["none"]
            if not response.startswith("(error"):
                interpolants = items(response) if problem.is_sequence else [response]
                obligations = list(problem.obligations(interpolants))
                outcomes = ["shared" if problem.keeps_to_shared(interpolants) else "private"]
                outcomes += [f"{it} {verdict(peers[it], obligations, options.peer_seconds)}" for it in peers]
            sizes = [None if text.startswith("(error") else size(text) for text in (response, rival)]
            if sizes[0] and sizes[1]:
                ratios.append(sizes[0] / sizes[1])
            counts.update(outcomes)
            print(f"{name}: {sizes[0]} bytes, Bitwuzla's {sizes[1]}; {', '.join(outcomes)}", flush=True)
    print(*(f"{outcome}: {count}" for outcome, count in sorted(counts.items())), sep="\n")
    if ratios:
        print(f"median size over Bitwuzla's: {statistics.median(ratios):.3g}, of {len(ratios)}")
    return any(outcome.endswith(("private", "refuted", "unreadable")) for outcome in counts)


if __name__ == "__main__":
    sys.exit(main())
