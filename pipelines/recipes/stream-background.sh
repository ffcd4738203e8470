#!/bin/bash
# Serves a camera's background, without whatever moves in it, as MJPEG over TCP.
# Watch it with: ffplay -f mpjpeg tcp://127.0.0.1:PORT
# Anyone who can reach HOST can watch, so by default that is this machine alone.
set -euo pipefail
usage='usage: stream-background.sh CAMERA [PORT [HOST]]'
camera=${1:?$usage}

rpca split "$camera" --background - |
  gst-launch-1.0 -q fdsrc ! y4mdec ! videoconvert ! jpegenc ! multipartmux ! \
    tcpserversink port="${2:-8555}" host="${3:-127.0.0.1}" sync=false buffers-max=100
