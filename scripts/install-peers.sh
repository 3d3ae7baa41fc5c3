#!/usr/bin/env bash
# Installs the solvers that icpsat is compared with, and matplotlib, into .venv. Needs Python 3.11 or later.
set -euo pipefail
cd "$(dirname "$0")/.."

python3 -m venv .venv
.venv/bin/python -m pip install --disable-pip-version-check --requirement scripts/requirements-peers.txt
