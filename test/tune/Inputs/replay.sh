#!/bin/bash
# replay.sh FOLDER: tunes each mode of the programs there, and checks the table.
set -eu
inputs=$(realpath "$(dirname "$0")")
source=$inputs/replayed.cu
mkdir -p "$1"
cd "$1"
# shellcheck source=test/tune/Inputs/checks.sh
source "$inputs/checks.sh"

nvcc -arch=native "$source" -lcuda -o app &
nvcc -arch=native "$source" -lcuda -o app-per-thread --default-stream per-thread &
nvcc -arch=native "$source" -lcuda -o app-rdc -rdc=true &
for defect in WRONG ROUNDED FAULT HANG; do
  nvcc -arch=native -cubin -D$defect "$source" -o $defect.cubin &
done
wait

# expect PATTERN COMMAND [OPTION...]
kernel=update flags=(-arch=native)
expect() {
  check "${*:2}" "$1" "$source" --kernel "$kernel" --time-limit 0.01 -j 1 \
    --run "${@:2}" -- "${flags[@]}"
}

# It takes all of the GPU's memory, so it runs alone.
expect 'too little GPU memory' './app full'
wait

wrong=(--launch 2 --rival-cubin WRONG.cubin)
for mode in plain stream threads extended cooperative shared managed pitched \
  pool pinned registered mapped symbol capture node; do
  expect 'WRONG.cubin \(differs' "./app $mode" "${wrong[@]}"
done
expect 'WRONG.cubin \(differs' './app-per-thread plain' "${wrong[@]}"
expect 'faulted.*hung.*ROUNDED.cubin \(differs' ./app \
  --rival-cubin FAULT.cubin --rival-cubin HANG.cubin --rival-cubin ROUNDED.cubin
expect 'ROUNDED.cubin[^ ].*WRONG.cubin \(differs' ./app --tolerance 1e-6 \
  --rival-cubin ROUNDED.cubin --rival-cubin WRONG.cubin
kernel=total expect 'differs from its own rerun.*original' './app atomics'
kernel=fill expect 'blocks of 128 threads' './app driver WRONG.cubin'
flags+=(-rdc=true)
expect 'WRONG.cubin \(differs' './app-rdc plain' "${wrong[@]}"

source=$inputs/graphs.cu kernel=step flags=(-arch=native)
nvcc -arch=native "$source" -lcuda -o graphs
nvcc -arch=native -cubin -DWRONG "$source" -o graphs-WRONG.cubin
# blocks MODE THREADS...: the size of each launch in turn.
blocks() {
  local launch=0
  for threads in "${@:2}"; do
    expect "blocks of $threads threads.*WRONG.cubin \(differs" "./graphs $1" \
      --launch $((++launch)) --rival-cubin graphs-WRONG.cubin
  done
}
blocks captured 32 64 96 64 96 128
blocks built 64 96 32 128 160 32
blocks updated 64 96 128 160 192 224
blocks allocated 64 64 64 64 96
blocks elsewhere 32
blocks green 32 64
if cuobjdump graphs | grep -Eq 'sm_(90|100)'; then
  blocks clustered 32 64 96 128
fi
blocks inside 32
expect 'in a conditional node' './graphs inside' --launch 2
expect 'follows a conditional node' './graphs after' --launch 2
expect 'kernels may launch' './graphs device'

source=$inputs/linked.cu library=$inputs/linked-library.cu
for link in -rdc=true -dlto; do
  flags=(-arch=native -rdc=true "$link")
  nvcc "${flags[@]}" "$source" "$library" -o "linked$link"
  nvcc "${flags[@]}" -dlink -cubin -DWRONG "$source" "$library" \
    -o "linked${link%=*}-WRONG.cubin"
  kernel=update expect 'WRONG.cubin \(differs' "./linked$link" "$library" \
    --launch 2 --rival-cubin "linked${link%=*}-WRONG.cubin"
  kernel=total expect 'differs from its own rerun.*original' "./linked$link" \
    "$library"
done
conclude
