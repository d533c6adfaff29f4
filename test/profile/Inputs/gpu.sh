#!/bin/bash
# gpu.sh FOLDER: profiles each mode of profiled.cu there, and checks the table.
set -eu
source=$(realpath "$(dirname "$0")/profiled.cu")
mkdir -p "$1"
cd "$1"
nvcc -arch=native "$source" -o app

# expect PATTERN COMMAND [OPTION...]: the report must have the pattern.
failed=0
expect() {
  if regopt report --run "${@:2}" > output 2>&1 && grep -Eqz "$1" output &&
    ! grep -Eq "^(In '|!)" output; then
    echo "ok: ${*:2}"
  else
    echo "FAILED: ${*:2}" && cat output && failed=1
  fi
}

spins='8 blocks of 64 threads: 100 launches of 5[0-9]\.[0-9] us; grid too small'
for mode in plain graph streams reset fork; do
  expect "$spins" "./app $mode"
done
expect "$spins" './app plain 50 && sh -c "./app graph 50"'
expect "$spins.*was stopped after" './app hang' --time-limit 3
expect 'tiled .* 1024 +256 .*shared.*64x64 blocks of 16x16 threads and 40960 B' \
  './app tiled' "$source" -- -arch=native
regopt report --run './app _exit' | grep -Eqz "$spins.*exit" ||
  { echo "FAILED: ./app _exit" && failed=1; }
exit $failed
