"""Limits and measurements, on real processes."""

import os
import signal
import sys
import threading
import unittest
from pathlib import Path

from measure import MEGABYTE, CancelledError, Execution, Limits, execute

CORE = min(os.sched_getaffinity(0))
AMPLE = Limits(60, 1000)


def run(*command: str, limits: Limits = AMPLE) -> Execution:
    return execute(command, limits, CORE, threading.Event())


class MeasureTest(unittest.TestCase):
    def test_output_and_exit_code_are_the_process_s_own(self) -> None:
        execution = run("sh", "-c", 'echo "$0"; echo complaint >&2; exit 3', "a 'b' $c")
        self.assertEqual((execution.stdout, execution.stderr), ("a 'b' $c\n", "complaint\n"))
        self.assertEqual((execution.exit_code, execution.exceeded), (3, None))
        self.assertEqual(run("sh", "-c", "kill -SEGV $$").exit_code, -signal.SIGSEGV)

    def test_the_process_has_one_core(self) -> None:
        self.assertIn(f"Cpus_allowed_list:\t{CORE}\n", run("cat", "/proc/self/status").stdout)

    def test_peak_memory_leaves_out_the_runner(self) -> None:
        ballast = b"x" * (64 * MEGABYTE)
        self.assertLess(run("true").usage.megabytes, len(ballast) / MEGABYTE / 8)
        self.assertGreater(run(sys.executable, "-c", "b'x' * (40 << 20)").usage.megabytes, 40)

    def test_limits_end_the_process_and_keep_its_output(self) -> None:
        busy = run("sh", "-c", "echo sat; while :; do :; done", limits=Limits(0.05, 1000))
        self.assertEqual(busy.stdout, "sat\n")
        # On a very busy machine the wall clock runs out first.
        self.assertEqual(busy.exceeded, "timeout" if busy.usage.cpu_seconds > 0.05 else "stalled")
        greedy = "import time; held = b'x' * (80 << 20); time.sleep(600)"
        self.assertEqual(run(sys.executable, "-c", greedy, limits=Limits(60, 50)).exceeded, "memout")
        self.assertEqual(run("sleep", "600", limits=Limits(0.05, 1000)).exceeded, "stalled")

    def test_nothing_is_left_running(self) -> None:
        straggler = run("sh", "-c", "sleep 600 & echo $!").stdout.strip()
        self.assertFalse(Path("/proc", straggler).exists())

    def test_a_cancelled_run_has_no_result(self) -> None:
        cancel = threading.Event()
        cancel.set()
        self.assertRaises(CancelledError, execute, ["sleep", "600"], AMPLE, CORE, cancel)
