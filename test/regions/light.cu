// A light boundary costs no instruction.
// REQUIRES: nvdisasm
// RUN: nvcc -w -arch=sm_90 -cubin %s -o %t.plain.cubin
// RUN: regopt nvcc -arch=sm_90 -cubin %s -o %t.light.cubin
// RUN: nvdisasm -c %t.plain.cubin | grep ';$' | grep -vc NOP > %t.plain
// RUN: nvdisasm -c %t.light.cubin | grep ';$' | grep -vc NOP > %t.light
// RUN: diff %t.plain %t.light
__global__ void k(const float *__restrict__ in, double *out) {
  int i = threadIdx.x;
  const float *mine = in + i;
  double sum = *mine;
  float2 pair = {in[i + 32], in[i + 64]};
#pragma regopt begin boundary(light)
  sum = sum * pair.x + mine[96];
#pragma regopt end
  out[i] = sum * pair.y;
}
