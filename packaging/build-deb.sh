#!/usr/bin/env bash
# Installs what is missing and builds build/gst-rpca_VERSION_ARCH.deb from the files that git tracks.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

install_missing "${build_packages[@]}" build-essential debhelper git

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
cp "$work"/gst-rpca_*.deb "$root/build/"
echo "Install it with: sudo apt install $root/build/$(basename "$work"/gst-rpca_*.deb)"
