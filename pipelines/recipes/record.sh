#!/bin/bash
# Writes a file's background.mp4, foreground.mp4 and lossless mask.mkv into a new folder.
set -euo pipefail
usage='usage: record.sh VIDEO NEW_FOLDER'
input=${1:?$usage}
folder=${2:?$usage}

# The file is passed as a descriptor, so that nothing in its name can be read as part of the pipeline.
exec 3<"$input"
mkdir -- "$folder"
cd -- "$folder"

# 4:2:0 is what every player takes, and -e finishes the files on Ctrl-C.
h264=(videoconvert ! 'video/x-raw,format=I420' ! x264enc speed-preset=veryfast pass=qual vbv-buf-capacity=0 ! mp4mux)
exec gst-launch-1.0 -q -e filesrc location=/dev/fd/3 ! decodebin ! videoconvert ! rpcasplit name=s \
  s.background ! "${h264[@]}" ! filesink location=background.mp4 \
  s.foreground ! "${h264[@]}" ! filesink location=foreground.mp4 \
  s.mask ! avenc_ffv1 ! matroskamux ! filesink location=mask.mkv
