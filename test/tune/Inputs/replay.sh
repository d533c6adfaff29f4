#!/bin/bash
# replay.sh FOLDER: tunes each mode of replayed.cu there, and checks the table.
set -eu
source=$(realpath "$(dirname "$0")/replayed.cu")
mkdir -p "$1"
cd "$1"
export REGOPT_CACHE_DIR=$PWD/cache

nvcc -arch=native "$source" -lcuda -o app &
nvcc -arch=native "$source" -lcuda -o app-per-thread --default-stream per-thread &
nvcc -arch=native "$source" -lcuda -o app-rdc -rdc=true &
for defect in WRONG ROUNDED FAULT HANG; do
  nvcc -arch=native -cubin -D$defect "$source" -o $defect.cubin &
done
wait

# expect PATTERN COMMAND [OPTION...]: tune's output must have the pattern.
failed=0 kernel=update flags=(-arch=native)
expect() {
  regopt tune "$source" --kernel "$kernel" --time-limit 0.01 --run "${@:2}" \
    -- "${flags[@]}" > output 2>&1 || true
  if grep -Eqz "$1" output; then
    echo "ok: ${*:2}"
  else
    echo "FAILED: ${*:2}" && cat output && failed=1
  fi
}

wrong=(--launch 2 --rival-cubin WRONG.cubin)
for mode in plain stream threads extended cooperative shared managed pitched \
  pool pinned registered mapped symbol; do
  expect 'WRONG.cubin \(differs' "./app $mode" "${wrong[@]}"
done
expect 'WRONG.cubin \(differs' './app-per-thread plain' "${wrong[@]}"
expect 'faulted.*hung.*ROUNDED.cubin \(differs' ./app \
  --rival-cubin FAULT.cubin --rival-cubin HANG.cubin --rival-cubin ROUNDED.cubin
expect 'ROUNDED.cubin[^ ].*WRONG.cubin \(differs' ./app --tolerance 1e-6 \
  --rival-cubin ROUNDED.cubin --rival-cubin WRONG.cubin
expect 'CUDA graph' './app capture'
expect 'CUDA graph' './app node'
expect 'too little GPU memory' './app full'
kernel=total expect 'differs from its own rerun.*original' './app atomics'
kernel=fill expect 'blocks of 128 threads' './app driver WRONG.cubin'
flags+=(-rdc=true)
expect 'WRONG.cubin \(differs' './app-rdc plain' "${wrong[@]}"
exit $failed
