// RUN: rm -rf %t && split-file --leading-lines %s %t && cd %t
// RUN: not regopt rewrite uses.cu 2>&1 | FileCheck uses.cu --implicit-check-not=error:
// RUN: not regopt rewrite block.cu 2>&1 | FileCheck block.cu --implicit-check-not=error:
// RUN: not regopt rewrite counter.cu 2>&1 | FileCheck counter.cu --implicit-check-not=error:
// RUN: regopt report warnings.cu 2>&1 | FileCheck warnings.cu --implicit-check-not=warning:
// RUN: regopt nvcc -ptx warnings.cu 2>&1 | FileCheck warnings.cu --check-prefix=BUILD --implicit-check-not=selects --implicit-check-not=interleaved
//--- uses.cu
__device__ float *kept;
__device__ float pick(const float *all, int at) { return all[at]; }
__device__ void exchange(float &a, float &b) { a += b; b = a - b; a -= b; }
__global__ void registers(float *p, int i, int j) {
#pragma regopt place(registers)
  float a[4] = {};
// CHECK: uses.cu:[[@LINE+1]]:10: error: cannot keep 'a' in registers: its address escapes here
  kept = a;
// CHECK: uses.cu:[[@LINE+2]]:15: error: cannot keep 'a' in registers: this use reaches it with a run-time index
// CHECK: uses.cu:[[@LINE-8]]:62: note: the index is here
  p[0] = pick(a, i);
// CHECK: uses.cu:[[@LINE+1]]:12: error: cannot keep 'a' in registers: this statement reaches it twice
  exchange(a[i], a[j]);
// CHECK: uses.cu:[[@LINE+1]]:1: error: 'place' must stand just before the declaration of a local variable
#pragma regopt place(local)
  p[1] = 0;
// CHECK: uses.cu:[[@LINE+1]]:1: error: cannot place 'sized': its size is not a constant
#pragma regopt place(local)
  float sized[i];
}
__global__ void copies(float *p, int i) {
#pragma regopt place(registers)
  float a[4] = {};
// CHECK: uses.cu:[[@LINE+1]]:44: error: cannot keep 'a' in registers: a reference or pointer to an element
  auto at = [&](int k) -> float & { return a[k]; };
// CHECK: uses.cu:[[@LINE+1]]:35: error: cannot keep 'a' in registers: 'asm' writes an element
  asm("neg.f32 %0, %0;" :    "+f"(a[i]));
// CHECK: uses.cu:[[@LINE+1]]:20: error: cannot keep 'a' in registers: this use reaches past an element
  p[0] = ((float2&)a[i]).y;
// CHECK: uses.cu:[[@LINE+1]]:12: error: cannot keep 'a' in registers: this statement reaches it twice
  exchange(a[i], at(i));
}
__global__ void __launch_bounds__(32) declarations(float *p) {
// CHECK: uses.cu:[[@LINE+2]]:1: error: cannot place 'a': another variable of its declaration uses it
// CHECK: uses.cu:[[@LINE+2]]:25: note: used here
#pragma regopt place(shared) only(a)
  float a[4] = {}, *q = a;
// CHECK: uses.cu:[[@LINE+1]]:1: error: cannot place 'a': the next declaration has no such variable
#pragma regopt place(local) only(b, a)
  float b[4] = {}, c[4] = {};
  p[0] = q[0] + b[0] + c[0];
// CHECK: uses.cu:[[@LINE+1]]:1: error: cannot place a structured binding
#pragma regopt place(local)
  auto [u, v] = make_float2(p[1], p[2]);
  auto inner = [&](auto wanted) {
// CHECK: uses.cu:[[@LINE+1]]:1: error: cannot place 'd': another variable of its declaration uses it
#pragma regopt place(shared) only(d)
    float d[2] = {u}, e = [&] { if constexpr (sizeof wanted == 1) return d[0]; else return 2.f; }();
    return d[1] + e;
  };
  p[3] = inner(v);
}
struct Two { float x, y; };
__device__ void swap(float &a, float &b) { float was = a; a = b; b = was; }
__device__ void rotate(float &a, float &b, float &c) { swap(a, b), swap(b, c); }
__device__ void crosses(Two &a, Two &b) { a.x = b.y; b.y = a.y; }
__device__ void doubles(float &a, float &b) { float was = a; was *= 2; a = b; b = was; }
__device__ float next(const float &at) { const float *p = &at; return *++p; }
template <class F> struct Runs {
  F f;
  __device__ float operator()(float &v) { return ++v, f(); }
};
// Each of these would show that it works on a copy, when the indices are equal.
__global__ void sameElement(float *p, int i, int j) {
#pragma regopt place(registers)
  float a[4] = {};
#pragma regopt place(registers)
  Two b[4] = {};
  float &first = a[0];
// CHECK: uses.cu:[[@LINE+1]]:15: error: cannot keep 'a' in registers: this use reaches past an element
  p[0] = next(a[i]);
// CHECK: uses.cu:[[@LINE+1]]:10: error: cannot keep 'a' in registers: this statement reaches it twice
  rotate(a[i], a[j], a[1]);
// CHECK: uses.cu:[[@LINE+1]]:11: error: cannot keep 'a' in registers: this statement reaches it twice
  doubles(a[i], first);
// CHECK: uses.cu:[[@LINE+1]]:11: error: cannot keep 'a' in registers: this statement reaches it twice
  doubles(a[j + 1], a[j++]);
// CHECK: uses.cu:[[@LINE+1]]:8: error: cannot keep 'b' in registers: this statement reaches it twice
  swap(b[i].x, b[j].y);
// CHECK: uses.cu:[[@LINE+1]]:11: error: cannot keep 'b' in registers: this statement reaches it twice
  crosses(b[i], b[j]);
#pragma regopt place(registers)
  float c[4] = {};
  auto read = [&] { return c[0]; };
  Runs<decltype(read)> runs{read};
// CHECK: uses.cu:[[@LINE+1]]:15: error: cannot keep 'c' in registers: this statement reaches it twice
  p[1] = runs(c[i]);
}
__device__ int applies(int (*f)(int), int n) {
// CHECK: uses.cu:[[@LINE+1]]:1: error: a recursive function cannot keep variables in shared memory
#pragma regopt place(shared)
  int kept = n;
  return f(n) + kept;
}
__device__ int reenters(int n) { return n ? applies(reenters, n - 1) : 0; }
__device__ int recursive(int n) {
// CHECK: uses.cu:[[@LINE+1]]:1: error: a recursive function cannot keep variables in shared memory
#pragma regopt place(shared)
  int depth = n;
  return n ? recursive(n - 1) + depth : 0;
}
__global__ void parks(float *p) {
  float used = p[0], aliased = p[1], *alias = &aliased;
// CHECK: uses.cu:[[@LINE+4]]:27: error: cannot park 'used': the region uses it
// CHECK: uses.cu:[[@LINE+4]]:12: note: used here
// CHECK: uses.cu:[[@LINE+2]]:33: error: cannot park 'aliased': it may change through a pointer
// CHECK: uses.cu:[[@LINE+1]]:42: error: cannot park 'nothing': it is no variable
#pragma regopt begin park(used, aliased, nothing)
  *alias = used;
#pragma regopt end
  p[2] = aliased;
}

//--- block.cu
__device__ float helper(float x) {
// CHECK: block.cu:[[@LINE+1]]:1: error: 'place(shared)' needs the size of a block
#pragma regopt place(shared)
  float copy = x;
  return copy;
}
// CHECK: block.cu:[[@LINE+1]]:17: note: give this kernel
__global__ void unbounded(float *p) { *p = helper(*p); }

//--- counter.cu
#define BUMP(i) a[i] += __COUNTER__
__global__ void k(int *p) {
#pragma regopt place(registers)
  int a[2] = {};
// CHECK: counter.cu:[[@LINE+1]]:3: error: a directive needs this macro expanded
  BUMP(*p);
  *p = a[0];
}

//--- warnings.cu
// BUILD: warning: this marker is ignored
__device__ __noinline__ float first(const float *all) { return all[0]; }
__global__ void __launch_bounds__(32) k(float *p, int i) {
// CHECK: warnings.cu:[[@LINE+1]]:13: warning: this marker is ignored
  p[2] = 0; //BEGIN_REGISTER_OPTIMIZE
#pragma regopt place(registers)
  float large[40] = {};
// CHECK: warnings.cu:[[@LINE+2]]:3: warning: each run-time index into 'large' costs about 40 selects
// CHECK: note: 'place(shared)' is likely to be faster
  large[i] = p[0];
#pragma regopt place(shared)
  float passed[4] = {large[7]};
// CHECK: warnings.cu:[[@LINE+1]]:16: warning: 'passed' is not interleaved in shared memory
  p[1] = first(passed + i);
#pragma regopt place(shared)
  float chosen[4] = {large[9]};
// CHECK: warnings.cu:[[@LINE+1]]:23: warning: 'chosen' is not interleaved in shared memory
  float *either = i ? chosen : p;
  p[4] = *either;
// Where all threads use the same index, one piece does no harm.
#pragma regopt place(shared)
  float whole[4] = {large[8]};
  p[3] = first(whole);

}
