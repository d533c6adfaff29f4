// Each cause is named, and no bystander is blamed.
// REQUIRES: cuda-13.0, jq
// RUN: regopt explain %s --no-advice --format json -- -arch=sm_90 --extended-lambda \
// RUN:   | jq -r '.kernels[] | .label as $k | .findings[] | select(.stack_bytes > 0 or .kind == "call") | "\($k) \(.cause): \(.message)"' \
// RUN:   | FileCheck %s --implicit-check-not='is in local' --implicit-check-not='cannot be traced'

// CHECK-DAG: choice choice: 'up' (64 bytes, line [[#@LINE+3]]) is in local memory: line [[#@LINE+4]] chooses between it and another
// CHECK-DAG: choice choice: 'down' (64 bytes
__global__ void choice(double *p, bool rising) {
  double up[8] = {p[0], p[1], p[2], p[3]}, down[8] = {p[7], p[6], p[5], p[4]};
  const double *steps = rising ? up : down;
  for (int i = 0; i < 8; ++i)
    p[i + 8] = steps[i];
}

// CHECK-DAG: Filter runtime_index: 'mine' (136 bytes, line [[#@LINE+14]]) is in local memory: it holds a copy of 'f', and it has a run-time index at line [[#@LINE+6]], in 'taps[t]'.
struct Filter {
  float *p;
  float taps[32];
  __device__ void operator()(int n) const {
    for (int t = 0; t < n; ++t)
      p[t] *= taps[t];
  }
};
template <class F> struct Holder {
  __device__ Holder(const F &from) : held(from) {}
  F held;
};
template <class F> __global__ void run(F f, int n) {
  Holder<F> mine(f);
  const F &body = mine.held;
  body(n);
}
template __global__ void run(Filter, int);

// Two calls make one finding, and the caller's variables share its lines.
// CHECK-DAG: pinned volatile: 'kept' (16 bytes, line [[#@LINE+2]]) is in local memory: it is declared volatile
__device__ double pin(double x) {
  volatile double kept[2] = {x, -x};
  return kept[x < 1];
}
__global__ void pinned(double *p) {
  double first = pin(p[0]), second = pin(first * p[1]);
  *p = first + second;
}

// CHECK-DAG: angle math: {{[0-9]+}} bytes of stack belong to the math library
// CHECK-DAG: angle runtime_index: 'ring' (32 bytes
__global__ void angle(float *p, int n) {
  float ring[8] = {};
  for (int i = 0; i < n; ++i)
    ring[i & 7] += sinf(p[i]);
  *p = ring[n & 7];
}

// CHECK-DAG: recursive call: 'fib' is not inlined at line {{[0-9]+}}, and is recursive
__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
__global__ void recursive(int *p) { *p = fib(*p); }

// CHECK-DAG: pointer call: The call at line [[#@LINE+2]] goes through a pointer
// CHECK-DAG: pointer temporary: 16 bytes of stack hold a temporary object: its address goes to a call through a pointer
__global__ void pointer(void (*f)(const float4 &), float x) { f(make_float4(x, x, x, x)); }

struct Pair {
  float at[16];
  int last;
};
__device__ Pair load(const Pair *from) { return *from; }
// CHECK-DAG: bound runtime_index: 'pair' (68 bytes, line [[#@LINE+2]]) is in local memory
__global__ void bound(Pair *p, float *out, int n) {
  Pair &&pair = load(p);
  for (int i = 0; i < n; ++i)
    pair.at[int(out[i])] += i;
  *out = pair.at[pair.last];
}
// CHECK-DAG: split runtime_index: '[at, last]' (68 bytes, line [[#@LINE+2]]) is in local memory
__global__ void split(Pair *p, float *out, int n) {
  auto [at, last] = load(p);
  for (int i = 0; i < n; ++i)
    at[int(out[i])] += i;
  *out = at[last];
}

// CHECK-DAG: capture::lambda#1 by_value: 'f' (80 bytes, line [[#@LINE+1]]) is in local memory
template <class F> __global__ void call(F f, int n) { f(n); }
void capture(Pair pair, float *out) {
  call<<<1, 1>>>([=] __device__(int n) mutable {
    pair.at[n] = 0;
    *out = pair.at[pair.last];
  }, 1);
}
