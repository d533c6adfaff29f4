// What is miswritten is an error. What would be unsafe has no effect, and a
// warning gives the reason.
// RUN: rm -rf %t && split-file --leading-lines %s %t && cd %t
// DEFINE: %{case} =
// DEFINE: %{flags} =
// DEFINE: %{check} = FileCheck %{case}.cu --implicit-check-not=error: --implicit-check-not=warning:
// DEFINE: %{refuse} = not regopt rewrite %{case}.cu -o out.cu 2>&1 | %{check}
// DEFINE: %{ignore} = regopt nvcc -arch=sm_90 -ptx %{flags} %{case}.cu -o new.ptx 2>&1 | %{check} \
// DEFINE:   && nvcc -w -arch=sm_90 -ptx %{flags} %{case}.cu -o - | diff - new.ptx
// REDEFINE: %{case} = grammar
// RUN: %{refuse}
// REDEFINE: %{case} = position
// RUN: %{refuse}
// REDEFINE: %{case} = meaning
// RUN: %{refuse}
// REDEFINE: %{case} = copies
// RUN: %{ignore}
// REDEFINE: %{case} = parameters
// RUN: %{ignore}
// REDEFINE: %{case} = launches
// RUN: %{ignore}
// REDEFINE: %{case} = unseen
// RUN: %{ignore}
// RUN: regopt rewrite unseen.cu -o out.cu 2>&1 | grep "an inactive '#if' branch may let the kernel tell"
// RUN: not %clang_cuda -fplugin=%plugin --offload-arch=sm_80 -isystem . -c passes.cu -o out.o 2>&1 | FileCheck passes.cu
// RUN: %clang_cuda -fplugin=%plugin --offload-arch=sm_80 --cuda-host-only -c unseen.cu -o out.o 2>&1 | grep "warning: 'launch' has no effect: the code tests"
// REDEFINE: %{case} = constant
// RUN: regopt nvcc -arch=sm_90 -c constant.cu -o out.o 2>&1 | %{check}
// REDEFINE: %{case} = functions
// REDEFINE: %{flags} = -rdc=true -fmad=false
// RUN: %{ignore}

//--- grammar.cu
// CHECK: :[[@LINE+1]]:23: error: unknown inlining 'allways'; did you mean 'always'?
#pragma regopt inline(allways)
// CHECK: :[[@LINE+1]]:34: error: expected 'NAME = VALUE'
#pragma regopt kernel specialize(n == 4)
// CHECK: :[[@LINE+1]]:34: error: expected a variable, or a member such as 'p.steps'
#pragma regopt kernel specialize(p->n = 4)
// CHECK: :[[@LINE+1]]:41: error: 'n' is named twice
#pragma regopt kernel specialize(n = 4, n = 5)
// CHECK: :[[@LINE+1]]:35: error: 'launch' takes no 'arch'
#pragma regopt launch threads(64) arch(sm_90)
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'launch' needs 'threads'
#pragma regopt launch

//--- position.cu
// CHECK: :[[@LINE+1]]:1: error: 'inline' must stand just before the definition
#pragma regopt inline(never)
__device__ int declared(int);
// CHECK: :[[@LINE+1]]:1: error: 'specialize' and 'grid_constant' must stand just before
#pragma regopt kernel specialize(n = 1)
struct Nothing { int n; };

//--- meaning.cu
// CHECK-DAG: :[[@LINE+3]]:34: error: cannot specialize 'x': only an integer
// CHECK-DAG: :[[@LINE+2]]:45: error: 'specialize' needs a constant integer expression
// CHECK-DAG: :[[@LINE+1]]:52: error: 'c' can never be 300: its type is 'unsigned char'
#pragma regopt kernel specialize(x = 1, n = c, c = 300)
__global__ void k(float *p, float x, int n, unsigned char c) {
// CHECK-DAG: :[[@LINE+1]]:1: error: 'unroll' must stand just before a loop
#pragma regopt unroll(2)
  *p = x * n + c;
// CHECK-DAG: :[[@LINE+1]]:23: error: unroll(0) is impossible: it must be from 1 to 1024
#pragma regopt unroll(0)
  while (n--) ++*p;
}
// CHECK-DAG: :[[@LINE+1]]:1: error: 'grid_constant' takes the parameters of a '__global__' function, and 'q' is none
#pragma regopt kernel grid_constant(q)
__global__ void other(float *p) {}
void host(float *p) {
// CHECK-DAG: :[[@LINE+1]]:1: error: threads(48) does not divide the block, which has 256 threads
#pragma regopt launch threads(48)
  other<<<1, 256>>>(p);
// CHECK-DAG: :[[@LINE+1]]:1: error: 'launch' must stand just before a statement of host code that launches
#pragma regopt launch threads(32)
  cudaDeviceSynchronize();
}

//--- copies.cu
// CHECK: :[[@LINE+1]]:1: warning: 'specialize' has no effect: 'n' cannot be fixed: it may change
#pragma regopt kernel specialize(n = 4)
__global__ void changes(int *p, int n) { while (n--) p[n] = 1; }

// CHECK: :[[@LINE+1]]:1: warning: 'specialize' has no effect: 'n' cannot be fixed: it may change
#pragma regopt kernel specialize(n = 4)
__global__ void aliased(int *p, int n) { int &r = n; r += *p; *p = n; }

// CHECK: :[[@LINE+1]]:1: warning: 'specialize' has no effect: a '__shared__' or 'static' variable would exist twice
#pragma regopt kernel specialize(n = 4)
__global__ void twice(int *p, int n) { if (n) { __shared__ int tile[8]; *p = tile[n]++; } }

template <class F> __device__ int staged(F f) { __shared__ int tile[8]; return tile[f()]++; }
// CHECK: :[[@LINE+1]]:1: warning: 'specialize' has no effect: a '__shared__' or 'static' variable would exist twice
#pragma regopt kernel specialize(n = 4)
__global__ void by_type(int *p, int n) { *p = n + staged([] { return 1; }); }

__device__ int global;
// CHECK: :[[@LINE+1]]:1: warning: 'specialize' has no effect: 'global' cannot be fixed: it may change
#pragma regopt kernel specialize(global = 4)
__global__ void in_memory(int *p) { *p = 1; p[1] = global; }

__device__ int total(int x) { return __reduce_add_sync(~0u, x); }
struct Functor {
  int *p;
// CHECK: :[[@LINE+1]]:1: warning: 'specialize' has no effect: 'i' cannot be fixed: threads may differ in it and take different copies, and '{{.*}}' calls '{{.*}}reduce
#pragma regopt kernel specialize(i = 0)
  __device__ void operator()(int i) const { p[i] = total(i); }
};
__global__ void parts(Functor f) { f(threadIdx.x); }

// CHECK: :[[@LINE+1]]:1: warning: 'specialize' has no effect: the statements do not use 'n'
#pragma regopt kernel specialize(n = 4)
__global__ void unused(int *p, int n) { *p = 1; }

// CHECK: :[[@LINE+1]]:1: warning: 'specialize' has no effect: it needs a copy of the statements, and it has an '#include'
#pragma regopt kernel specialize(n = 4)
__global__ void includes(int *p, int n) {
#include <stddef.h>
  *p = n;
}

__global__ void labelled(int *p, int n) {
// CHECK: :[[@LINE+1]]:1: warning: 'unroll' has no effect: its inline PTX defines a name outside braces
#pragma regopt unroll(2)
#pragma unroll 1
  while (n--) asm volatile("bra skip; skip: st.u32 [%0], 0;" ::"l"(p));
// CHECK: :[[@LINE+1]]:1: warning: 'unroll' has no effect: its inline PTX defines a name outside braces
#pragma regopt unroll(2)
#pragma unroll 1
  while (*p) asm volatile("{ .reg .pred a; } .reg.b32\tb; mov.b32 b, 0; st.u32 [%0], b;" ::"l"(p));
}

struct Maker {
// CHECK: :[[@LINE+1]]:1: warning: 'specialize' has no effect: each copy could return a type of its own
#pragma regopt kernel specialize(n = 4)
  __device__ auto operator()(int n) const { return [n] { return n; }; }
};
__global__ void makes(int *p) { *p = Maker()(*p)(); }

//--- parameters.cu
struct Table { int entries[64]; };
__device__ __noinline__ int pick(const Table &t, int k) { return t.entries[k]; }
__device__ int which(const int &) { return 1; }
__device__ int &which(int &x) { return x; }
// CHECK: :[[@LINE+3]]:1: warning: 'grid_constant(n)' has no effect: it is no struct
// CHECK: :[[@LINE+2]]:1: warning: 'grid_constant(overloaded)' has no effect: 'const' could change what one of its uses means
// CHECK: :[[@LINE+1]]:1: warning: 'grid_constant(written)' has no effect: it may be written
#pragma regopt kernel grid_constant(written, overloaded, n)
__global__ void k(Table written, Table overloaded, int n, int *out) {
  written.entries[n] = 0;
  *out = pick(written, n) + which(overloaded.entries[n]);
}
// CHECK: :[[@LINE+1]]:1: warning: 'grid_constant(t)' has no effect: all instantiations share
#pragma regopt kernel grid_constant(t) when(N == 1)
template <int N> __global__ void some(Table t, int *out) { *out = pick(t, N); }
void run(Table t) { some<1><<<1, 1>>>(t, 0); some<2><<<1, 1>>>(t, 0); }

//--- launches.cu
#include <cooperative_groups.h>
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void fixed(int *p) { p[blockIdx.x * 256 + threadIdx.x] = 1; }
__global__ void lane(int *p) { p[INDEX] = threadIdx.x; }
__global__ void twice(int *p) { p[blockIdx.x * blockDim.x + threadIdx.x + blockIdx.x * blockDim.x] = 1; }
__global__ void axes(int *p) { p[blockIdx.x * blockDim.x + threadIdx.y] = 1; }
__global__ void wraps(int *p, int n) { p[size_t(n + blockIdx.x * blockDim.x) + threadIdx.x] = 1; }
__global__ void tile(int *p) { __shared__ int last; last = *p; p[INDEX] = last; }
__global__ void waits(int *p) { __syncthreads(); }
__global__ void group(int *p) { *p = cooperative_groups::this_thread_block().size(); }
__global__ void scoped(int *p) { atomicAdd_block(p, 1); }
__global__ void special(int *p) { asm("mov.u32 %0, %%ntid.x;" : "=r"(*p)); }
__global__ void polls(volatile int *p) { while (!p[INDEX]); }
__global__ void indirect(void (*f)()) { f(); }
__global__ void __cluster_dims__(2) cluster(int *p) { p[INDEX] = 1; }
__global__ void elsewhere(int *p);
#define SMALLER _Pragma("regopt launch threads(32)")
void run(int *p) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: 'launch' has no effect: the kernel could tell, since 'fixed' uses 'blockIdx' other than
  SMALLER fixed<<<2, 256>>>(p);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} 'lane' uses 'threadIdx'
  SMALLER lane<<<2, 256>>>(p);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} 'twice' uses 'blockIdx'
  SMALLER twice<<<2, 256>>>(p);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} 'axes' uses 'blockIdx'
  SMALLER axes<<<2, 256>>>(p);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} 'wraps' uses 'blockIdx'
  SMALLER wraps<<<2, 256>>>(p, -64);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} 'tile' uses shared memory
  SMALLER tile<<<2, 256>>>(p);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} 'waits' calls '__syncthreads'
  SMALLER waits<<<2, 256>>>(p);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} uses 'blockDim'
  SMALLER group<<<2, 256>>>(p);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} calls '{{.*}}_block'
  SMALLER scoped<<<2, 256>>>(p);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} 'special' has inline PTX
  SMALLER special<<<2, 256>>>(p);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} 'polls' uses volatile memory
  SMALLER polls<<<2, 256>>>(p);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} 'indirect' makes an indirect call
  SMALLER indirect<<<2, 256>>>(nullptr);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} 'cluster' fixes the size
  SMALLER cluster<<<2, 256>>>(p);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} warning: {{.*}} another file or a library defines the kernel
  SMALLER elsewhere<<<2, 256>>>(p);
}

//--- constant.cu
template <int N> __global__ void sized(float *p) {
  const int n = N;
// CHECK: :[[@LINE+1]]:1: warning: 'specialize' has no effect: 'n' is a constant already
#pragma regopt begin specialize(n = 4)
  { float a[n] = {}; *p = a[n - 1]; }
#pragma regopt end
}
template __global__ void sized<4>(float *);

//--- unseen.cu
template <bool Waits> __global__ void some(int *p) { if constexpr (Waits) __syncthreads(); }
template __global__ void some<true>(int *);
template <bool Waits> void run(int *p) {
// CHECK: :[[@LINE+1]]:1: warning: 'launch' has no effect: an inactive '#if' branch may instantiate
#pragma regopt launch threads(32)
  some<Waits><<<2, 256>>>(p);
}
void both(int *p) {
  run<false>(p);
#ifndef __CUDA_ARCH__
  run<true>(p);
#endif
}

//--- passes.cu
#include <passes.h>
__global__ void k(int *p) { WAIT; }
void run(int *p) {
// CHECK: :[[@LINE+1]]:1: error: cannot apply 'launch': the kernel could tell, since 'k' calls '__syncthreads'
#pragma regopt launch threads(32)
  k<<<2, 256>>>(p);
}

//--- passes.h
#ifdef __CUDA_ARCH__
#define WAIT __syncthreads()
#else
#define WAIT
#endif

//--- functions.cu
// CHECK: :[[@LINE+1]]:1: warning: 'inline' has no effect: it never returns
#pragma regopt inline(never)
[[noreturn]] __device__ void stop() { for (;;) __trap(); }
// CHECK: :[[@LINE+1]]:1: warning: 'inline' has no effect: other files may call it
#pragma regopt inline(always)
__device__ __noinline__ int visible(int x) { return x + 1; }
// CHECK: :[[@LINE+1]]:1: warning: 'inline' has no effect: it is 'constexpr'
#pragma regopt inline(never)
__device__ constexpr int folded(int x) { return x + 1; }
// CHECK: :[[@LINE+1]]:1: warning: 'inline' has no effect: inline PTX needs the carry flag
#pragma regopt inline(never)
__device__ int carry(int x) { asm volatile("addc.u32 %0, %0, 0;" : "+r"(x)); return x; }
__global__ void add(int *p) {
  asm volatile("add.cc.u32 %0, %0, 1;" : "+r"(p[0]));
  p[1] = carry(p[1]);
}
// CHECK: :[[@LINE+1]]:1: warning: 'inline' has no effect: all instantiations share
#pragma regopt inline(always) when(N == 1)
template <int N> __device__ __noinline__ int some(int x) { return x + N; }
__global__ void k(int *p) { *p = visible(*p) + folded(*p) + some<1>(*p) + some<2>(*p); }

__global__ void rounds(float *p) {
// CHECK: :[[@LINE+1]]:1: warning: 'unroll' has no effect: it could change the last bits
#pragma regopt unroll(full)
#pragma unroll 1
  for (int k = 0; k < 3; ++k) p[k] = expf(k);
}
