#!/usr/bin/env bash
# Times `regopt rewrite` on one generated kernel of growing size, and then nvcc,
# check, report and explain on a file of many kernels. Seconds are of CPU time,
# children included. Launch bounds keep `rewrite` from compiling the kernel too.
# Usage: scale.sh [REGOPT [KERNEL_COUNT...]]
set -euo pipefail
regopt=${1:-regopt}
counts=("${@:2}")
((${#counts[@]})) || counts=(500 5000)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# kernel LINES REGIONS BOUNDARY: each value is used by the next 16 statements.
kernel() {
  awk -v lines="$1" -v regions="$2" -v boundary="$3" 'BEGIN {
    print "__global__ void __launch_bounds__(256) k(float *p) {\n  int i = threadIdx.x;"
    for (n = 0; n < 16; ++n) printf "  float v%d = p[i + %d];\n", n, n
    step = lines / regions
    for (n = 16; n < lines + 16; ++n) {
      if (n % step == 16) print "#pragma regopt begin boundary(" boundary ")"
      if (n % 8) printf "  float v%d = v%d * v%d;\n", n, n - 1, n - 16
      else printf "  float v%d = v%d > 0 ? v%d : p[i];\n", n, n - 1, n - 16
      if (n % step == 35) print "#pragma regopt end"
    }
    printf "  p[i] = v%d;\n}\n", n - 1
  }'
}

# time_rewrite LABEL: of the standard input.
time_rewrite() {
  cat >"$folder/k.cu"
  /usr/bin/time -f '%U %S %M' -o "$folder/time" \
    "$regopt" rewrite "$folder/k.cu" -o "$folder/out.cu" -- -arch=sm_90
  awk -v what="$1" '{ printf "%s %.2f %d\n", what, $1 + $2, $3 / 1024 }' "$folder/time"
}

echo "boundary lines regions seconds MB"
for boundary in barrier call; do
  for size in "2000 50" "20000 50" "20000 500"; do
    read -r lines regions <<<"$size"
    kernel "$lines" "$regions" "$boundary" | time_rewrite "$boundary $size"
  done
done

# crowded COUNT: all variables are live at one cut, between two branches each.
crowded() {
  awk -v count="$1" 'BEGIN {
    print "__global__ void __launch_bounds__(256) k(float *p) {"
    for (n = 0; n < count; ++n) printf "  float v%d = p[%d] > 0 ? p[1] : 0;\n", n, n
    print "#pragma regopt cut"
    for (n = 0; n < count; ++n) printf "  if (v%d > 0) p[%d] = v%d;\n", n, n, n
    print "}"
  }'
}

echo "live-variables seconds MB"
for count in 5000 20000; do
  crowded "$count" | time_rewrite "$count"
done

# kernels COUNT MARKED: where MARKED, each has a budget and a region.
kernels() {
  awk -v count="$1" -v marked="$2" 'BEGIN {
    for (n = 0; n < count; ++n) {
      if (marked) print "#pragma regopt kernel threads(256) maxregs(64)"
      printf "__global__ void k%d(float *p) {\n  float x = p[threadIdx.x];\n", n
      if (marked) print "#pragma regopt begin"
      printf "  p[threadIdx.x] = x * x + %d;\n", n
      if (marked) print "#pragma regopt end"
      print "}"
    }
  }'
}

seconds() {
  /usr/bin/time -f '%U %S' -o "$folder/time" "$@" >/dev/null
  awk '{ printf "%.2f", $1 + $2 }' "$folder/time"
}

echo "kernels directives nvcc check report explain-one"
for count in "${counts[@]}"; do
  for marked in 0 1; do
    kernels "$count" "$marked" >"$folder/k.cu"
    input=("$folder/k.cu" -- -arch=sm_90)
    rm -f "$folder/base.json"
    echo "$count $marked" \
      "$(seconds nvcc -w -arch=sm_90 -c "$folder/k.cu" -o "$folder/k.o")" \
      "$(seconds "$regopt" check --baseline "$folder/base.json" --update "${input[@]}")" \
      "$(seconds "$regopt" report "${input[@]}")" \
      "$(seconds "$regopt" explain --no-advice --kernel k7 "${input[@]}")"
  done
done
