"""What the checks on C programs share: their arguments, and compiling a program as icpsat reads it."""

import argparse
import subprocess
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODEL_FLAGS = {"ilp32": ["-m32", "-msse2", "-mfpmath=sse"], "lp64": []}
# The type that each of SV-COMP's input functions returns.
INPUT_TYPES = {
    "bool": "_Bool",
    "char": "char",
    "uchar": "unsigned char",
    "unsigned_char": "unsigned char",
    "short": "short",
    "ushort": "unsigned short",
    "int": "int",
    "uint": "unsigned",
    "long": "long",
    "ulong": "unsigned long",
    "longlong": "long long",
    "ulonglong": "unsigned long long",
    "float": "float",
    "double": "double",
}


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", metavar="FILE", type=Path, nargs="+", help="a whole program")
    parser.add_argument("--icpsat", type=Path, default=ROOT / "target/release/icpsat")
    parser.add_argument("--timeout", default="10", help="seconds for each program (default: 10)")
    parser.add_argument("--data-model", choices=MODEL_FLAGS, default="ilp32")
    return parser


def icpsat(arguments: argparse.Namespace, words: Sequence[str | Path]) -> str:
    options = ["--jobs=1", f"--timeout={arguments.timeout}", f"--data-model={arguments.data_model}"]
    return subprocess.check_output([arguments.icpsat, *words, *options], text=True)


def build(arguments: argparse.Namespace, folder: Path, words: Sequence[str | Path]) -> Path:
    """Compiles in `folder`, and gives the executable."""
    flags = ["-w", "-ffp-contract=off", "-fno-strict-aliasing", *MODEL_FLAGS[arguments.data_model]]
    subprocess.run(["gcc", *flags, *words, "-lm", "-o", "program"], cwd=folder, check=True)
    return folder / "program"
