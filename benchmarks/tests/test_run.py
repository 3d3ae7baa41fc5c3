"""The command as a whole, with a stand-in for icpsat that does what each problem file tells it to."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import problems

RUN = Path(__file__).resolve().parent.parent / "run.py"
STAND_IN = """#!/bin/sh
for file; do :; done
echo "$*" >>"$(dirname "$file")/calls"
eval "$(sed -n 's/^;do //p' "$file")"
"""
GOALS = "model\tproperty\ttarget\texpected\tbitwuzla\nm\t0\tup\tunknown\t0.1\nm\t1\tdown\tsafe\t\n"


def says(**verdicts: str) -> str:
    lines = (f'{{"target":"{t.removeprefix("_")}","verdict":"{v}"}}' for t, v in verdicts.items())
    return "".join(f";do echo '{line}'\n" for line in lines)


class RunTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.write("icpsat", STAND_IN).chmod(0o755)

    def write(self, name: str, text: str) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def run_command(self, *arguments: str, status: int = 0) -> str:
        fixed = ["--icpsat=icpsat", "--python=absent", "--out=out", "--solvers=icpsat"]
        done = subprocess.run(
            [sys.executable, RUN, *fixed, *arguments], cwd=self.root, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return " ".join((done.stdout + done.stderr).split())

    def test_references_are_found_in_a_parent(self) -> None:
        self.write("set/expected.tsv", "\ufefffile\texpected\r\nkind/deep/a.smt2\tsat,unsat")
        noise = '; (check-sat)\n(echo "(check-sat)") (assert |(check-sat)|)'
        self.write("set/kind/deep/a.smt2", f"{noise}(check-sat)( check-sat-assuming (p))(exit)(check-sat)")
        [problem] = problems.find([self.root / "set/kind", self.root / "set"])
        self.assertEqual([question.expected for question in problem.questions.values()], ["sat", "unsat"])
        self.assertEqual((problem.family, problem.incremental), ("set/kind", True))

    def test_samples_grow_and_pair_the_forms(self) -> None:
        for number in range(20):
            self.write(f"set/{number}.hys", "")
            self.write(f"set/{number}.vmt", "")
        found = problems.find([self.root / "set"])
        small, large = ([p.path.stem for p in problems.sample(found, size)] for size in (3, 5))
        self.assertEqual(small, large[:3] * 2)

    def test_wrong_answers_and_crashes_fail_the_run(self) -> None:
        self.write("set/expected.tsv", "file\texpected\nright.smt2\tsat\nwrong.smt2\tunsat\n")
        for name, action in {"right": "echo sat", "wrong": "echo sat", "broken": "exit 101"}.items():
            self.write(f"set/{name}.smt2", f";do {action}\n(check-sat)")
        self.assertIn("| set | icpsat | 1/1 |", self.run_command("set", "--match=right"))
        self.assertIn("unsat by expected.tsv; sat by icpsat", self.run_command("set/wrong.smt2", status=1))
        self.assertIn("exit status 101", self.run_command("set/broken.smt2", status=1))

    def test_the_forms_of_a_goal_must_agree(self) -> None:
        self.write("set/expected.tsv", GOALS)
        self.write("set/m.hys", says(up="safe"))
        self.write("set/m.vmt", says(_0="unsafe"))
        output = self.run_command("set", "--solvers=icpsat:--engine=imc", status=1)
        self.assertRegex(output, r"goal up: safe by \S+ on .hys; unsafe by \S+ on .vmt")
        self.assertEqual(
            (self.root / "set/calls").read_text().splitlines(),
            [
                f"--jobs 1 --json --target up --engine=imc {self.root}/set/m.hys",
                f"--jobs 1 --json --target 0 --engine=imc {self.root}/set/m.vmt",
            ],
        )

    def test_all_goals_are_counted_and_checked(self) -> None:
        self.write("set/expected.tsv", GOALS)
        self.write("set/m.hys", says(up="unsafe", down="safe"))
        self.write("set/m.vmt", says(_0="unknown", _1="unsafe"))
        output = self.run_command("set", "--all-goals", status=1)
        self.assertIn("| m.hys | icpsat | 2/2 | 1 | 1 | 1 |", output)
        self.assertIn("| m.vmt | icpsat | 1/2 | 1 | 0 | 0 |", output)
        self.assertIn("goal down: safe by expected.tsv, icpsat on .hys; unsafe by icpsat on .vmt", output)

    def test_results_are_reused_until_something_changes(self) -> None:
        def runs(*arguments: str) -> int:
            calls = self.write("set/calls", "")
            self.run_command("set", "--solvers=icpsat,icpsat:-v", *arguments)
            return len(calls.read_text().splitlines())

        self.write("set/a.smt2", ";do echo sat\n(check-sat)")
        self.assertEqual([runs(), runs(), runs("--redo=icpsat:-v"), runs("--timeout=9")], [2, 0, 1, 2])
        journal = self.root / "out/results.jsonl"
        journal.write_bytes(journal.read_bytes()[:-20])
        self.assertEqual([runs("--timeout=9"), runs("--timeout=9")], [1, 0])
        self.write("icpsat", f"{STAND_IN}# another build\n")
        self.assertEqual(runs(), 2)

    def test_repeated_interrupts_end_the_solver(self) -> None:
        self.write("set/a.smt2", ";do echo $$ >pid; while kill -INT $PPID; do sleep 0.005; done\n(check-sat)")
        self.assertIn("the same command resumes", self.run_command("set", status=130))
        self.assertFalse(Path("/proc", (self.root / "pid").read_text().strip()).exists())

    def test_bad_usage_is_explained(self) -> None:
        self.write("set/a.smt2", "(check-sat)")
        self.assertIn("no .smt2, .hys, .vmt, .c or .i file", self.run_command("elsewhere", status=2))
        self.assertIn("unknown solver", self.run_command("set", "--solvers=other", status=2))
        self.assertIn("install-peers.sh", self.run_command("set", "--solvers=z3", status=2))
