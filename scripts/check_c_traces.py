#!/usr/bin/env python3
"""Runs icpsat on C programs, and confirms each UNSAFE trace in the program as gcc compiles it.

The program gets the trace's inputs in order, under the sanitizer for undefined behaviour. It must read them
all and then fail an assertion or call reach_error. The exit status is 1 if some trace does not reproduce.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import c_tasks

REACHED = 77
SANITIZER = ["-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error"]
HARNESS = f"""
#include <stdio.h>
#include <stdlib.h>
static char word[64];
static const char *next(void) {{ if (scanf("%63s", word) != 1) exit(0); return word; }}
static void reached(void) {{ exit(scanf("%63s", word) == 1 ? 0 : {REACHED}); }}
void __assert_fail(void) {{ reached(); }}
__attribute__((weak)) void reach_error(void) {{ reached(); }}
__attribute__((weak)) void __VERIFIER_assume(int condition) {{ if (!condition) exit(0); }}
"""


def reader(name: str, c_type: str) -> str:
    value = {"float": "strtof(next(), 0)", "double": "strtod(next(), 0)"}.get(
        c_type, "strtoull(next(), 0, 10)"
    )
    return f"{c_type} __VERIFIER_nondet_{name}(void) {{ return {value}; }}\n"


def reproduces(arguments: argparse.Namespace, program: Path, values: list[str | bool]) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "harness.c").write_text(
            HARNESS + "".join(reader(*it) for it in c_tasks.INPUT_TYPES.items())
        )
        binary = c_tasks.build(arguments, folder, [*SANITIZER, "-x", "c", program.resolve(), "harness.c"])
        words = " ".join(str(int(value)) if isinstance(value, bool) else value for value in values)
        return subprocess.run([binary], input=words, text=True, timeout=60, check=False).returncode == REACHED


def main() -> int:
    arguments = c_tasks.parser(__doc__).parse_args()
    outcomes = []
    for program in arguments.programs:
        answer = json.loads(c_tasks.icpsat(arguments, ["--json", "-v", program]))
        outcome = answer["verdict"]
        if outcome == "unsafe":
            values = [it["value"] for it in answer["inputs"]]
            outcome = "reproduced" if reproduces(arguments, program, values) else "NOT REPRODUCED"
        outcomes.append(outcome)
        print(f"{outcome:15} {program}", flush=True)
    print(", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in sorted(set(outcomes))))
    return int("NOT REPRODUCED" in outcomes)


if __name__ == "__main__":
    sys.exit(main())
