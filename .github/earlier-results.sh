#!/usr/bin/env bash
# Fills the folder $1 with the committed results and those on the `results` branch.
set -euo pipefail
kept=$(mktemp -d)
if git rev-parse --verify --quiet origin/results >/dev/null; then
  git archive origin/results | tar -x -C "$kept"
fi
nox -s merge -- results "$kept" --results "$1"
