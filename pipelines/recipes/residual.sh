#!/bin/bash
# Writes what changes in a 16-bit grey video, as 16-bit PNG files in a new folder. 32768 is no change.
# LOCAL_LIGHT is off, which keeps a glow in part of the frame, or on, which takes it for light and leaves it out.
set -euo pipefail
usage='usage: residual.sh VIDEO NEW_FOLDER [LOCAL_LIGHT]'
input=${1:?$usage}
folder=${2:?$usage}

# The file is passed as a descriptor, so that nothing in its name can be read as part of the pipeline.
exec 3<"$input"
mkdir -- "$folder"
cd -- "$folder"

# Without the caps, videoconvert may pick a format of 8 bits.
exec gst-launch-1.0 -q filesrc location=/dev/fd/3 ! decodebin ! videoconvert ! video/x-raw,format=GRAY16_LE ! \
  rpca output=residual local-light="${3:-off}" ! \
  videoconvert ! video/x-raw,format=GRAY16_BE ! pngenc ! multifilesink location=%06d.png
