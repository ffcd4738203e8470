#!/bin/bash
# Counts what crosses lines in a video, and prints a count, a direction and a name on each row:
#
#   count-crossings.sh road.mp4 'near lanes: 0.1,0.7 0.5,0.7; far lanes: 0.55,0.4 0.9,0.4'
set -euo pipefail
usage='usage: count-crossings.sh VIDEO LINES'
input=${1:?$usage}
lines=${2:?$usage}

# The file is passed as a descriptor and the lines are quoted, so that neither can be read as part of the pipeline.
exec 3<"$input"
lines=${lines//\\/\\\\}
lines=\"${lines//\"/\\\"}\"

# -m prints the messages. The lookahead lets the element learn the scene before it judges the first frame.
gst-launch-1.0 -m filesrc location=/dev/fd/3 ! decodebin ! videoconvert ! \
  rpca output=original lookahead=4 lines="${lines//$'\n'/;}" ! fakesink |
  sed -nE 's/^[^,]*: line-crossed, .* line=\(string\)("(([^"\]|\\.)*)"|([^,]*)), direction=\(string\)([a-z]+),.*/\5 \2\4/p' |
  sort -k 2 -k 1,1 | uniq -c |
  # A message has a backslash before each mark of a name, and octal codes for what is not ASCII.
  sed -E 's/\\([^0-7\])|(\\.)/\1\2/g' | while read -r row; do printf '%b\n' "$row"; done
