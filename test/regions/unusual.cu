// nvcc accepts the rewritten text of code that it accepts as written.
// RUN: regopt nvcc -std=c++17 -arch=sm_90 -cubin %s -o %t
// RUN: not regopt rewrite %s -- -DREFUSED 2>&1 | FileCheck %s
#define CALL(...) _Pragma("regopt begin boundary(call)") __VA_ARGS__; _Pragma("regopt end")

struct Bits { unsigned low : 4, high : 28; };
__global__ void boundBitField(Bits *p, unsigned *out) {
  auto [low, high] = *p;
  CALL(*out = low + high)
}

namespace own {
struct Pair { float x, y; };
template <class T> __device__ T *address_of(T &object) { return &object; }
}
__global__ void namesakeOfThePrelude(own::Pair *p) {
  own::Pair pair = *p;
#pragma regopt cut
  p[1] = pair;
}

struct Counter {
  int value;
  __device__ Counter(int start) : value(start) {}
  Counter(const Counter &) = delete;
  __device__ operator int() { return value; }
};
__global__ void __launch_bounds__(32) objectAsIndex(int *out) {
#pragma regopt place(shared)
  int a[4] = {1, 2, 3, 4};
#pragma regopt place(registers)
  int b[4] = {1, 2, 3, 4};
  Counter i(out[0]);
  out[1] = a[i] + b[i];
}

struct Header { float *p, rest[0]; };
__global__ void emptyArray(Header *all) {
  Header one = *all;
#pragma regopt cut
  *one.p = 1;
}

struct item { int v; };
__device__ int item(int);
__device__ struct item hiddenType(int x) {
  CALL(if (x) return {x})
  return {0};
}

__global__ void alignedAfterShared(float *out) {
  __shared__ alignas(16) float tile[8];
  tile[threadIdx.x] = *out;
#pragma regopt cut
  *out = tile[1];
}

__global__ void boundEachTrip(own::Pair *p, int n) {
  while (n--) {
#pragma regopt begin boundary(call)
    auto [x, y] = p[n];
    p[0].x += x * y;
#pragma regopt end
#pragma regopt cut
  }
}

#ifdef REFUSED
__device__ int bump(int &value) { return ++value; }
__global__ void statementInExpression(int *out, int i) {
#pragma regopt place(registers)
  int a[2] = {1, 2};
// CHECK: [[@LINE+1]]:15: error: cannot keep 'a' in registers: this statement reaches it twice
  *out = bump(a[i]) ? ({ int sum = a[0] + a[1]; sum; }) : 0;
}
__global__ void ptxVariable(unsigned *out) {
  asm volatile(".shared .align 4 .b8 scratch[128];");
// CHECK: [[@LINE+1]]:1: error: a call cannot separate pieces of inline PTX
#pragma regopt begin boundary(call)
  asm volatile("st.shared.u32 [scratch], %0;" ::"r"(*out));
#pragma regopt end
}
#endif
