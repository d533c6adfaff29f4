#!/bin/sh
# Builds what has changed, with the compiler that the arguments name.
set -e
for name in first second; do
  cmp -s $name.cu $name.built && continue
  "$@" -w -arch=sm_90 -cubin $name.cu -o $name.cubin
  cp $name.cu $name.built
done
