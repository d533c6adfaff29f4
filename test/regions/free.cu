// Neither a light boundary nor a split costs an instruction.
// REQUIRES: nvdisasm
// RUN: nvcc -w -arch=sm_90 -cubin %s -o %t.plain.cubin
// RUN: regopt nvcc -DEDGE=light -arch=sm_90 -cubin %s -o %t.light.cubin
// RUN: nvdisasm -c %t.plain.cubin | grep ';$' | grep -vc NOP > %t.plain
// RUN: nvdisasm -c %t.light.cubin | grep ';$' | grep -vc NOP > %t.light
// RUN: diff %t.plain %t.light
// RUN: regopt nvcc -DEDGE=split -arch=sm_90 -cubin %s -o %t.split.cubin
// RUN: nvdisasm -c %t.split.cubin | grep ';$' | grep -vc NOP | diff %t.plain -
__global__ void k(const float *__restrict__ in, double *out) {
  int i = threadIdx.x;
  const float *mine = in + i;
  double sum = *mine;
  float2 pair = {in[i + 32], in[i + 64]};
#pragma regopt begin boundary(EDGE)
  sum = sum * pair.x + mine[96];
#pragma regopt end
  out[i] = sum * pair.y;
}
