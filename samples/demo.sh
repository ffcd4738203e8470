#!/usr/bin/env bash
# Installs what is missing, builds, and splits a video into background, foreground and mask.
#   samples/demo.sh [VIDEO]
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/../packaging/setup.sh"

video=${1:-$root/samples/campus.mp4}
if (($# > 1)) || [[ $video == -h || $video == --help ]]; then
  echo "usage: $0 [VIDEO]" >&2
  exit 2
fi
if [[ ! -e $video ]]; then
  echo "$0: $video does not exist" >&2
  exit 1
fi

install_missing "${build_packages[@]}"
[[ -f $root/build/build.ninja ]] || configure "$root/build" -Dtests=false
ninja -C "$root/build" pipelines/rpca plugins/libgstrpca.so

name=$(basename -- "$video")
results=$root/demo-output/${name%.*}
mkdir -p "$results"
"$root/build/pipelines/rpca" split --overwrite --preview "$results/preview.mp4" --mask "$results/mask.mkv" \
  --background "$results/background.mp4" --foreground "$results/foreground.mp4" -- "$video"

cat <<END

The results are in $results:
  preview.mp4     the original, background, foreground and mask in one picture
  background.mp4  the scene without what moves
  foreground.mp4  what moves, on black
  mask.mkv        white where something moves

The command is $root/build/pipelines/rpca. For gst-launch-1.0 to find the elements:
  export GST_PLUGIN_PATH=$(printf %q "$root/build/plugins")
END
