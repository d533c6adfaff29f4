// With no directive, the code, the warnings and the status are plain nvcc's.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: nvcc -arch=sm_90 -cubin %s -o plain.cubin 2> plain.err
// RUN: regopt "$(command -v nvcc)" -arch=sm_90 -cubin %s 2> ours.err -o ours.cubin
// RUN: cmp plain.cubin ours.cubin && diff plain.err ours.err
// RUN: grep -q unused ours.err

// A file that does not even mention the tool starts to compile before the scan.
// RUN: tail -n 4 %s > quiet.cu
// RUN: regopt nvcc -arch=sm_90 -cubin quiet.cu 2>&1 | grep -c 'variable "unused"' | grep -x 1
// RUN: cmp plain.cubin quiet.cubin

// RUN: not regopt nvcc --no-such-flag -c quiet.cu 2>&1 | FileCheck %s --check-prefix=FLAG
// FLAG: nvcc fatal{{.*}}'--no-such-flag'
// FLAG-NOT: {{.}}
// RUN: regopt nvcc --version | grep 'Cuda compiler driver'

__global__ void scale(float *p) {
  int unused;
  p[threadIdx.x] *= 3;
}
