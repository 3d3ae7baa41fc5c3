#!/usr/bin/env bash
# Runs the recipes of docs/shards.md on an example. Needs GNU parallel, and icpsat on the PATH.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT
cp "$root/examples/speed_filter.hys" model.hys

recipe() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{//!p}" "$root/docs/shards.md"; }
verdicts() { cut -d, -f1,2 | sort; }
expected=$(icpsat --json model.hys | verdicts)

recipe sh | bash -e
diff <(echo "$expected") <(verdicts < report.jsonl)

rm ./*.jsonl
for task in {1..16}; do
    recipe bash | SLURM_CPUS_PER_TASK=4 SLURM_ARRAY_TASK_ID=$task SLURM_ARRAY_TASK_COUNT=16 bash -e
done
diff <(echo "$expected") <(icpsat merge shard*.jsonl | verdicts)
echo "Both recipes give the verdicts of a single run."
