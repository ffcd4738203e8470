#!/bin/bash
# Plays a file's background and foreground in two windows.
# SINK names another element to show them with.
set -euo pipefail
input=${1:?usage: display.sh VIDEO}
sink=${SINK:-autovideosink}

# The file is passed as a descriptor, so that nothing in its name can be read as part of the pipeline.
exec gst-launch-1.0 -q filesrc location=/dev/fd/3 ! decodebin ! videoconvert ! rpcasplit name=s \
  s.background ! videoconvert ! "$sink" \
  s.foreground ! videoconvert ! "$sink" 3<"$input"
