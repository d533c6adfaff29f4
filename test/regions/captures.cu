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
// RUN: %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only -S %s -o - 2> %t.log | layout | diff %t -
//
// Where its order is not that of the text, as in `constant`, the lambda stays as it is.
// RUN: grep warning: %t.log | count 1
// RUN: %clang_cuda --offload-arch=sm_90 --cuda-device-only -S -std=c++17 -DUNSURE %s -o - | layout > %t
// RUN: %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only -S -std=c++17 -DUNSURE %s -o - 2> %t.log \
// RUN:   | layout | diff %t -
// RUN: grep "warning: this directive has no effect: it could change how Clang lays out" %t.log | count 13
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
void read(int *out, double a, int m) {
  const int step = 3;
  each<<<1, 1>>>([=] __device__(int i) {
#pragma regopt begin boundary(call) specialize(m = 4)
    int t = step * a;
    out[i] = t * m + threadIdx.x;
#pragma regopt end
  });
}
#ifdef __clang__
struct Member {
  long step;
  void run(int *out, double a) {
    each<<<1, 1>>>([=, *this, b = a] __device__(int i) {
#pragma regopt begin boundary(call)
      out[i] = a * step + b;
#pragma regopt end
    });
  }
};
void run(Member &m, int *out) { m.run(out, 1); }
#endif
#ifdef UNSURE
#include <new>
void late(int *out, double a) {
  const int limit = 100;
  each<<<1, 1>>>([=] __device__(int i) {
#if __CUDA_ARCH__ >= 800
#pragma regopt begin boundary(call)
#endif
    out[lower(limit, i)] = a;
#if __CUDA_ARCH__ >= 800
#pragma regopt end
#endif
  });
}
void generic(int *out, char c, double a) {
  each<<<1, 1>>>([=] __device__(auto i) {
#pragma regopt begin boundary(call)
    if constexpr (sizeof(i) == 1) out[i] = c; else out[i] = a;
#pragma regopt end
  });
}
template <int D> void discards(int *out, char c, double a) {
  each<<<1, 1>>>([=] __device__(int i) {
    if constexpr (D == 1) {
#pragma regopt begin boundary(call)
      out[i] = c;
#pragma regopt end
    } else out[i] = a;
  });
}
void copied(int *out, double a, int m) {
  const int limit = 100;
  each<<<1, 1>>>([=] __device__(int i) {
#pragma regopt begin specialize(m = 4)
    out[lower(limit, i)] = a * m;
#pragma regopt end
  });
}
template <int D> void chosen(int *out, double a) {
  const int n = D;
  each<<<1, 1>>>([=] __device__(auto i) {
#pragma regopt cut when(n == sizeof(i))
    out[i] = a;
  });
}
template void chosen<2>(int *, double);
template void chosen<4>(int *, double);
template <class... A> void pack(int *out, A... a) {
  each<<<1, 1>>>([=] __device__(int i) {
#pragma regopt begin boundary(call)
    out[i] = (a * ...);
#pragma regopt end
  });
}
// A directive that names a capture hides its place in the layout.
template <int D> void named(int *out, int n, float a) {
  each<<<1, 1>>>([=] __device__(int i) {
#pragma regopt begin specialize(n = 4)
    if constexpr (D == 3) i *= n;
    out[i] = a * n;
#pragma regopt end
  });
}
void namedInGeneric(int *out, int n, float a) {
  each<<<1, 1>>>([=] __device__(auto i) {
#pragma regopt begin specialize(n = 4)
    if constexpr (sizeof(i) == 1) i *= n;
    out[i] = a * n;
#pragma regopt end
  });
}
template <int D> void namedButUnused(int *out, int n, float a) {
  each<<<1, 1>>>([=] __device__(int i) {
#pragma regopt begin specialize(n = 4)
    if constexpr (D == 3) i *= n;
    out[i] = a;
#pragma regopt end
  });
}
template <class T> void namedInNew(T *out, int n) {
  each<<<1, 1>>>([=] __device__(int i) {
#pragma regopt begin specialize(n = 4)
    new (out + i) T[n]();
#pragma regopt end
  });
}
template <int... I> void namedInFold(int *out, int n, double a) {
  each<<<1, 1>>>([=] __device__(int i) {
#pragma regopt begin specialize(n = 4)
    i += ((I * n) + ... + a);
    out[i] = 1;
#pragma regopt end
  });
}
void namedInDiscarded(int *out, int n, double a) {
  each<<<1, 1>>>([=] __device__(int i) {
#pragma regopt begin specialize(n = 4)
    if constexpr (sizeof(i) == 1) out[i] = n; else out[i] = a;
#pragma regopt end
  });
}
template void namedInNew(int *, int);
template void namedInFold<1, 2>(int *, int, double);
template void named<2>(int *, int, float);
template void named<3>(int *, int, float);
template void namedButUnused<2>(int *, int, float);
template void namedButUnused<3>(int *, int, float);
template void pack(int *, double);
template void discards<1>(int *, char, double);
template void discards<2>(int *, char, double);
#endif
