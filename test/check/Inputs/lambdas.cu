template <class F> __global__ void __launch_bounds__(256) each(F f) { f(threadIdx.x); }

void step(double *a, int n) {
#ifdef MORE
  each<<<1, 256>>>([=] __device__(int i) { a[i] = 1 / a[i + n]; });
#endif
  each<<<1, 256>>>([=] __device__(int i) {
    a[i] += 2;
#ifdef GROWN
    double bins[32] = {};
    for (int t = 0; t < n; ++t)
      bins[int(a[t]) & 31] += 1;
    a[i] += bins[n & 31];
#endif
  });
  each<<<1, 256>>>([=] __device__(int i) { a[i] = sin(a[i]); });
}
