#!/usr/bin/env bash
# Fuzzes the project's own readers with libFuzzer, ASan and UBSan. Findings and corpora stay in build-fuzz/.
#   tests/fuzz/run.sh [SECONDS [media] [model] [npy] [zones]]
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/../../packaging/setup.sh"

seed_media() {
  local name
  for name in a.{mp4,mkv,avi,flv,ogv,ivf,mxf,mpg,ts,m2ts,wmv,nut,gif,mjpeg,h264,y4m}; do
    ffmpeg -nostdin -v error -y -f lavfi -i testsrc=s=16x16 -frames:v 2 -pix_fmt yuv420p -strict -1 "$name"
  done
  printf '\xff\xd8\xff\xe1\0\x1eExif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0' >exif
}

seed_model() {
  ffmpeg -nostdin -v error -f lavfi -i testsrc=s=16x16:r=1:d=6 -pix_fmt yuv420p -f yuv4mpegpipe - |
    "$folder/pipelines/rpca" split - --window 6 --save-model a.model --overwrite
}

seed_npy() {
  /usr/bin/python3 -c 'import numpy
for kind in "<f8", ">f4", "f2", "u1", ">i8": numpy.save(kind[-2:], numpy.arange(24).reshape(2, 3, 4).astype(kind).T)'
}

seed_zones() { echo '0,0,1,0.1; 0.8,0,0.2,1' >zones; }

folder=$root/build-fuzz
seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]})) || targets=(media model npy zones)
install_missing "${build_packages[@]}" "${test_packages[@]}" clang-19 llvm-19 libclang-rt-19-dev
CXX=clang++-19 configure "$folder" --unity=on -Dunity_size=1000 -Db_sanitize=address,undefined -Db_lundef=false \
  -Db_ndebug=false -Doptimization=1 -Dbenchmarks=disabled \
  -Dcpp_args='-march=native -DHWY_COMPILE_ONLY_STATIC -w -g1 -fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
ninja -C "$folder" pipelines/rpca "${targets[@]/#/tests/fuzz/fuzz-}"

for target in "${targets[@]}"; do
  mkdir -p "$folder/corpus/$target"
  cd "$folder/corpus/$target"
  "seed_$target"
  "$folder/tests/fuzz/fuzz-$target" . -max_total_time="$seconds" -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
    -artifact_prefix="$folder/$target-"
done
