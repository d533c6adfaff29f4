// What search.sh puts around a kernel: large headers, a library's kernels, and
// 50 others.
#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <utility>

template <int Terms> __global__ void series(float *Values) {
  float X = Values[threadIdx.x], Sum = 0;
#pragma unroll
  for (int Term = 1; Term <= Terms; ++Term)
    Sum += __sinf(X * Term) / Term;
  Values[threadIdx.x] = Sum;
}

template <int... Index>
void launchEach(float *Values, std::integer_sequence<int, Index...>) {
  (series<Index + 1><<<1, 256>>>(Values), ...);
}

void sortedSeries(thrust::device_vector<float> &Values) {
  launchEach(Values.data().get(), std::make_integer_sequence<int, 50>());
  thrust::sort(Values.begin(), Values.end());
}
