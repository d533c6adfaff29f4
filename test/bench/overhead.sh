#!/bin/bash
# Measures the time and peak memory of `regopt nvcc -c` against `nvcc -c`.
# Needs no GPU. They take turns, and each ratio is a median over the turns.
# regopt runs twice a turn: with no cache, and with one that has met the file.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

if (($# > 2)) || [[ ${1-} == -* || ! ${2-1} =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 [REGOPT [TURNS]]" >&2
  exit 2
fi
regopt=${1:-$here/../../build/bin/regopt}
turns=${2:-5}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

oneTarget=(-arch=sm_90)
fourTargets=()
for sm in 75 80 86 90; do
  fourTargets+=(-gencode "arch=compute_$sm,code=sm_$sm")
done

# Prints [seconds, user seconds, system seconds, KiB of the largest process].
cost() {
  command time -o "$scratch/cost" -f '[%e, %U, %S, %M]' \
    "$@" -w -c -o "$scratch/out.o" >&2
  cat "$scratch/cost"
}

# compare LABEL FILE FLAGS... prints a row.
compare() {
  local label=$1 turn
  shift
  for turn in met precompiled; do
    REGOPT_CACHE_DIR=$scratch/cache "$regopt" rewrite "$1" -- "${@:2}" >/dev/null
  done
  for ((turn = 0; turn < turns; turn++)); do
    cost nvcc "$@"
    REGOPT_CACHE_DIR='' cost "$regopt" nvcc "$@"
    REGOPT_CACHE_DIR=$scratch/cache cost "$regopt" nvcc "$@"
  done >"$scratch/turns"
  jq -rs -L "$here" --arg row "$label" 'include "results";
    def median: sort | .[length / 2 | floor];
    def ratios(tool):
      (map(tool.wall / .plain.wall), map(tool.cpu / .plain.cpu) | median | fixed);
    map({wall: .[0], cpu: (.[1] + .[2]), memory: (.[3] / 1024)})
    | [range(0; length; 3) as $i
       | {plain: .[$i], cold: .[$i + 1], warm: .[$i + 2]}]
    | [$row, (map(.plain.wall) | median | fixed), ratios(.cold), ratios(.warm),
       (map(.plain.memory), map([.cold.memory, .warm.memory] | max)
        | median | round | tostring)]
    | "| \(join(" | ")) |"' "$scratch/turns"
}

echo "| file | directives | targets | nvcc, s | no cache: time | CPU |" \
  "cached: time | CPU | nvcc, MiB | regopt, MiB |"
echo "| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |"
for name in small thrust; do
  file=$here/overhead/$name.cu
  sed '/#pragma regopt/d' "$file" >"$scratch/$name.cu"
  compare "$name | no | 1" "$scratch/$name.cu" "${oneTarget[@]}"
  compare "$name | yes | 1" "$file" "${oneTarget[@]}"
  compare "$name | yes | 4" "$file" "${fourTargets[@]}"
done
