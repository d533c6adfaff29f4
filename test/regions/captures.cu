// The host lays out an extended lambda's captures, and a call keeps their order:
// each kernel must find `out` where plain nvcc's does.
// RUN: offsets() { grep -oE 'ld.param.u64.*each.*_param_0[+0-9]*\]' | grep -oE '_0[+0-9]*\]'; }
// RUN: nvcc -w --extended-lambda -ptx %s -o - | offsets > %t
// RUN: count 2 < %t
// RUN: regopt nvcc --extended-lambda -ptx %s -o - | offsets | diff %t -
template <class F> __global__ void each(F f) { f(threadIdx.x); }
void unevaluated(int *out, int a, int b) {
  each<<<1, 1>>>([=] __device__(int i) {
#pragma regopt begin boundary(call)
    int t = sizeof(b) * a;
    out[i] = t - b;
#pragma regopt end
  });
}
__device__ inline int lower(const int &a, const int &b) { return a < b ? a : b; }
void constant(int *out, int a) {
  const int limit = 100;
  each<<<1, 1>>>([=] __device__(int i) {
#pragma regopt begin boundary(call)
    int t = lower(limit, a);
    out[i] = t;
#pragma regopt end
  });
}
