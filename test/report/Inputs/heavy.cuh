// Keeps N values live through a loop.
template <int N> __device__ __forceinline__ float heavy(const float *p, int n) {
  float a[N];
#pragma unroll
  for (int i = 0; i < N; ++i)
    a[i] = p[i * n + threadIdx.x];
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
#pragma unroll
    for (int i = 0; i < N; ++i)
      a[i] = a[i] * a[(i + 1) % N] + p[k];
  }
  float sum = 0;
#pragma unroll
  for (int i = 0; i < N; ++i)
    sum += a[i];
  return sum;
}

template <int N> __device__ __noinline__ float heavyCall(const float *p, int n) {
  return heavy<N>(p, n);
}
