#!/bin/bash
# bounds.sh < PTX: one sorted line for each kernel, with the bounds after its name.
set -euo pipefail
awk '/\.entry / { sub(/.*\.entry /, ""); sub(/\(.*/, ""); line = $0 " :" }
     line && /^\.(maxntid|minnctapersm|maxnreg|local_maxnreg)/ {
       sub(/^\.(local_)?/, "", $1); sub(/,/, "", $2); line = line " " $1 " " $2 }
     line && /^\{/ { print line " ."; line = "" }' | llvm-cxxfilt | LC_ALL=C sort
