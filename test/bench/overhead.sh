#!/bin/bash
# Measures the time and peak memory of `regopt nvcc -c` against `nvcc -c`.
# Needs no GPU. The two take turns, and each ratio is a median over the pairs.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

if (($# > 2)) || [[ ${1-} == -* || ! ${2-1} =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 [REGOPT [PAIRS]]" >&2
  exit 2
fi
regopt=${1:-$here/../../build/bin/regopt}
pairs=${2:-5}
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
  local label=$1 pair
  shift
  for ((pair = 0; pair < pairs; pair++)); do
    cost nvcc "$@"
    cost "$regopt" nvcc "$@"
  done >"$scratch/pairs"
  jq -rs -L "$here" --arg row "$label" 'include "results";
    def median: sort | .[length / 2 | floor];
    map({wall: .[0], cpu: (.[1] + .[2]), memory: (.[3] / 1024)})
    | [range(0; length; 2) as $i | {plain: .[$i], tool: .[$i + 1]}]
    | [$row, (map(.plain.wall) | median | fixed),
       (map(.tool.wall / .plain.wall), map(.tool.cpu / .plain.cpu)
        | median | fixed),
       (map(.plain.memory), map(.tool.memory) | median | round | tostring)]
    | "| \(join(" | ")) |"' "$scratch/pairs"
}

echo "| file | directives | targets | nvcc, s | time ratio | CPU ratio |" \
  "nvcc, MiB | regopt, MiB |"
echo "| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |"
for name in small thrust; do
  file=$here/overhead/$name.cu
  sed '/#pragma regopt/d' "$file" >"$scratch/$name.cu"
  compare "$name | no | 1" "$scratch/$name.cu" "${oneTarget[@]}"
  compare "$name | yes | 1" "$file" "${oneTarget[@]}"
  compare "$name | yes | 4" "$file" "${fourTargets[@]}"
done
