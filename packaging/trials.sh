#!/usr/bin/env bash
# Tries the last commit on other machines: bare Debian 12 roots, older CPUs and arm64. Needs root and about 6 GB.
#   packaging/trials.sh FOLDER [demo] [tests] [install] [package] [old-cpu] [arm64] [newest] [pip]
# The first five build on one another, in a root that "demo" makes afresh. "newest" tries the checkout as it is on
# conda-forge's compiler and libraries, and needs micromamba and 3 GB more. "pip" installs the Python package on this
# machine, into environments in FOLDER, from a wheel and from a git URL.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

# The functions named in_* run inside a root, in a clone at /src/gst-rpca.

# Both forms of the main job, with no variables set and the clone out of reach.
in_main_job() {
  mkdir -p /tmp/job
  cp samples/campus.mp4 samples/library.cpp /tmp/job
  cd /tmp/job
  mount -t tmpfs hidden /src
  gst-inspect-1.0 rpca | grep Filename
  gst-launch-1.0 -q filesrc location=campus.mp4 ! decodebin ! videoconvert ! rpcasplit name=s \
    s.background ! fakesink s.foreground ! videoconvert ! x264enc speed-preset=ultrafast ! mp4mux ! filesink location=fg.mp4
  rpca split campus.mp4 --mask mask.mkv --overwrite
  test -s fg.mp4
  test -s mask.mkv
  ls "$1"/share/man/man1/rpca.1* "$1"/share/bash-completion/completions/rpca "$1"/include/rpca/engine.hpp
}

in_library_job() {
  install_missing g++ pkgconf libopencv-videoio-dev
  # shellcheck disable=SC2046  # The flags are words.
  g++ -std=c++20 library.cpp $(pkg-config --cflags --libs rpca) -isystem /usr/include/opencv4 -lopencv_core -lopencv_videoio
  ./a.out campus.mp4 | tail -1
}

# python_job PYTHON VIDEO: the installed package, from outside the checkout.
python_job() {
  (cd / && env -u PYTHONPATH "$1" - "$2") <<'END'
import importlib.resources, sys, tempfile
import numpy as np
import rpca

print(rpca.__version__, rpca.__file__)
assert importlib.resources.files(rpca).joinpath("py.typed").is_file()
assert rpca.BackgroundSubtractor().apply(np.zeros((9, 8, 3), np.uint8)).shape == (9, 8)
assert rpca.decompose(np.ones((9, 8))).summary["rank"] == 1
with tempfile.TemporaryDirectory() as cache:
    assert rpca.scan(sys.argv[1], cache=cache)[0].events
with open("/proc/self/maps") as maps:
    assert not [line for line in maps if "libgstreamer" in line or "librpca" in line]
END
}

in_demo() {
  samples/demo.sh
  test -s demo-output/campus/preview.mp4
  if dpkg-query -W libgtest-dev clang-tidy-19 libopencv-contrib-dev 2>/dev/null | grep -P '\t.'; then
    echo "the demo installed test tools" >&2
    return 1
  fi
}

in_tests() { tests/run.sh; }

in_install() {
  meson install -C build
  ldconfig
  in_main_job /usr/local
  in_library_job
  umount /src
  ninja -C /src/gst-rpca/build uninstall
}

in_build_package() { packaging/build-deb.sh; }

in_package() {
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends /src/*gst-rpca_*.deb
  in_main_job /usr
  python_job python3 /tmp/job/campus.mp4
  in_library_job
}

in_old_cpu() {
  install_missing qemu-user
  local cpu differing job=(build/pipelines/rpca split samples/campus.mp4 --end 2 --history 2 --mask -)
  "${job[@]}" >/tmp/native.y4m
  # Westmere has SSE4 and no AVX. The other has only SSE3, and runs the portable kernels.
  for cpu in Westmere qemu64; do
    qemu-x86_64 -cpu "$cpu" "${job[@]}" >/tmp/emulated.y4m
    (($(stat -c %s /tmp/native.y4m) == $(stat -c %s /tmp/emulated.y4m)))
    differing=$(cmp -l /tmp/native.y4m /tmp/emulated.y4m | wc -l) || true
    echo "$cpu: $differing of $(stat -c %s /tmp/native.y4m) bytes of the masks differ from this CPU's"
    ((differing < $(stat -c %s /tmp/native.y4m) / 1000))
  done
}

in_arm64() {
  dpkg --add-architecture arm64
  install_missing meson crossbuild-essential-arm64 qemu-user {pkgconf,libgtest-dev}:arm64 "${core_packages[@]/%/:arm64}"
  meson setup build --cross-file packaging/arm64.ini -Dgstreamer=false --unity=on -Dunity_size=1000
  ninja -C build
  run_suites build --timeout-multiplier 100
}

if [[ ${1:-} == --inside ]]; then
  cd "$root"
  "$2"
  exit
fi

# new_root NAME: a bare Debian 12 with nothing added but git.
new_root() {
  if [[ ! -d $work/base ]]; then
    install_missing debootstrap git
    debootstrap --variant=minbase --include=git bookworm "$work/base.partial"
    echo force-unsafe-io >"$work/base.partial/etc/dpkg/dpkg.cfg.d/trials"
    mv "$work/base.partial" "$work/base"
  fi
  rm -rf --one-file-system "${work:?}/$1"
  cp -a "$work/base" "$work/$1"
}

# inside ROOT FUNCTION: brings the root's clone up to date and runs the function there. Mounts end with the run.
inside() {
  local machine=$work/$1
  mkdir -p "$machine/src"
  rm -rf "$machine/src/origin.git"
  git clone --quiet --bare --no-local "$root" "$machine/src/origin.git"
  # shellcheck disable=SC2016  # The inner shells expand these.
  unshare --mount bash -ec '
    mount --bind "$0" "$0"
    mount --rbind /dev "$0/dev"
    mount -t proc proc "$0/proc"
    exec env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin HOME=/root chroot "$0" bash -ec "$1"' "$machine" "
    cd /src
    if [[ -d gst-rpca ]]; then git -C gst-rpca pull --quiet --ff-only; else git clone file:///src/origin.git gst-rpca; fi
    gst-rpca/packaging/trials.sh --inside $2"
}

trial_demo() {
  new_root checkout
  inside checkout in_demo
}
trial_tests() { inside checkout in_tests; }
trial_install() { inside checkout in_install; }
trial_old-cpu() { inside checkout in_old_cpu; }

trial_package() {
  inside checkout in_build_package
  new_root package
  mkdir "$work/package/src"
  cp "$work"/checkout/src/gst-rpca/build/*gst-rpca_*.deb "$work/package/src"
  inside package in_package
}

trial_arm64() {
  new_root arm64
  inside arm64 in_arm64
}

trial_pip() {
  local wheel
  install_missing git python3-venv
  rm -rf "$work/pip"
  git clone --quiet "$root" "$work/pip/clone"
  "$work/pip/clone/packaging/build-wheel.sh"
  wheel=$(echo "$work"/pip/clone/build/*.whl)
  for source in "$wheel" "git+file://$work/pip/clone"; do
    /usr/bin/python3 -m venv --clear --system-site-packages "$work/pip/venv"
    "$work/pip/venv/bin/pip" install --no-index --no-build-isolation "$source"
    python_job "$work/pip/venv/bin/python" "$root/samples/campus.mp4"
  done
}

# conda_prefix FOLDER PACKAGE...
conda_prefix() {
  [[ -d $1 ]] || micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

trial_newest() (
  local main=$work/newest/main extra=$work/newest/extra build=$work/newest/build
  conda_prefix "$main" gst-plugins-{bad,good,ugly}=1.28 ffmpeg=9 cxx-compiler meson pkg-config cli11 tomlplusplus eigen expat fmt glib \
    gtest libhwy liblzma-devel libtiff mosquitto nlohmann_json numpy pygobject tbb-devel zlib
  # These two bring an older FFmpeg, so they need a prefix of their own, which comes last in every search.
  conda_prefix "$extra" gst-libav=1.28 'libopencv=4.*=headless*'
  export PATH=$main/bin:$PATH CXX=$main/bin/c++ GST_PLUGIN_SYSTEM_PATH=$main/lib/gstreamer-1.0:$extra/lib/gstreamer-1.0
  export CPPFLAGS="-isystem $extra/include/opencv4" PKG_CONFIG_PATH=$main/lib/pkgconfig:$main/share/pkgconfig
  export LDFLAGS="-L$main/lib -L$extra/lib -Wl,-rpath,$main/lib:$extra/lib -Wl,-rpath-link,$main/lib:$extra/lib"
  # This OpenCV's threads spin, which beside other suites makes the tests' own drawing several times slower.
  export OMP_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1
  # conda-forge has no RTSP server library, so the tests' camera borrows Debian's.
  install_missing libgstrtspserver-1.0-dev
  ln -sf /usr/include/gstreamer-1.0/gst/rtsp-server "$main/include/gstreamer-1.0/gst"
  ln -sf /usr/lib/*/libgstrtspserver-1.0.so* "$main/lib"
  cp /usr/lib/*/pkgconfig/gstreamer-rtsp-server-1.0.pc "$main/lib/pkgconfig"

  configure "$build" -Dwerror=true -Dpython=disabled -Dbenchmarks=disabled
  ninja -C "$build"
  # This GStreamer has no WebP decoder, and no H.265 encoder for the tests' camera, and this FFmpeg no zscale to make HDR
  # with. The Python sample names the system's Python, and with it the system's GStreamer, so it is run apart.
  GTEST_FILTER='-*Upright/webp:Samples.Python*:Protocol.*H265*:Publishing.AnHdrClip*' run_suites "$build" --exclude cameras
  run_suites "$build" cameras --test-args=--gtest_filter='Live.*-*H265'
  GST_PLUGIN_PATH=$build/plugins GST_REGISTRY=$build/tests/registry.bin python "$root"/samples/{numpy_masks.py,campus.mp4}
)

work=$(realpath -m -- "${1:?usage: $0 FOLDER [TRIAL...]}")
shift
(($#)) || set -- demo tests install package old-cpu arm64 newest pip
mkdir -p "$work"
for trial; do
  echo "== $trial"
  "trial_$trial"
done
echo "Passed: $*"
