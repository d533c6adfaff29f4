// A macro that leaves a kernel no place for launch bounds is expanded.
// RUN: regopt nvcc -arch=sm_90 -ptx %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=WARN --implicit-check-not=warning
// RUN: FileCheck %s < %t.ptx
// RUN: regopt nvcc -arch=sm_90 -w -c %s -o %t.o
// RUN: nm -C %t.o | grep 'launch_host'
// RUN: %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only -w -S %s -o - | FileCheck %s
// RUN: not regopt nvcc -arch=sm_90 -ptx '-DRECURSIVE=(bias + 1)' %s -o %t.ptx 2>&1 | grep "would expand 'bias' twice"
// RUN: not regopt nvcc -arch=sm_90 -ptx -DRECURSIVE=raised %s -o %t.ptx 2>&1 | grep "would expand 'bias' twice"
// RUN: regopt report %s -- -arch=sm_90 | FileCheck %s --check-prefix=LINE

#define PLAIN(name) extern "C" __global__ void name(float *p)
#define BOUNDED(name) extern "C" __global__ void __launch_bounds__(128) name(float *p)
#define GENERIC(name) template <class T> __global__ void name(T *p)

// CHECK-LABEL: .entry plain
// CHECK: .maxntid 256
#pragma regopt kernel threads(256)
PLAIN(plain) { *p = 1; }

// CHECK-LABEL: .entry bounded
// CHECK: .maxntid 128
// CHECK: .minnctapersm 13
BOUNDED(bounded) {
#pragma regopt begin maxregs(32)
  *p = 1;
#pragma regopt end
}

static __device__ __forceinline__ void reverse(volatile float *p) {
  float kept[100];
#pragma regopt unroll(full)
#pragma unroll 1
  for (int i = 0; i < 100; ++i) kept[i] = p[i];
#pragma regopt unroll(full)
#pragma unroll 1
  for (int i = 0; i < 100; ++i) p[i] = kept[99 - i];
}

// Only one of its kernels grows, and the host keeps its own code.
#ifdef __CUDA_ARCH__
#define SIDE launch_device
#else
#define SIDE launch_host
#endif
#define PAIR(first, second)                                                    \
  __global__ void first(float *p) { reverse(p); }                              \
  __global__ void second(float *p) { *p = 0; }                                 \
  void SIDE(float *p, int n) { first<<<dim3(1, 2), (n)>>>(p); }
// WARN: macros.cu:[[#@LINE+6]]:{{[0-9]+}}: warning: 'grown' is capped at 64 registers
// CHECK-LABEL: .entry _Z5grownPf
// CHECK: .maxnreg 64
// CHECK-LABEL: .entry _Z5smallPf
// CHECK-NOT: .maxnreg
// CHECK: ret
PAIR(grown, small)

// CHECK-LABEL: .entry _Z7genericIiEvPT_
// CHECK: .maxntid 64
#pragma regopt kernel threads(64)
GENERIC(generic) { *p = 1; }
template __global__ void generic<int>(int *);

// A launch in the argument of a macro that is expanded stays a launch.
#define WITH_HOST(name, ...) PLAIN(name) { *p = 1; } void run_##name(float *p) { __VA_ARGS__; }
// LINE: last {{.*}}macros.cu:[[#@LINE+4]]
// CHECK-LABEL: .entry last
// CHECK: .maxntid 32
#pragma regopt kernel threads(32)
WITH_HOST(last, last<<<1, 32>>>(p))

#ifdef RECURSIVE
__device__ float bias = 1;
#define raised (bias + 1)
#define bias RECURSIVE
#define BIASED(name) PLAIN(name) { *p = bias; }
#pragma regopt kernel threads(32)
BIASED(biased)
#endif

// Another expansion of this one changes nothing.
__device__ float same;
#define same same
#define SAME(name) PLAIN(name) { *p = same; }
#pragma regopt kernel threads(32)
SAME(harmless)
