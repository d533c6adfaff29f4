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
jobs=${JOBS:-$(nproc)}

# Prints "SEED COUNT" for each file. Large files share the compilers' start
# among many kernels, and small ones at the end let all jobs finish together.
batches() {
  local seed=$first left=$count size
  while ((left > 0)); do
    size=$((left / jobs))
    size=$((size > 60 ? 60 : size < 12 ? 12 : size))
    size=$((size < left ? size : left))
    echo "$seed $size"
    seed=$((seed + size)) left=$((left - size))
  done
}

# compile SEED COUNT BUILD COMPILER...
compile() {
  timeout "${COMPILE_SECONDS:-$((60 + 3 * $2))}" "${@:4}" -std=c++17 --extended-lambda -fmad=false -w \
    "-arch=$arch" "-$format" -I "$inputs" "$1.cu" -o "$1.$3.$format" && return
  (($? == 124)) && echo "error: $4 ran out of time" >&2
  return 1
}

# build SEED COUNT: prints the cubins to run, or runs the PTX. A file that does
# not compile is built again in parts, down to the kernels at fault.
build() {
  local seed size=$((($2 + 7) / 8)) end=$(($1 + $2)) each
  rm -f "$1".{plain,regopt}."$format"
  if {
    regopt-random generate "$1" "$2" >"$1.cu" &&
      compile "$1" "$2" regopt regopt nvcc && compile "$1" "$2" plain nvcc
  } >"$1.log" 2>&1; then
    echo "$1" >>built
    for each in "$PWD/$1".{plain,regopt}; do
      if [[ $format == cubin ]]; then
        : >"$each.out"
        echo "$each.cubin"
      else
        regopt-random run "$each.ptx" >"$each.out"
      fi
    done
  elif (($2 == 1)) && [[ -f $1.regopt.$format && ! -f $1.plain.$format ]]; then
    echo "$1" >>unfit
    echo "$PWD/$1.cu is left out: plain nvcc cannot compile it" >&2
  elif (($2 == 1)); then
    printf '%s\n' "$PWD/$1.cu does not compile:" "$(grep -m 3 -A 2 -iE 'error|fatal' "$1.log" || tail -n 5 "$1.log")" >&2
  else
    for ((seed = $1; seed < end; seed += size)); do
      build "$seed" $((end - seed < size ? end - seed : size))
    done
  fi
  return 0
}

build_all() {
  export -f compile build
  export format arch inputs
  batches | xargs -L 1 -P "$jobs" bash -c 'build "$@"' -
}

# kernels_that same|differ SEED: of those that ran in both builds.
kernels_that() {
  awk -v wanted="$1" '
    FILENAME ~ /plain/ { plain[$1] = plain[$1] $0; next }
    { regopt[$1] = regopt[$1] $0 }
    END {
      for (name in regopt)
        if (name in plain && (plain[name] == regopt[name]) == (wanted == "same"))
          print name
    }' "$2".{plain,regopt}.out | sort
}

mkdir -p "$folder"
cd "$folder"
: >built
: >unfit
status=0
# A run that is stopped still compares what it has.
trap status=1 INT TERM
if [[ $mode == gpu ]]; then
  nvcc -std=c++17 -x c++ -cudart none "$inputs/run-on-gpu.cu" -lcuda -o run-on-gpu
  # -arch=native would start the driver for each compile.
  format=cubin arch=${ARCH:-$(./run-on-gpu arch)}
  { build_all | ./run-on-gpu run "${KERNEL_SECONDS:-10}"; } 2>&1 || status=1
else
  format=ptx arch=${ARCH:-sm_90}
  build_all 2>&1 || status=1
fi

equal=0
while read -r seed; do
  differing=$(kernels_that differ "$seed")
  [[ $differing ]] && echo "$PWD/$seed.cu differs in: ${differing//$'\n'/ }"
  count=$((count + $(grep -c '// another kernel$' "$seed.cu" || true)))
  equal=$((equal + $(kernels_that same "$seed" | wc -l)))
done < <(sort -n built)
count=$((count - $(wc -l <unfit)))
echo "$equal of $count kernels gave the same bits"
((status == 0 && count > 0 && equal == count))
