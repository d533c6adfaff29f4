#!/bin/bash
# library.sh FOLDER: tunes each mode of library.cu there, and checks the table.
set -eu
here=$(realpath "$(dirname "$0")")
mkdir -p "$1"
cd "$1"
export REGOPT_CACHE_DIR=$PWD/cache
cp "$here/library.cu" .
flags=(-arch=native --extended-lambda -isystem "$here/../../Inputs")

nvcc "${flags[@]}" library.cu -o app &
nvcc "${flags[@]}" library.cu -cubin -DWRONG -o wrong.cubin &
nvcc "${flags[@]}" library.cu -cubin -maxrregcount=64 -o small.cubin &
wait

# expect PATTERN MODE OPTION...: tune's output must have the pattern.
failed=0
expect() {
  regopt tune library.cu --run "./app $2" "${@:3}" -- "${flags[@]}" \
    > output 2>&1 || true
  if grep -Eqz "$1" output; then
    echo "ok: ${*:2}"
  else
    echo "FAILED: ${*:2}" && cat output && failed=1
  fi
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

# The patched program gives the same result.
expect 'winner.*Changed library.cu' lambda --kernel histogram --threads 128 \
  --time-limit 10 -i
regopt nvcc "${flags[@]}" library.cu -o patched
./app lambda > before
./patched lambda | cmp before - || failed=1
exit $failed
