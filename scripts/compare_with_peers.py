"""Compares icpsat with Bitwuzla on seeded random formulas; cvc5 settles a disagreement.

Run it with `.venv/bin/python`, after `scripts/install-peers.sh` and `cargo build --release`. It fails if
icpsat crashes, or gives an answer that Bitwuzla contradicts and cvc5 does not confirm.
"""

import argparse
import subprocess
import sys
from collections import Counter
from enum import StrEnum
from pathlib import Path

import bitwuzla

from random_formulas import formula

ROOT = Path(__file__).resolve().parent.parent
ANSWERS = {"sat", "unsat"}
# Local search finds most models before the other techniques can wrongly exclude them.
CONFIGURATIONS = [[], ["--without", "local-search"]]
# A process that runs this long has hung.
PATIENCE_SECONDS = 30


class Outcome(StrEnum):
    SAT = "agreed on sat"
    UNSAT = "agreed on unsat"
    OPEN_FOR_ICPSAT = "undecided by icpsat"
    OPEN_FOR_BITWUZLA = "undecided by Bitwuzla"
    OPEN_FOR_BOTH = "undecided by both"
    OVERRULED = "disagreed, and cvc5 sides with icpsat"
    WRONG = "disagreed"
    CRASHED = "crashed"


FAILURES = {Outcome.WRONG, Outcome.CRASHED}


def run(command: list[str], script: str = "") -> str:
    """What a solver prints, or how it failed."""
    try:
        result = subprocess.run(
            command, input=script, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        return str(error)
    return result.stdout.strip()


def ask_bitwuzla(assertions: str, seconds: float) -> str:
    options = bitwuzla.Options()
    options.set(bitwuzla.Option.TIME_LIMIT_PER, round(seconds * 1000))
    parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
    parser.parse(assertions, False, False)
    return str(parser.bitwuzla().check_sat())


def ask_cvc5(path: Path) -> str:
    cvc5 = ROOT / "benchmarks/peers/run_cvc5.py"
    return run([sys.executable, str(cvc5), "fp-exp=true", "arrays-exp=true", str(path)])


def judge(ours: set[str], theirs: str) -> Outcome:
    """Compares the answers of icpsat in all configurations with Bitwuzla's, and with each other."""
    if ours - ANSWERS - {"unknown"}:
        return Outcome.CRASHED
    if ours | {theirs} >= ANSWERS:
        return Outcome.WRONG
    if theirs not in ANSWERS:
        return Outcome.OPEN_FOR_BITWUZLA if ours & ANSWERS else Outcome.OPEN_FOR_BOTH
    if theirs not in ours:
        return Outcome.OPEN_FOR_ICPSAT
    return Outcome.SAT if theirs == "sat" else Outcome.UNSAT


def compare(seed: int, icpsat: Path, seconds: float, folder: Path) -> Outcome:
    assertions = formula(seed)
    script = assertions + "(check-sat)\n"
    command = [str(icpsat), "-", "--jobs", "1", "--timeout", str(seconds)]
    ours = [run(command + configuration, script) for configuration in CONFIGURATIONS]
    theirs = ask_bitwuzla(assertions, seconds)
    outcome = judge(set(ours), theirs)
    if outcome not in (Outcome.SAT, Outcome.UNSAT):
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{outcome.name.lower()}-{seed}.smt2"
        path.write_text(script)
        if outcome == Outcome.WRONG and {ask_cvc5(path)} == set(ours) & ANSWERS:
            outcome = Outcome.OVERRULED
            path = path.rename(path.with_stem(f"overruled-{seed}"))
        if outcome in {*FAILURES, Outcome.OVERRULED}:
            print(f"{path}: {outcome}: icpsat {ours}, Bitwuzla {theirs}", flush=True)
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000, help="formulas (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="of the first formula (default: %(default)s)")
    parser.add_argument("--timeout", type=float, default=0.2, help="seconds a query (default: %(default)s)")
    parser.add_argument("--icpsat", type=Path, default=ROOT / "target/release/icpsat", help="the binary")
    parser.add_argument(
        "--output", type=Path, default=ROOT / "target/comparison", help="for formulas without agreement"
    )
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    outcomes = Counter(compare(seed, arguments.icpsat, arguments.timeout, arguments.output) for seed in seeds)
    for outcome in Outcome:
        print(f"{outcomes[outcome]:7} {outcome}")
    return 1 if FAILURES & outcomes.keys() else 0


if __name__ == "__main__":
    sys.exit(main())
