#!/bin/bash
# Times whole runs of `rpca split` and `rpca plate` on 1080p H.264, beside GStreamer alone on the same file.
#   tests/benchmarks/command.sh VIDEO [split] [short] [plate]
# The first 200 frames of VIDEO are scaled to 1080p, played at 25 frames a second and repeated to length.
# RUNS (default 3) is how often each command runs; the best time counts. CLIPS is a folder to keep the clips in.
set -euo pipefail
video=${1:?usage: command.sh VIDEO [split] [short] [plate]}
rows=("${@:2}")
((${#rows[@]})) || rows=(split short plate)
rpca=$(realpath "$(dirname "$0")/../../build/pipelines/rpca")

exec 3<"$video"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "${CLIPS:-$scratch}"
cd "${CLIPS:-$scratch}"

# encode FRAMES WIDTH HEIGHT NAME MUXER
encode() {
  [[ -f $4 ]] && return
  # The frames go through a pipe to lose their times.
  head -c $(($1 * $2 * $3 * 3 / 2)) <(gst-launch-1.0 -q filesrc location=/dev/fd/3 ! decodebin ! videoconvertscale ! \
    "video/x-raw,format=I420,width=$2,height=$3" ! fdsink sync=false 2>/dev/null) |
    gst-launch-1.0 -q fdsrc blocksize=65536 ! rawvideoparse width="$2" height="$3" framerate=25/1 ! \
    x264enc speed-preset=veryfast pass=qual quantizer=23 vbv-buf-capacity=0 ! "$5" ! filesink location="$4"
}

# repeat SECONDS: makes SECONDS.mp4 without encoding again.
repeat() {
  [[ -f $1.mp4 ]] && return
  local part
  encode 200 1920 1080 piece.ts mpegtsmux
  for ((part = 0; part < $1 / 8; part++)); do cat piece.ts; done >joined.ts
  gst-launch-1.0 -q filesrc location=joined.ts ! tsdemux ! h264parse ! mp4mux ! filesink location="$1.mp4"
}

# Prints the seconds of CPU time that the command takes, over all its threads.
best() {
  local run TIMEFORMAT='%U %S'
  for ((run = 0; run < ${RUNS:-3}; run++)); do
    { time "$@" >&4 2>&4; } 4>&2 2>&1 || exit
  done | awk '{ print $1 + $2 }' | sort -n | awk 'NR == 1 { printf "%.2f", $1 }'
}

# report CASE OURS ALONE WHAT_RAN_ALONE
report() {
  awk 'BEGIN { printf "%s: %s s; %s s to %s; ratio %.2f\n", ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[2] / ARGV[3] }' "$@"
}

decode() { gst-launch-1.0 -q filesrc location="$1" ! decodebin force-sw-decoders=true ! fakevideosink sync=false "${@:2}"; }

# decode_and_encode CLIP FRAMES: beside the decoding, FFmpeg's FFV1 encodes rpca's own masks, which it reads raw.
# Encoding the picture's grey instead would take several times as long, and flatter us.
decode_and_encode() {
  decode "$1" \
    multifilesrc location=masks/%d.raw stop-index=199 loop=true num-buffers="$2" \
    caps=video/x-raw,format=GRAY8,width=1920,height=1080,framerate=25/1 ! \
    avenc_ffv1 threads=0 ! matroskamux ! filesink location="$scratch/alone.mkv"
}

for row in "${rows[@]}"; do
  case $row in
    split)
      repeat 200
      if [[ ! -d masks ]]; then
        mkdir masks
        "$rpca" split 200.mp4 --start 40 --end 48 --mask "$scratch/masks.mkv"
        gst-launch-1.0 -q fdsrc ! decodebin ! videoconvert ! video/x-raw,format=GRAY8 ! \
          multifilesink location=masks/%d.raw <"$scratch/masks.mkv"
      fi
      ours=$(best "$rpca" split 200.mp4 --mask "$scratch/mask.mkv" --overwrite)
      theirs=$(best decode_and_encode 200.mp4 5000)
      report 'split, 200 s of 1080p to a mask' "$ours" "$theirs" 'decode and encode alone'
      theirs=$(best decode 200.mp4)
      report 'split, 200 s of 1080p to a mask' "$ours" "$theirs" 'decode alone'
      ;;
    short)
      for size in 640x480 1920x1080; do
        encode 10 "${size%x*}" "${size#*x}" "ten-$size.mp4" mp4mux
        ours=$(best "$rpca" split "ten-$size.mp4" --mask "$scratch/mask.mkv" --overwrite)
        echo "split, ten frames of $size to a mask: $ours s"
      done
      ;;
    plate)
      repeat 600
      ours=$(best "$rpca" plate 600.mp4 "$scratch/plate.png" --overwrite)
      theirs=$(best decode 600.mp4)
      report 'plate, 600 s of 1080p' "$ours" "$theirs" 'decode alone'
      ;;
    *) echo "command.sh: there is no row '$row'" >&2 && exit 2 ;;
  esac
done
