#!/usr/bin/env bash
# Installs what is missing and builds build/gst_rpca-*.whl for the system's Python.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

install_missing "${tool_packages[@]}" "${core_packages[@]}" "${io_packages[@]}" "${python_packages[@]}" \
  patchelf python3-{mesonpy,pip}
/usr/bin/python3 -m pip wheel --no-build-isolation --no-deps --no-index --wheel-dir "$root/build" "$root"
