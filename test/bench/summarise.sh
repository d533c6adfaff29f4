#!/bin/bash
# Prints the tables for a folder of run.sh's results, and draws chart.svg there.
# Fails if a patched program's checksum differs from the original's, unless the
# run had a tolerance.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

if (($# != 1)); then
  echo "usage: $0 RESULTS_FOLDER" >&2
  exit 2
fi
shopt -s nullglob
results=("$1"/*.{free,budget}.json)
if ((${#results[@]} == 0)); then
  echo "$0: error: $1 has no results" >&2
  exit 1
fi

jq -rs -L "$here" -f "$here/table.jq" "${results[@]}"
jq -rs -L "$here" -f "$here/chart.jq" "${results[@]}" >"$1/chart.svg"

differing=$(jq -r 'select(.checksums[0] != .checksums[1])
  | select(.tolerance // "" | . == "") | input_filename' "${results[@]}")
if [[ -n $differing ]]; then
  printf '%s: error: the output changed in:\n%s\n' "$0" "$differing" >&2
  exit 1
fi
