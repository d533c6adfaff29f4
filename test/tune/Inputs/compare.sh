#!/bin/bash
# compare.sh FOLDER [queues | integers | kernels]...: checks on a GPU what tune
# accepts, rejects and refuses. It works in FOLDER, and runs all groups by default.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
shift
groups=" ${*:-queues integers kernels} "
# shellcheck source=test/tune/Inputs/checks.sh
source "$here/checks.sh"

# expect NAME PATTERN KERNEL COMMAND [OPTION...] -- [FLAG...]
expect() {
  check "$1" "$2" "$source" --kernel "$3" --time-limit 0.01 -j 1 --run "${@:4}"
}

# judge KERNEL WARNING REASON [OPTION...]: the right rival passes, and the wrong
# one is dropped for that reason.
judge() {
  expect "$1" "$2.*RIGHT.cubin[^ ].*WRONG.cubin \\(differs: $3" "$1" "./outputs $1" \
    "${@:4}" --rival-cubin RIGHT.cubin --rival-cubin WRONG.cubin -- -arch=native
}
items='a queue holds other items'
integers='[0-9]+ bytes differ, not known to be floating-point'
floats='[0-9]+ bytes differ, by a relative error'

# namesakes PROGRAM COMPILER [FLAG...]
namesakes() {
  "${@:2}" -c -DOTHER -UDIRECTIVE other.cu -o "$1.o" &&
    "${@:2}" "$here/namesakes.cu" "$1.o" -o "$1"
}

if [[ $groups == *queues* || $groups == *integers* ]]; then
  nvcc -arch=native "$here/outputs.cu" -o outputs &
  nvcc -arch=native "$here/outputs.cu" -cubin -DRIGHT -o RIGHT.cubin &
  nvcc -arch=native "$here/outputs.cu" -cubin -DWRONG -o WRONG.cubin &
fi
if [[ $groups == *kernels* ]]; then
  cp "$here/namesakes.cu" other.cu
  namesakes plain nvcc -arch=native &
  namesakes fast nvcc -arch=native --use_fast_math &
  namesakes lines nvcc -arch=native -lineinfo &
  namesakes linked nvcc -arch=native -rdc=true &
  namesakes jit nvcc -arch=compute_75 &
  namesakes jit-fast nvcc -arch=compute_75 --use_fast_math &
  namesakes directed regopt nvcc -arch=native -DDIRECTIVE &
  namesakes undirected nvcc -arch=native -DDIRECTIVE -w &
fi
wait

source=$here/outputs.cu
if [[ $groups == *queues* ]]; then
  for kernel in words bytes longs structs columns table bins byBlock byWarp ragged \
    inVariable; do
    judge $kernel 'a queue was compared in any order' "$items"
  done
  judge twoQueues 'in any order' "$items"
  judge besideOthers 'in any order, and floating-point values that vary' "$integers"
  judge besideSums 'floating-point values that vary' "$floats"
  judge stolen ^stolen "$integers"
  expect chained 'error: no candidate can be checked' chained './outputs chained' -- -arch=native
  expect idle 'error: this launch changes no memory' idle './outputs idle' -- -arch=native
fi

if [[ $groups == *integers* ]]; then
  for kernel in integers interleaved tagged doubles; do
    judge $kernel ^$kernel "$integers" --tolerance 1e-5
  done
  expect exact "RIGHT.cubin \\(differs: $floats" \
    integers './outputs integers' --rival-cubin RIGHT.cubin -- -arch=native
fi

if [[ $groups == *kernels* ]]; then
  source=$here/namesakes.cu
  own='blocks of 256 threads.*original'
  other="error: this source and these flags do not give the machine code"
  expect instantiation "^OwnJob on .*$own" fromConstant ./plain -- -arch=native
  expect static "$own" local ./plain -- -arch=native
  expect unnamed "$own" unnamed ./plain -- -arch=native
  expect fast-math "$other" local ./fast --tolerance 1e-3 -- -arch=native
  expect same-math "$own" local ./fast -- -arch=native --use_fast_math
  expect lines "$own" local ./lines -- -arch=native -lineinfo
  expect linked "$own" local ./linked -- -arch=native -rdc=true
  expect directed "$own" local ./directed -- -arch=native -DDIRECTIVE
  expect undirected "without this source's directives.*$own" local ./undirected \
    -- -arch=native -DDIRECTIVE
  expect jit "$own" fromConstant ./jit -- -arch=compute_75
  expect jit-fast "does not do what the program's does" fromConstant ./jit-fast \
    --tolerance 1e-3 -- -arch=compute_75
fi
conclude
