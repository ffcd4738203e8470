#!/usr/bin/env bash
# Installs what is missing, builds the benchmarks, and runs rpca-bench with the arguments given.
#   tests/benchmarks/run.sh --help
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/../../packaging/setup.sh"

{
  install_missing "${build_packages[@]}" "${test_packages[@]}" "${benchmark_packages[@]}"
  configure "$root/build" -Dtests=true -Dbenchmarks=enabled
  ninja -C "$root/build" benchmarks
} >&2
exec "$root/build/tests/benchmarks/rpca-bench" "$@"
