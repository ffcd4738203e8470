#!/bin/bash
# Puts what moves in a video before a new backdrop, a PNG or JPEG that is stretched to fit. Writes a new MP4 file.
set -euo pipefail
usage='usage: backdrop.sh VIDEO PICTURE NEW_FILE.mp4'
input=${1:?$usage}
picture=${2:?$usage}
output=${3:?$usage}

# Files are passed as descriptors, so that nothing in their names can be read as part of the pipeline.
set -o noclobber
exec 3<"$input" 4<"$picture"
size=$(ffprobe -v error -select_streams v:0 -show_entries stream=width,height -of csv=p=0 /dev/fd/3)
IFS=, read -r width height _ <<<"$size"
exec 5>"$output"

# The caps after rpca make its foreground transparent.
exec gst-launch-1.0 -q -e \
  compositor name=mix sink_0::repeat-after-eos=true sink_0::width="$width" sink_0::height="$height" ! \
  videoconvert ! video/x-raw,format=I420 ! x264enc speed-preset=veryfast pass=qual vbv-buf-capacity=0 ! mp4mux ! \
  filesink location=/dev/fd/5 \
  filesrc location=/dev/fd/4 ! decodebin ! videoconvert ! mix.sink_0 \
  filesrc location=/dev/fd/3 ! decodebin ! videoconvert ! rpca output=foreground lookahead=5 ! \
  video/x-raw,format=AYUV ! mix.sink_1
