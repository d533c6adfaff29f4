#!/bin/sh
# Holds `regopt occupancy` against one column of what sweep.cu printed.
set -eu
arch=$(head -n 1 "$1" | cut -d ' ' -f 2)
threads=$(sed -n 2p "$1" | cut -d , -f 10)
tail -n +3 "$1" | cut -d , -f 1-3,10 | while IFS=, read -r registers static dynamic blocks; do
  regopt occupancy --arch "$arch" --regs "$registers" --threads "$threads" \
    --shared $((static + dynamic)) --format json | grep "^  \"blocks_per_sm\": $blocks,"
done
