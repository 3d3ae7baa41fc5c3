#!/usr/bin/env bash
# Compares the solver with enumeration on more than 100,000 seeded random formulas over tiny sorts, and
# the engines with explicit-state search on more than 10,000 systems. The tests run the first few of each.
set -euo pipefail
cd "$(dirname "$0")/.."

ICPSAT_TEST_SCALE=67 cargo test --workspace --test solver random_formulas::one_query
ICPSAT_TEST_SCALE=34 cargo test --workspace --test reach explicit
