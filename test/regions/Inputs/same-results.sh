#!/usr/bin/env bash
# same-results.sh FOLDER FILE NVCC_FLAG...
# Runs each kernel of FILE on the CPU, built by nvcc and by regopt nvcc, and
# fails unless all bits agree. Leaves FOLDER/regopt.ptx to look at.
# ARCH names another target than sm_90. RUN_ON_GPU names a build of
# random/Inputs/run-on-gpu.cu, which then runs the kernels instead.
set -euo pipefail
folder=$1 file=$2
shift 2
mkdir -p "$folder"
format=${RUN_ON_GPU:+cubin}
format=${format:-ptx}
flags=(-std=c++17 "-arch=${ARCH:-sm_90}" -fmad=false "-$format" "$@" "$file")
nvcc "${flags[@]}" -w -o "$folder/plain.$format"
regopt nvcc "${flags[@]}" -o "$folder/regopt.$format" 2>&1 | tee "$folder/log"
# The generated code must draw no warning from nvcc.
if grep 'warning #' "$folder/log"; then exit 1; fi
for build in "$folder"/{plain,regopt}; do
  if [[ $format == cubin ]]; then
    : >"$build.out"
    "$RUN_ON_GPU" run 10 <<<"$build.cubin"
  else
    regopt-random run "$build.ptx" >"$build.out"
  fi
  sort -o "$build.out" "$build.out"
done
[[ -s $folder/plain.out ]]
diff "$folder/plain.out" "$folder/regopt.out"
