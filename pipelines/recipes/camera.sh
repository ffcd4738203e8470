#!/bin/bash
# Shows a camera's picture with whatever moves taken out, or with OUTPUT foreground, mask or residual.
# SOURCE names another element to take the picture from, and SINK one to show it with.
set -euo pipefail
output=${1:-background}
read -ra source <<<"${SOURCE:-v4l2src device=/dev/video0}"

# decodebin passes raw frames through, and decodes those of a camera that sends JPEG.
exec gst-launch-1.0 -q "${source[@]}" ! decodebin ! videoconvert ! rpca output="$output" ! \
  videoconvert ! "${SINK:-autovideosink}"
