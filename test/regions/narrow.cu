// ptxas converts a signed byte that it loads from a parameter as signed, whatever
// the PTX says. So a call reads whole words.
// REQUIRES: nvdisasm
// RUN: regopt nvcc -arch=sm_90 -cubin %s -o %t && nvdisasm %t > %t.sass
// RUN: not grep 'I2FP*\..*S[0-9]' %t.sass
// RUN: grep -c 'I2FP*\..*U32' %t.sass | grep -x 5
struct Narrow { int wide; short half; };
__global__ void k(const int *in, float *out) {
  signed char byte = in[0], bytes[2] = {(signed char)in[1], (signed char)in[2]};
  Narrow member{in[3], short(in[4])};
  int whole = in[5];
#pragma regopt begin boundary(call)
  out[0] = unsigned(byte), out[1] = unsigned(bytes[1]), out[2] = unsigned(member.half);
  out[3] = unsigned((signed char)whole);
  short result = in[6];
#pragma regopt end
  out[4] = unsigned(result);
}
