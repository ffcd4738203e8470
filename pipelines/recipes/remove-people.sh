#!/bin/bash
# Writes a video without whatever moves in it, as a new .mp4 file. The camera may be handheld, pan or zoom.
# If its motion cannot be followed, the element says so in a warning.
set -euo pipefail
usage='usage: remove-people.sh VIDEO NEW_MP4'
input=${1:?$usage}
output=${2:?$usage}

# The files are passed as descriptors, so that nothing in their names can be read as part of the pipeline.
set -o noclobber
exec 3<"$input" 4>"$output"

exec gst-launch-1.0 -q filesrc location=/dev/fd/3 ! decodebin ! videoconvert ! \
  rpca output=background steady=true lookahead=4 ! \
  videoconvert ! x264enc pass=qual quantizer=18 ! mp4mux ! filesink location=/dev/fd/4
