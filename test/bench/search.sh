#!/bin/bash
# Measures how fast a kernel is searched in a file of its own, and in a crowded
# one that also sorts with Thrust and has 50 other kernels. Each search starts
# with an empty cache. Only tune needs a GPU.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

if (($# < 1)) || [[ $1 != suggest && $1 != tune ]]; then
  echo "usage: [REGOPT=PATH] $0 suggest|tune [OPTION...]" >&2
  exit 2
fi
regopt=${REGOPT:-$here/../../build/bin/regopt}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
flags=(-arch=sm_90 -I "$here/kernels")

mkdir "$scratch/alone" "$scratch/crowded"
cp "$here/kernels/stencil.cu" "$scratch/alone"
cat "$here/crowd.cu" "$here/kernels/stencil.cu" >"$scratch/crowded/stencil.cu"

for file in alone crowded; do
  cd "$scratch/$file"
  options=(--maxregs 80)
  if [[ $1 == tune ]]; then
    nvcc "${flags[@]}" stencil.cu -o stencil
    options=(--run ./stencil)
  fi
  REGOPT_CACHE_DIR=$PWD/cache "$regopt" "$@" "${options[@]}" stencil.cu \
    --kernel elasticStep --format json -- "${flags[@]}" >result.json
done

echo "| file | candidates | seconds | candidates a second | against alone |"
echo "| --- | ---: | ---: | ---: | ---: |"
jq -rs -L "$here" 'include "results";
  map({count: .candidates | length, seconds} | .rate = .count / .seconds)
  | .[0].rate as $alone
  | [["alone", "crowded"], .] | transpose[]
  | [.[0], (.[1] | .count, (.seconds | round), (.rate, .rate / $alone | fixed))]
  | "| \(map(tostring) | join(" | ")) |"' "$scratch"/{alone,crowded}/result.json
