#!/usr/bin/env bash
# Prints every table of docs/speed.md. Nothing else should be running.
#   tests/benchmarks/table.sh VIDEO[,VIDEO...] [DATA [SCRIPT]]
# With DATA, whose clips/ has footage with ground truth, it also draws build/speed.svg. With SCRIPT as well, it times
# rpca decompose beside that NumPy script, as docs/decompose.md describes.
set -euo pipefail
here=$(dirname "$0")
videos=${1:?usage: table.sh VIDEO[,VIDEO...] [DATA [SCRIPT]]}

plot=()
(($# < 2)) || plot=(--clips "$2/clips" --plot "$here/../../build/speed.svg")
"$here/run.sh" speed "$videos" "${plot[@]}"
echo
"$here/command.sh" "${videos%%,*}"
if (($# > 2)); then
  echo
  "$here/paper/run.sh" speed "$2" "$3"
fi
