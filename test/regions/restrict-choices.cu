// nvcc follows an address through a choice only while it can make the choice at
// compile time. Such a pointer loses its `__restrict__`, or no directive applies.
// RUN: %S/Inputs/same-results.sh %t %s -DRESTRICT=__restrict__
// RUN: FileCheck %s --check-prefix=DROPPED < %t/regopt.ptx
// RUN: %S/Inputs/same-results.sh %t %s -DRESTRICT=__restrict__ -restrict
// RUN: FileCheck %s --check-prefix=FLAG < %t/log
// nvcc ignores the qualifier on a member, so regopt may: it loads again here.
// RUN: nvcc -w -DMEMBER -DRESTRICT= -ptx %s -o - | sed -n '/entry member/,$p' | grep -q ld.global
// DROPPED: ld.global.nc
// DROPPED: call.uni
// FLAG: warning: this region cannot become a call: nvcc could lose track of the addresses that are made from the restricted pointer 'all'
#include "Inputs/kernel.cuh"
#define RESTRICTED(name)                                                       \
  __global__ void __launch_bounds__(40)                                        \
      name(const unsigned *RESTRICT in, unsigned *RESTRICT all, unsigned salt)
#define CALL(...) _Pragma("regopt begin boundary(call)") __VA_ARGS__; _Pragma("regopt end")
#define CELLS unsigned *cells[2] = {out + 1, out + 2 + (x == 12345)}
#define USE(cell) out[3] = x, out[2] = 3, *(cell) += 100, out[0] = out[2]

__device__ void flip(unsigned **cells, unsigned *out, unsigned x) {
  int which = 0;
  CALL(which ^= 1; x *= 3)
  USE(cells[which]);
}
RESTRICTED(callersArray) { PROLOGUE; CELLS; flip(cells, out, x); }

RESTRICTED(parkedIndex) {
  PROLOGUE;
  CELLS;
  int which = 1;
#pragma regopt begin park(which)
  out[1] = x;
#pragma regopt end
  USE(cells[which]);
}

RESTRICTED(conditional) {
  PROLOGUE;
  unsigned own = 0;
  bool global = false;
  CALL(global = true; x *= 3)
  unsigned *cell = global ? out + 2 + (x == 12345) : &own;
  USE(cell), out[1] = own;
}

RESTRICTED(otherArm) {
  PROLOGUE;
  __shared__ unsigned tile[40];
  unsigned *global = out + 2 + (x == 12345), at = thread;
#pragma regopt cut
  unsigned *cell = salt != 123456 ? global : tile + at;
  USE(cell);
}

RESTRICTED(tripCount) {
  PROLOGUE;
  CELLS;
  int which = 0;
  for (;; ++which) { CALL(if (which == 1) break; x *= 3) }
  USE(cells[which]);
}

RESTRICTED(steppedOnOnePath) {
  PROLOGUE;
  unsigned *cell = out + 1;
  out[2] = 3;
  if (x != 12345) {
    ++cell;
#pragma regopt cut
  }
  *cell += 100, out[0] = out[2];
}

// nvcc takes a template's qualifiers from its first declaration.
template <class T> __device__ void declared(T *RESTRICT, unsigned);
template <class T> __device__ void declared(T *out, unsigned x) {
  CELLS;
  int which = 0;
  CALL(which = 1; x *= 3)
  USE(cells[which]);
}
RESTRICTED(firstDeclaration) { PROLOGUE; declared(out, x); }

template <class T> __device__ long distance(const T &from, const T &to) { return to - from; }
__device__ void sameType(unsigned *RESTRICT first, unsigned *RESTRICT last) {
#pragma regopt cut
  *first = distance(first, last);
}

#ifdef MEMBER
struct Two { float *__restrict__ a, *__restrict__ b; };
extern "C" __global__ void member(Two p) { p.a[0] = 1, p.b[0] = 2, p.a[1] = p.a[0]; }
#endif
