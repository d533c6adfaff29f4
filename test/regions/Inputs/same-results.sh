#!/usr/bin/env bash
# same-results.sh FOLDER FILE NVCC_FLAG...
# Runs each kernel of FILE on the CPU, built by nvcc and by regopt nvcc, and
# fails unless all bits agree. Leaves FOLDER/regopt.ptx to look at.
# ARCH names another target than sm_90.
set -euo pipefail
folder=$1 file=$2
shift 2
mkdir -p "$folder"
flags=(-std=c++17 "-arch=${ARCH:-sm_90}" -fmad=false -ptx "$@" "$file")
nvcc "${flags[@]}" -w -o "$folder/plain.ptx"
regopt nvcc "${flags[@]}" -o "$folder/regopt.ptx" 2>&1 | tee "$folder/log"
# The generated code must draw no warning from nvcc.
if grep 'warning #' "$folder/log"; then exit 1; fi
regopt-random run "$folder/plain.ptx" | sort >"$folder/plain.out"
regopt-random run "$folder/regopt.ptx" | sort >"$folder/regopt.out"
[[ -s $folder/plain.out ]]
diff "$folder/plain.out" "$folder/regopt.out"
