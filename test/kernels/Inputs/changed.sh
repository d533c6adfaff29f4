#!/bin/bash
# changed.sh BEFORE.cubin AFTER.cubin: says of each kernel whether its machine code is the same.
set -euo pipefail
kernels() { llvm-readelf -W -S "$1" | grep -o ' \.text\.[^ ]*' | sort; }
code() { llvm-readelf -x "$2" "$1"; }
diff <(kernels "$1") <(kernels "$2")
for section in $(kernels "$1"); do
  if [[ $(code "$1" "$section") == "$(code "$2" "$section")" ]]; then
    echo "${section#.text.} : same"
  else
    echo "${section#.text.} : changed"
  fi
done | llvm-cxxfilt | LC_ALL=C sort
