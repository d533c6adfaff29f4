// The host lays out an extended lambda's captures, and a call keeps their order:
// each kernel must find `out` where plain nvcc's does.
// RUN: offsets() { grep -oE 'ld.param.u64.*each.*_param_0[+0-9]*\]' | grep -oE '_0[+0-9]*\]'; }
// RUN: nvcc -w --extended-lambda -ptx %s -o - | offsets > %t
// RUN: count 3 < %t
// RUN: regopt nvcc --extended-lambda -ptx %s -o - | offsets | diff %t -
//
// Clang does not capture a constant that is only read.
// RUN: layout() { grep -oE 'each.*_param_0(\[[0-9]+|\+[0-9]+)\]' | sort -u; }
// RUN: %clang_cuda --offload-arch=sm_90 --cuda-device-only -S %s -o - | layout > %t
// RUN: %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only -S %s -o - | layout | diff %t -
//
// In a generic lambda it may, and files that include this one could disagree.
// RUN: echo '#include "%s"' > %t.cu
// RUN: %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only -S -DGENERIC %s -o %t.ptx
// RUN: not %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only -S -DGENERIC %t.cu -o %t.ptx 2>&1 \
// RUN:   | grep "error: with its directives this generic lambda would capture 'step'"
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
inline void read(int *out, double a) {
  const int step = 3;
#ifdef GENERIC
  each<<<1, 1>>>([=] __device__(auto i) {
#else
  each<<<1, 1>>>([=] __device__(int i) {
#endif
#pragma regopt begin boundary(call)
    int t = step * a;
    out[i] = t;
#pragma regopt end
  });
}
void run(int *out) { read(out, 1); }
