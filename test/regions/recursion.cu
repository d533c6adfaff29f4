// A kernel that recurses keeps its code, and no function shares its copy of shared
// memory with itself.
// RUN: rm -rf %t && split-file --leading-lines %s %t && cd %t
// RUN: nvcc -w -arch=sm_90 -ptx stack.cu -o - | grep -v '^//' > plain
// RUN: regopt nvcc -arch=sm_90 -ptx stack.cu -o - 2> log | grep -v '^//' | diff plain -
// RUN: FileCheck stack.cu < log
// RUN: not regopt rewrite hidden.cu 2>&1 | FileCheck hidden.cu --implicit-check-not=error:
// RUN: not regopt nvcc -dc other-file.cu 2>&1 | FileCheck other-file.cu --implicit-check-not=error:

//--- stack.cu
__device__ __forceinline__ unsigned leaf(unsigned s) {
// CHECK-DAG: [[@LINE+1]]:1: warning: 'kept' is not placed: its kernel has a recursion
#pragma regopt place(local)
  unsigned kept = s * 3;
// CHECK-DAG: [[@LINE+1]]:1: warning: this region cannot become a call
#pragma regopt begin boundary(call)
  s += kept;
#pragma regopt end
  return s;
}
__device__ unsigned fib(unsigned n, unsigned s) {
  if (n < 2) return n + s;
  unsigned a = leaf(s);
// CHECK-DAG: [[@LINE+1]]:1: warning: this region cannot become a call
#pragma regopt begin boundary(call)
  a += fib(n - 1, s);
  if (a == 77) return 0;
  a += fib(n - 2, s + 1);
#pragma regopt end
  return a;
}
__global__ void k(unsigned *out) {
// CHECK-DAG: [[@LINE+1]]:1: warning: this region cannot become a call
#pragma regopt begin boundary(call)
  out[0] = fib(out[2], out[7]);
#pragma regopt end
}

__device__ __forceinline__ unsigned beside(unsigned s) {
// CHECK-DAG: [[@LINE+1]]:1: warning: 'early' is not placed: its kernel has a recursion
#pragma regopt place(local)
  unsigned early = s * 3;
  return early;
}
__device__ constexpr unsigned twice(unsigned n) { return n < 2 ? n : twice(n - 1) * twice(n - 2) + 1; }
__global__ void __launch_bounds__(32) atRunTime(unsigned *out) {
// CHECK-DAG: [[@LINE+1]]:1: warning: 'later' is not placed: its kernel has a recursion
#pragma regopt place(shared)
  unsigned later = twice(beside(out[1]));
  out[0] = later;
}

//--- hidden.cu
struct FunctionRef {
  const void *object;
  unsigned (*call)(const void *);
  template <class L> __device__ FunctionRef(const L &l)
      : object(&l), call([](const void *p) { return (*(const L *)p)(); }) {}
};
__device__ unsigned byCallback(unsigned v, FunctionRef inner) {
// CHECK-DAG: [[@LINE+1]]:1: error: a recursive function cannot keep variables in shared memory
#pragma regopt place(shared)
  unsigned a[3] = {v, 2 * v, 3 * v};
  return inner.call(inner.object) + a[v % 3];
}
struct Node { __device__ virtual unsigned sum(unsigned) = 0; };
struct Inner : Node {
  Node *next;
  __device__ unsigned sum(unsigned v) override {
// CHECK-DAG: [[@LINE+1]]:1: error: a recursive function
#pragma regopt place(shared)
    unsigned a[3] = {v, 2 * v, 3 * v};
    return next->sum(v) + a[v % 3];
  }
};
struct List {
  List *next;
  unsigned v;
  __device__ ~List() {
// CHECK-DAG: [[@LINE+1]]:1: error: a recursive function
#pragma regopt place(shared)
    unsigned a[3] = {v, 2 * v, 3 * v};
    delete next;
    v = a[v % 3];
  }
};
// A pointer of another type cannot lead back here.
__device__ unsigned byOtherType(unsigned v, float (*f)(float)) {
#pragma regopt place(shared)
  unsigned a[3] = {v, 2 * v, 3 * v};
  return f(v) + a[v % 3];
}
__device__ auto *table = byOtherType;
__global__ void __launch_bounds__(32) k(unsigned *out, List *list) {
  *out = byCallback(1, [] { return byCallback(2, [] { return 0u; }); }) +
         Inner().sum(*out) + byOtherType(*out, nullptr);
  delete list;
}

//--- other-file.cu
__device__ unsigned elsewhere(unsigned);
__device__ unsigned visible(unsigned v) {
// CHECK: [[@LINE+2]]:1: error: a recursive function
// CHECK: note: this function may call itself by way of another file
#pragma regopt place(shared)
  unsigned a[3] = {v, 2 * v, 3 * v};
  return elsewhere(v) + a[v % 3];
}
static __device__ unsigned hidden(unsigned v) {
#pragma regopt place(shared)
  unsigned a[3] = {v, 2 * v, 3 * v};
  return elsewhere(v) + a[v % 3];
}
__global__ void __launch_bounds__(32) k(unsigned *out) { *out = visible(*out) + hidden(*out); }
