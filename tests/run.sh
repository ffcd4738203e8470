#!/usr/bin/env bash
# Installs what is missing, builds into build/ and runs the test suites.
#   tests/run.sh [SUITE...]    "meson test -C build --list" names them
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/../packaging/setup.sh"

install_missing "${build_packages[@]}" "${python_packages[@]}" "${test_packages[@]}"
configure "$root/build" -Dtests=true -Dpython=enabled
ninja -C "$root/build"
run_suites "$root/build" "$@"
