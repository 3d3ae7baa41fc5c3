"""What the baselines are given, and how their answers and those on certificates are read."""

import tempfile
import unittest
from pathlib import Path

import certificates
from exports import ExportError, first_match, only_output, with_verdict
from measure import Execution, Usage
from solvers import ABC_VERDICTS


def said(stdout: str, exit_code: int = 0, exceeded: str | None = None) -> Execution:
    return Execution(Usage(1, 1, 1), exit_code, exceeded, stdout, "")


class ExportsTest(unittest.TestCase):
    def test_a_model_needs_one_output(self) -> None:
        model = Path(self.enterContext(tempfile.TemporaryDirectory()), "model.aig")
        model.write_bytes(b"aig 1 1 0 1 0\n2\ni0 o0 x[0]\no0 too fast\n")
        self.assertEqual(only_output(model), "too fast")
        model.write_bytes(b"aig 1 1 0 2 0\n2\n3\no0 a\no1 b\n")
        self.assertRaises(ExportError, only_output, model)

    def test_only_a_verdict_hides_an_exit_status(self) -> None:
        verdict = first_match(ABC_VERDICTS, 'Output 0 of miter "m" was asserted in frame 2.')
        self.assertEqual(
            with_verdict(said("", 10), "t", verdict), said('{"target": "t", "verdict": "unsafe"}')
        )
        self.assertEqual(with_verdict(said("", -11), "t", first_match(ABC_VERDICTS, "")), said("", -11))

    def test_a_certificate_needs_all_three_answers(self) -> None:
        cases = {
            "confirmed": said("unsat\nunsat\nunsat\n"),
            "refuted": said("unsat\nsat\n", -9, "timeout"),
            "timeout": said("unsat\n", -9, "timeout"),
            "error": said("unsat\nunsat\n"),
            "unknown": said("unsat\nunknown\nunsat\n"),
        }
        self.assertEqual(list(map(certificates.judge, cases.values())), list(cases))
