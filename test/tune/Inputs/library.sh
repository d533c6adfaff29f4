#!/bin/bash
# library.sh FOLDER: tunes each mode of library.cu there, and checks the table.
set -eu
here=$(realpath "$(dirname "$0")")
mkdir -p "$1"
cd "$1"
# shellcheck source=test/tune/Inputs/checks.sh
source "$here/checks.sh"
cp "$here/library.cu" .
flags=(-arch=native --extended-lambda -isystem "$here/../../Inputs")

nvcc "${flags[@]}" library.cu -o app &
nvcc "${flags[@]}" library.cu -cubin -DWRONG -o wrong.cubin &
nvcc "${flags[@]}" library.cu -cubin -maxrregcount=64 -o small.cubin &
wait

# expect PATTERN MODE OPTION...
expect() {
  check "${*:2}" "$1" library.cu --run "./app $2" "${@:3}" -- "${flags[@]}"
}

rivals=(--kernel Heavy --time-limit 0.01
  --rival-cubin small.cubin --rival-cubin wrong.cubin)
for mode in constant global; do
  expect 'small.cubin[^ ].*wrong.cubin \(differs' $mode "${rivals[@]}" --launch 2
done
expect 'small.cubin \(launched as 256 blocks of 1024 threads' fitted "${rivals[@]}"
expect 'small.cubin \(differs: .* 1024 threads, and then' noted "${rivals[@]}"
expect 'small.cubin \(launched as [0-9]+ blocks of 128' resident "${rivals[@]}"
expect 'small.cubin \(differs: .* other arguments' strided "${rivals[@]}"
wait

# The patched program gives the same result.
expect 'winner.*Changed library.cu' lambda --kernel histogram --threads 128 \
  --time-limit 20 -i
conclude
regopt nvcc "${flags[@]}" library.cu -o patched
./app lambda > before
./patched lambda | cmp before -
