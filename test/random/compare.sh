#!/usr/bin/env bash
# Builds random kernels with nvcc and with regopt nvcc, runs both builds and
# compares every bit of their results. See docs/testing.md.
set -euo pipefail

usage() {
  echo "usage: compare.sh cpu|gpu FIRST_SEED COUNT FOLDER" >&2
  echo "nvcc, regopt and regopt-random must be on PATH." >&2
  exit 2
}
[[ $# == 4 && $1 =~ ^(cpu|gpu)$ && $2 =~ ^[0-9]+$ && $3 =~ ^[1-9][0-9]*$ ]] || usage
mode=$1 first=$((10#$2)) count=$3 folder=$4
inputs=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/Inputs
kernels_per_file=80

if [[ $mode == gpu ]]; then
  format=cubin arch=${ARCH:-native}
else
  format=ptx arch=${ARCH:-sm_90}
fi

# A compile that hangs must not cost the results of the others.
within_time() {
  timeout "${COMPILE_SECONDS:-600}" "$@" && return
  (($? == 124)) && echo "error: $1 ran out of time" >&2
  return 1
}

# build SEED COUNT
build() {
  local flags=(-std=c++17 -fmad=false -w "-arch=$arch" "-$format" -I "$inputs")
  regopt-random generate "$1" "$2" >"$1.cu" &&
    within_time nvcc "${flags[@]}" "$1.cu" -o "$1.plain.$format" &&
    within_time regopt nvcc "${flags[@]}" "$1.cu" -o "$1.regopt.$format" || return
  [[ $format == ptx ]] || return 0
  regopt-random run "$1.plain.ptx" >"$1.plain.out" &&
    regopt-random run "$1.regopt.ptx" >"$1.regopt.out"
}
build_quietly() {
  build "$@" 2>"$1.log" && return
  echo "$PWD/$1.cu failed:"
  grep -m 5 -A 3 -i error "$1.log"
  return 1
}
export -f within_time build build_quietly
export format arch inputs

mkdir -p "$folder"
cd "$folder"
seeds=()
for ((seed = first; seed < first + count; seed += kernels_per_file)); do
  seeds+=("$seed")
  rm -f "$seed".{plain,regopt}.{out,ptx,cubin}
done

status=0
for seed in "${seeds[@]}"; do
  left=$((first + count - seed))
  echo "$seed $((left < kernels_per_file ? left : kernels_per_file))"
done | xargs -L 1 -P "${JOBS:-$(nproc)}" bash -c 'build_quietly "$@"' - || status=1

if [[ $mode == gpu ]]; then
  cubins=()
  for seed in "${seeds[@]}"; do
    [[ -f $seed.regopt.cubin ]] && cubins+=("$seed".{plain,regopt}.cubin)
  done
  nvcc -std=c++17 "$inputs/run-on-gpu.cu" -lcuda -o run-on-gpu
  ./run-on-gpu "${cubins[@]}" || status=1
fi

# A kernel that did not run in both builds counts as a failure.
names() { awk '{ print $1 }' | sort -u; }
equal=0
for seed in "${seeds[@]}"; do
  touch "$seed".{plain,regopt}.out
  differing=$(grep -vxFf "$seed.regopt.out" "$seed.plain.out" | names || true)
  [[ $differing && -s $seed.regopt.out ]] &&
    echo "$PWD/$seed.cu differs in: ${differing//$'\n'/ }"
  equal=$((equal + $(names <"$seed.plain.out" | wc -l) - $(wc -w <<<"$differing")))
done
echo "$equal of $count kernels gave the same bits"
((status == 0 && equal == count))
