#!/usr/bin/env bash
# Lints, type-checks and tests the Python scripts, with pinned tools in an environment of their own.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=target/python-tools
[ -x "$tools/bin/pip" ] || python3 -m venv "$tools"
"$tools/bin/python" -m pip install --quiet --disable-pip-version-check --requirement scripts/requirements-lint.txt

"$tools/bin/ruff" check
"$tools/bin/ruff" format --check
"$tools/bin/mypy"
"$tools/bin/python" -m unittest discover --start-directory benchmarks
