"""Running one process on one core under limits, and measuring that process alone. Linux only.

The kernel counts in a process's peak memory whatever it held before `exec`, so a child of Python never
measures less than Python does. A shell therefore forks the process and exits, this program adopts the
orphan, and the process waits at a gate until it is pinned and the clock has started.
"""

import contextlib
import ctypes
import math
import os
import resource
import select
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

MEGABYTE = 1 << 20
POLL_SECONDS = 0.05
PR_SET_CHILD_SUBREAPER = 36
LAUNCH = """
folder=$1; shift; exec 3<&0
{ read -r _ <&3 && exec "$@" 3<&-; } >"$folder/stdout" 2>"$folder/stderr" &
echo $!
"""


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float
    megabytes: float

    @property
    def wall_seconds(self) -> float:
        """Ends a process that sleeps, yet leaves one on a busy core its full CPU time."""
        return 5 * self.cpu_seconds + 1


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    wall_seconds: float
    megabytes: float


@dataclass(frozen=True)
class Execution:
    usage: Usage
    # Negative for a signal.
    exit_code: int
    # `timeout`, `memout` or `stalled`, if it passed a limit.
    exceeded: str | None
    stdout: str
    stderr: str


class CancelledError(Exception):
    """The run was stopped from outside, so it measured nothing."""


def execute(command: Sequence[str], limits: Limits, core: int, cancel: threading.Event) -> Execution:
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1)):
        raise OSError(ctypes.get_errno(), "cannot adopt orphaned processes")
    with tempfile.TemporaryDirectory() as folder:
        launch = ["/bin/sh", "-c", LAUNCH, "launch", folder, *command]
        pipe = subprocess.PIPE
        with subprocess.Popen(launch, stdin=pipe, stdout=pipe, bufsize=0, start_new_session=True) as shell:
            assert shell.stdin and shell.stdout
            pid = int(shell.stdout.readline())
            shell.wait()
            try:
                _confine(pid, limits, core)
                start = time.perf_counter()
                shell.stdin.write(b"\n")
                stopped = _watch(pid, limits, start, cancel)
                wall_seconds = time.perf_counter() - start
            finally:
                status, used = _end(pid, group=shell.pid)
        stdout, stderr = (Path(folder, name).read_text("utf-8", "replace") for name in ("stdout", "stderr"))
    usage = Usage(used.ru_utime + used.ru_stime, wall_seconds, used.ru_maxrss * 1024 / MEGABYTE)
    exceeded = stopped or _exceeded(usage, limits)
    return Execution(usage, os.waitstatus_to_exitcode(status), exceeded, stdout, stderr)


def _confine(pid: int, limits: Limits, core: int) -> None:
    os.sched_setaffinity(pid, {core})
    resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
    # Ends the process even if this program is killed first. The kernel samples this time, so it gets room.
    last_resort = math.ceil(limits.wall_seconds)
    resource.prlimit(pid, resource.RLIMIT_CPU, (last_resort, last_resort))


def _watch(pid: int, limits: Limits, start: float, cancel: threading.Event) -> str | None:
    """Waits until the process ends, or passes the limit that is returned."""
    with os.fdopen(os.pidfd_open(pid)) as ended:
        while not select.select([ended], [], [], POLL_SECONDS)[0]:
            if cancel.is_set():
                raise CancelledError
            # The fields of proc_pid_stat(5), counted from the one after the command's name.
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            ticks, pages = sum(map(int, fields[11:15])), int(fields[21])
            cpu_seconds, megabytes = (
                ticks / os.sysconf("SC_CLK_TCK"),
                pages * resource.getpagesize() / MEGABYTE,
            )
            if exceeded := _exceeded(Usage(cpu_seconds, time.perf_counter() - start, megabytes), limits):
                return exceeded
    return None


def _end(pid: int, group: int) -> tuple[int, resource.struct_rusage]:
    """Ends the process and what it started. Until it is collected, nothing else can take its group's id."""
    os.killpg(group, signal.SIGKILL)
    _, status, used = os.wait4(pid, 0)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-group, 0)
    return status, used


def _exceeded(usage: Usage, limits: Limits) -> str | None:
    if usage.megabytes > limits.megabytes:
        return "memout"
    if usage.cpu_seconds > limits.cpu_seconds:
        return "timeout"
    return "stalled" if usage.wall_seconds > limits.wall_seconds else None
