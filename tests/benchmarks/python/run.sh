#!/usr/bin/env bash
# Installs what is missing, builds, and times the Python package.
#   tests/benchmarks/python/run.sh apply|decompose|scan [VIDEO]
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/../../../packaging/setup.sh"

{
  install_missing "${build_packages[@]}" "${python_packages[@]}" "${test_packages[@]}"
  configure "$root/build" -Dtests=true -Dpython=enabled
  ninja -C "$root/build" python-benchmarks
} >&2
PYTHONPATH=$root/build/python exec /usr/bin/python3 "$root/tests/benchmarks/python/speed.py" "$@"
