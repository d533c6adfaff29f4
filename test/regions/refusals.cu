// Each fault gets a located error, exit status 1 and no output.
// RUN: rm -rf %t && split-file --leading-lines %s %t && cd %t
// DEFINE: %{case} =
// DEFINE: %{refuse} = (regopt rewrite %{case}.cu -o out.cu 2>&1; echo "status $?") \
// DEFINE:   | FileCheck %{case}.cu --implicit-check-not=error: && not ls out.cu
// REDEFINE: %{case} = grammar
// RUN: %{refuse}
// REDEFINE: %{case} = position
// RUN: %{refuse}
// REDEFINE: %{case} = structure
// RUN: %{refuse}
// REDEFINE: %{case} = meaning
// RUN: %{refuse}
// REDEFINE: %{case} = renumbered
// RUN: %{refuse}

//--- grammar.cu
__global__ void k(int *p) {
// CHECK: grammar.cu:[[@LINE+3]]:22: error: unknown clause 'maxreg'; did you mean 'maxregs'?
// CHECK-NEXT: #pragma regopt begin maxreg(64)
// CHECK-NEXT: ^~~~~~
#pragma regopt begin maxreg(64)
// CHECK: grammar.cu:[[@LINE+1]]:29: error: a cut has no statements to make a call of
#pragma regopt cut boundary(call)
// CHECK: grammar.cu:[[@LINE+1]]:3: error: unknown regopt directive 'ned'
  _Pragma("regopt ned")
#define ONCE(statements) statements
  ONCE(
// CHECK: grammar.cu:[[@LINE+1]]:2: error: a '#pragma' cannot stand inside the arguments of a macro
#pragma regopt cut
  )
}
// CHECK: status 1

//--- position.cu
// CHECK: position.cu:[[@LINE+1]]:1: error: this directive must stand between two statements
#pragma regopt cut
__global__ void k(int *p) {}
// CHECK: position.cu:[[@LINE+1]]:1: error: 'kernel' must stand just before a '__global__' function
#pragma regopt kernel threads(64)
__device__ void helper() {}
__global__ void other() {}
// CHECK: status 1

//--- structure.cu
__global__ void unclosed() {
// CHECK: structure.cu:[[@LINE+1]]:1: error: 'begin' has no matching 'end'
#pragma regopt begin
}
__global__ void unopened() {
// CHECK: structure.cu:[[@LINE+1]]:1: error: 'end' has no matching 'begin'
//END_REGISTER_OPTIMIZE
}
__global__ void otherBlock(int *p) {
#pragma regopt begin
  if (*p) {
// CHECK: structure.cu:[[@LINE+2]]:1: error: 'end' is not in the same block as its 'begin'
// CHECK: structure.cu:[[@LINE-3]]:1: note: the region begins here
#pragma regopt end
  }
}
__global__ void crossing() {
#pragma regopt begin name(outer)
#pragma regopt begin name(inner)
// CHECK: structure.cu:[[@LINE+1]]:1: error: regions cross
#pragma regopt end name(outer)
#pragma regopt end name(inner)
}
void onHost() {
// CHECK: structure.cu:[[@LINE+1]]:1: error: this directive is outside device code
#pragma regopt cut
}
__global__ void unbraced(int *p) {
  p[0] = 1 +
// CHECK: structure.cu:[[@LINE+1]]:1: error: this directive must stand between
#pragma regopt cut
    2;
  if (*p)
// CHECK: structure.cu:[[@LINE+1]]:1: error: this directive must stand between
#pragma regopt cut
    *p = 0;
#pragma unroll
// CHECK: structure.cu:[[@LINE+2]]:1: error: this directive must stand between
// CHECK: note: put it before '#pragma unroll'
#pragma regopt cut
  for (int i = 0; i < 2; ++i) p[i] = 0;
}
// CHECK: status 1

//--- meaning.cu
__global__ void numbers(int n) {
// CHECK: meaning.cu:[[@LINE+1]]:30: error: maxregs(300) is impossible: it must be from 24 to 255
#pragma regopt begin maxregs(300)
// CHECK: meaning.cu:[[@LINE+1]]:30: error: 'maxregs' needs a constant integer expression
#pragma regopt begin maxregs(n)
#pragma regopt end
#pragma regopt end
}
__global__ void jumpsIn(int *p) {
// CHECK: meaning.cu:[[@LINE+1]]:11: error: this 'goto' jumps into a region
  if (*p) goto inside;
#pragma regopt begin
inside:
  *p = 1;
#pragma regopt end
  switch (*p) {
  case 0:
#pragma regopt begin boundary(call)
    *p = 2;
// CHECK: meaning.cu:[[@LINE+2]]:3: error: this label lets a 'switch' jump into a region
// CHECK: note: give each case a region of its own
  case 1:
    *p = 3;
#pragma regopt end
  }
}
__device__ unsigned addWithCarry(unsigned a, unsigned b) {
  asm volatile("addc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}
__global__ void carry(unsigned *p) {
  asm volatile("add.cc.u32 %0, %0, 1;" : "+r"(p[0]));
// CHECK: meaning.cu:[[@LINE+1]]:1: error: a call cannot separate pieces of inline PTX
#pragma regopt begin boundary(call)
  p[1] = addWithCarry(p[1], 0);
#pragma regopt end
}
// CHECK: status 1

//--- renumbered.cu
// An error names its physical line, also where a macro had to be expanded.
#define COUNT(at) ++bins[(at) % 4]
#line 1000
__host__ __device__ int count(int i) {
#pragma regopt place(registers)
  int bins[4] = {};
  COUNT(i);
#line 7
  COUNT(i / 4);
  return bins[0];
}
__global__ void k(int *p) {
#pragma regopt begin maxregs(32)
  *p = count(*p);
#pragma regopt end
}
// CHECK: renumbered.cu:[[@LINE+2]]:{{[0-9]+}}: error: blocks(2) needs the size of a block
// CHECK: status 1
#pragma regopt kernel blocks(2)
__global__ void other(int *p) { *p = count(*p); }
