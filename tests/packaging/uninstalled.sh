#!/usr/bin/env bash
# Builds and runs a program against a build folder, which it finds through the pkg-config file alone.
#   uninstalled.sh BUILD COMPILER...
set -euo pipefail
program=$1/tests/packaging/program
read -ra flags < <(PKG_CONFIG_PATH=$1/meson-uninstalled pkg-config --cflags --libs rpca)
"${@:2}" -std=c++20 -o "$program" -x c++ - "${flags[@]}" <<'END'
#include <rpca/format.hpp>
int main() { return rpca::pixel_format("I420").plane_count() == 3 ? 0 : 1; }
END
LD_LIBRARY_PATH=$1/core "$program"
