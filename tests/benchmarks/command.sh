#!/bin/bash
# Times whole runs of the command against `ffmpeg -f null` on the same file, and prints the rows of docs/command.md.
#   tests/benchmarks/command.sh VIDEO [minute] [record] [long] [quick] [split] [plate] [streams]
# VIDEO is from a fixed camera. Its first 750 frames become 30 s of what a camera would send, and are repeated to length.
# RUNS (default 3) is how often each command runs; the shortest run counts. CLIPS is a folder to keep the clips in.
set -euo pipefail
video=$(realpath "${1:?usage: command.sh VIDEO [minute] [record] [long] [quick] [split] [plate] [streams]}")
rows=("${@:2}")
((${#rows[@]})) || rows=(minute record long quick split plate streams)
rpca=${RPCA:-$(realpath "$(dirname "$0")/../../build/pipelines/rpca")}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
out=$scratch/out
mkdir -p "${CLIPS:-$scratch}"
cd "${CLIPS:-$scratch}"

# film NAME SOURCE SECONDS SIZE BIT_RATE: H.264 with sensor noise, 25 frames a second and a key frame every 2 s.
film() {
  [[ -f $1 ]] || ffmpeg -v error -stream_loop -1 -i "$2" -an -r 25 -frames:v $((25 * $3)) \
    -vf "setpts=N/25/TB,scale=$4,format=yuv420p,noise=alls=4:allf=t" \
    -c:v libx264 -preset veryfast -bf 0 -g 50 -sc_threshold 0 -b:v "$5" -maxrate "$5" -bufsize "$5" "$1"
}

# repeat NAME TIMES PIECE...: joins the pieces that many times, without encoding again.
repeat() {
  [[ -f $1 ]] && return
  local round piece
  for ((round = 0; round < $2; round++)); do
    for piece in "${@:3}"; do echo "file '$piece'"; done
  done >pieces.txt
  ffmpeg -v error -f concat -i pieces.txt -c copy "$1"
}

# busy NAME SECONDS [SIZE BIT_RATE]
busy() {
  film "piece-${3:-1920x1080}.mp4" "$video" 30 "${3:-1920x1080}" "${4:-4M}"
  repeat "$1" $(($2 / 30)) "piece-${3:-1920x1080}.mp4"
}

# The empty scene, and every 200 s ten seconds of VIDEO.
make_quiet_hour() {
  [[ -f empty.png ]] || "$rpca" plate "$video" empty.png
  film empty.mp4 empty.png 10 1920x1080 4M
  film visit.mp4 "$video" 10 1920x1080 4M
  repeat wait.mp4 9 empty.mp4
  repeat hour.mp4 18 wait.mp4 visit.mp4 wait.mp4 empty.mp4
}

# Prints the wall time and the CPU time of one run.
timed() {
  local TIMEFORMAT='%R %U %S'
  rm -rf "$out" && mkdir "$out"
  { time "$@" >/dev/null 2>&3; } 3>&2 2>&1 | awk '{ print $1, $2 + $3 }'
}

# compare JOB CLIP COMMAND [FLAG...]: the two take turns, so that a slow minute of the machine hits both.
compare() {
  local run ours=() decoding=()
  for ((run = 0; run < ${RUNS:-3}; run++)); do
    ours+=("$(timed "$rpca" "$3" "$2" "${@:4}")")
    decoding+=("$(timed ffmpeg -v error -nostdin -i "$2" -f null -)")
  done
  echo "$(shortest "${ours[@]}") $(shortest "${decoding[@]}")" |
    awk -v job="$1" '{ printf "| %s | %.1f s | %.1f s | %.2f | %.2f |\n", job, $1, $3, $1 / $3, $2 / $4 }'
}

shortest() { printf '%s\n' "$@" | sort -n | sed -n 1p; }

# streams SIZE BIT_RATE: the seconds of video that one second of one core watches.
streams() {
  busy "five-minutes-$1.mp4" 300 "$1" "$2"
  timed "$rpca" watch "five-minutes-$1.mp4" --threads 1 --record "$out/clips" |
    awk -v size="$1" '{ printf "%s: %.1f streams for each core\n", size, 300 / $2 }'
}

echo '| Job | rpca | ffmpeg -f null | Ratio | In CPU time |'
for row in "${rows[@]}"; do
  case $row in
    minute) busy minute.mp4 60 && compare 'watch, a minute' minute.mp4 watch ;;
    record) busy minute.mp4 60 && compare 'watch --record, a minute' minute.mp4 watch --record "$out/clips" ;;
    long) busy long.mp4 600 && compare 'watch, ten minutes' long.mp4 watch ;;
    quick) make_quiet_hour && compare 'watch --quick, an hour that is 95% quiet' hour.mp4 watch --quick ;;
    split)
      busy minute.mp4 60
      compare 'split to two .mp4 files and a mask, a minute' minute.mp4 split \
        --background "$out/bg.mp4" --foreground "$out/fg.mp4" --mask "$out/mask.mkv"
      ;;
    plate) busy long.mp4 600 && compare 'plate, ten minutes' long.mp4 plate "$out/plate.png" ;;
    streams) streams 1920x1080 4M && streams 640x360 512k ;;
    *) echo "command.sh: there is no row '$row'" >&2 && exit 2 ;;
  esac
done
