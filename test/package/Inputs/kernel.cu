// These reach the resource headers that regopt carries.
#include <complex>
#include <cstddef>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#pragma regopt kernel threads(128) blocks(2)
__global__ void scale(float *data) {
  float value = data[threadIdx.x];
#pragma regopt begin
  value *= 2;
#pragma regopt end
  data[threadIdx.x] = value;
}

int main() {}
