#!/usr/bin/env bash
# Builds the benchmarks and runs rpca-paper with the arguments given.
#   tests/benchmarks/paper/run.sh experiments DATA
#   tests/benchmarks/paper/run.sh speed DATA SCRIPT
set -euo pipefail
here=$(dirname "$0")

"$here/../run.sh" --help >/dev/null
exec "$here/../../../build/tests/benchmarks/paper/rpca-paper" "$@"
