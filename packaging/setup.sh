# shellcheck shell=bash
# shellcheck disable=SC2034  # The scripts that source this file pick from the lists.
# What each job needs of Debian 12, and the steps that the scripts share.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Without dpkg-dev, Meson installs into lib64, where neither the linker nor pkg-config looks.
tool_packages=(dpkg-dev g++ meson pkgconf)
core_packages=(libeigen3-dev libfmt-dev libhwy-dev libopencv-imgproc-dev libtbb-dev zlib1g-dev)
io_packages=(lib{avcodec,avdevice,avformat,swresample,swscale,tiff}-dev)
build_packages=(
  "${tool_packages[@]}" "${core_packages[@]}" "${io_packages[@]}"
  libcli11-dev libgstreamer-plugins-base1.0-dev libjpeg-dev libmosquitto-dev libpng-dev libtomlplusplus-dev nlohmann-json3-dev
  gstreamer1.0-{libav,tools,x} gstreamer1.0-plugins-{bad,base,good,ugly}
)
python_packages=(pybind11-dev python3-dev python3-numpy)
test_packages=(
  ffmpeg libgstrtspserver-1.0-dev libgtest-dev libopencv-videoio-dev mkvtoolnix openssl systemd
  gir1.2-gst-plugins-base-1.0 python3-{distributed,gi,matplotlib,numpy,opencv,pytest,sklearn} libopencv-video-dev
  chromium chromium-driver mosquitto mosquitto-clients python3-selenium
)
benchmark_packages=(gstreamer1.0-opencv libopencv-contrib-dev opencv-doc time)

# install_missing PACKAGE...
install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. The build needs the like of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || echo "Going on with the package lists that could be fetched." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# configure DIR OPTION...: sets up a build folder, or changes the options of one that exists.
configure() {
  local folder=$1
  shift
  if [[ -f $folder/build.ninja ]]; then
    meson configure "$folder" "$@"
  else
    meson setup "$folder" "$root" "$@"
  fi
}

# run_suites DIR [MESON_TEST_ARGUMENT...]: ends with a line that counts the tests within the suites.
run_suites() {
  local log status=0 passed failed skipped
  rm -f "$1"/meson-logs/testlog*.txt
  meson test --no-rebuild --print-errorlogs -C "$@" || status=$?
  log=$(echo "$1"/meson-logs/testlog*.txt)  # A wrapper adds its name.
  # As GoogleTest and pytest write them.
  passed=$(grep -ac -e '^\[       OK \]' -e '^PASSED ' "$log") || true
  failed=$(grep -ac -e '^\[  FAILED  \].* ms)$' -e '^\(FAILED\|ERROR\) [^ ]*\.py' "$log") || true
  skipped=$(grep -ac -e '^\[  SKIPPED \].* ms)$' -e '^SKIPPED \[' "$log") || true
  # A suite that crashes or hangs reports no failed test.
  ((status == 0 || failed > 0)) || failed=1
  echo "${passed:-0} passed, ${failed:-0} failed$( ((skipped == 0)) || echo ", $skipped skipped")"
  return "$status"
}
