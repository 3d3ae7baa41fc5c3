"""Bitwuzla as a model checker: `run_bitwuzla_kind.py [OPTION=VALUE]... BMC INDUCTION`.

The files are the two scripts that `icpsat convert --to smt2 --queries` writes for one target. Each has a
solver of its own, so that the first can fold the initial values through its steps. It answers in JSON.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import bitwuzla
from bitwuzla_parser import new_parser

INDUCTION_DEPTHS = (2, 4, 8)


def queries(path: str, settings: list[str]) -> Iterator[tuple[str, bitwuzla.Bitwuzla]]:
    """Feeds a script to a solver, and pauses at each `check-sat` with the name of its target."""
    parser, target = new_parser(settings), None
    pending: list[str] = []
    with Path(path).open(encoding="utf-8") as script:
        for line in script:
            if line.startswith("(echo "):
                target = line.removesuffix('")\n').split(" ", 3)[3].replace('""', '"')
            elif line not in ("(push 1)\n", "(check-sat)\n", "(pop 1)\n"):
                pending.append(line)
            elif target is None:
                sys.exit("expected a system with one target")
            # The parser cannot pop what an earlier text has pushed, so the solver is told directly.
            elif line == "(pop 1)\n":
                parser.bitwuzla().pop(1)
            else:
                parser.parse("".join(pending), parse_file=False)
                pending.clear()
                if line == "(push 1)\n":
                    parser.bitwuzla().push(1)
                else:
                    yield target, parser.bitwuzla()


def decide(bmc: str, induction: str, settings: list[str]) -> dict[str, str]:
    steps, target = queries(induction, settings), ""
    for k, (target, base) in enumerate(queries(bmc, settings), 1):
        answer = base.check_sat()
        if answer != bitwuzla.Result.UNSAT:
            return {"target": target, "verdict": "unsafe" if answer == bitwuzla.Result.SAT else "unknown"}
        # The target is now known to be unreachable in the first k states.
        if k <= max(INDUCTION_DEPTHS):
            _, step = next(steps)
            if k in INDUCTION_DEPTHS and step.check_sat() == bitwuzla.Result.UNSAT:
                return {"target": target, "verdict": "safe"}
    return {"target": target, "verdict": "unknown"}


if __name__ == "__main__":
    try:
        print(json.dumps(decide(sys.argv[-2], sys.argv[-1], sys.argv[1:-2])))
    except bitwuzla.BitwuzlaException as error:
        sys.exit(str(error))
