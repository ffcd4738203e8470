#!/bin/bash
# Blurs whatever moves in a video, and writes a new MP4 file. A larger STRENGTH, in pixels, blurs more.
# Whoever keeps still long enough to join the background is shown sharp, so look at the result before you publish it.
set -euo pipefail
usage='usage: blur.sh VIDEO NEW_FILE.mp4 [STRENGTH]'
input=${1:?$usage}
output=${2:?$usage}
strength=${3:-16}
[[ $strength =~ ^[1-9][0-9]{0,2}$ ]] || { echo "$usage; STRENGTH is from 1 to 999" >&2; exit 2; }

# Files are passed as descriptors, so that nothing in their names can be read as part of the pipeline.
set -o noclobber
exec 3<"$input"
size=$(ffprobe -v error -select_streams v:0 -show_entries stream=width,height -of csv=p=0 /dev/fd/3)
IFS=, read -r width height _ <<<"$size"
exec 4>"$output"

# The foreground is shrunk and enlarged again. It lies on the background, so what the mask misses is not shown at all.
exec gst-launch-1.0 -q -e filesrc location=/dev/fd/3 ! decodebin ! videoconvert ! rpcasplit name=s lookahead=5 \
  compositor name=mix ! videoconvert ! video/x-raw,format=I420 ! \
  x264enc speed-preset=veryfast pass=qual vbv-buf-capacity=0 ! mp4mux ! filesink location=/dev/fd/4 \
  s.background ! mix.sink_0 \
  s.foreground ! video/x-raw,format=AYUV ! videoscale method=bilinear2 add-borders=false ! \
  "video/x-raw,width=$((width / strength + 1)),height=$((height / strength + 1))" ! \
  videoscale method=mitchell add-borders=false ! "video/x-raw,width=$width,height=$height" ! mix.sink_1
