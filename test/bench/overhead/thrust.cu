// A short kernel among large headers: the cost of parsing them again shows.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

__global__ void square(float *Values) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
#pragma regopt begin
  const float Value = Values[I];
#pragma regopt end
  Values[I] = Value * Value;
}

float sumOfSquares(thrust::device_vector<float> Values) {
  square<<<Values.size() / 256, 256>>>(Values.data().get());
  return thrust::reduce(Values.begin(), Values.end());
}
