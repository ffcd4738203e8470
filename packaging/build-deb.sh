#!/usr/bin/env bash
# Installs what is missing and builds gst-rpca and python3-gst-rpca into build/, from the files that git tracks.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

install_missing "${build_packages[@]}" "${python_packages[@]}" build-essential debhelper dh-python git

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/source" "$root/build"
git -C "$root" ls-files -z | tar -C "$root" --null -T - -c | tar -C "$work/source" -x
cd "$work/source"

cp -r packaging/debian debian
cp LICENSE debian/copyright
version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" meson.build)
cat >debian/changelog <<END
gst-rpca ($version) unstable; urgency=medium

  * Release $version. See CHANGELOG.md.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(git -C "$root" log -1 --format=%cD)
END

DEB_BUILD_OPTIONS="noautodbgsym ${DEB_BUILD_OPTIONS:-}" dpkg-buildpackage --build=binary --no-sign
cp "$work"/*.deb "$root/build/"
for package in "$work"/*.deb; do
  echo "Install with: sudo apt install $root/build/$(basename "$package")"
done
