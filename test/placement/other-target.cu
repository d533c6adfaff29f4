// A directive for another target may need a macro expanded. This target's code
// stays as it is, and saved output serves the other.
// RUN: regopt nvcc -arch=sm_80 -cubin -Xptxas -v %s -o %t.cubin 2>&1 | grep '64 bytes stack'
// RUN: regopt rewrite %s -o %t.cu -- -arch=sm_80
// RUN: nvcc -arch=sm_90 -cubin -Xptxas -v %t.cu -o %t.cubin 2>&1 | grep ' 0 bytes stack'
#define BUMP(x) ++(x)
__global__ void tally(int *keys) {
#pragma regopt place(registers) arch(sm_90)
  int bins[16] = {};
  for (int i = 1; i < keys[0]; ++i) BUMP(bins[keys[i] & 15]);
  keys[0] = bins[keys[0] & 15];
}
