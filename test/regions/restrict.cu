// nvcc takes two pointers into the memory of one `__restrict__` pointer for
// unrelated once it cannot see how one was made. Its two back ends fail on
// different kernels.
// RUN: %S/Inputs/same-results.sh %t %s
// RUN: env ARCH=sm_120 %S/Inputs/same-results.sh %t %s
// RUN: %S/Inputs/same-results.sh %t %s -restrict -DRESTRICT=
// RUN: regopt rewrite %s 2> %t.log | grep -v '^ *//' | FileCheck %s
// RUN: FileCheck %s --check-prefix=SAID < %t.log
// RUN: FileCheck %s --check-prefix=LEFT < %t.log
#ifndef RESTRICT
#define RESTRICT __restrict__
#endif
#define KERNEL(name) __global__ void name(const unsigned *in, unsigned *RESTRICT out, unsigned)
#define PROLOGUE                                                               \
  const unsigned thread =                                                      \
      threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);     \
  unsigned x = in[thread];                                                     \
  out += thread * 4
#define USE(other) out[2] += 3, *other ^= 306, x += out[2]

KERNEL(barrier) {
  PROLOGUE;
  unsigned *other = out + 1 + x % 3;
// CHECK: REGOPT_BARRIER(x);
#pragma regopt cut
  USE(other);
  out[0] = x;
}

KERNEL(lightInLoop) {
  PROLOGUE;
  unsigned *other = out + 1 + x % 3;
#pragma unroll 1
  for (unsigned turn = 0; turn < 3 + in[0] % 2; ++turn) {
#pragma regopt cut boundary(light)
    USE(other);
  }
  out[0] = x;
}

__device__ void add(unsigned *to, unsigned x) {
#pragma regopt cut
  to[2] += x;
}
KERNEL(inCallee) {
  PROLOGUE;
#pragma unroll 1
  for (unsigned turn = 0; turn < 3 + in[0] % 2; ++turn) add(out, x += out[2]);
}

// The call's parameter must not be `__restrict__` a second time.
KERNEL(intoCall) {
  PROLOGUE;
  unsigned *other = out + 1 + x % 3;
#pragma regopt begin boundary(call)
  USE(other);
#pragma regopt end
  out[0] = x;
}

KERNEL(outOfCall) {
  PROLOGUE;
  unsigned *moved = out + 1 + x % 2;
#pragma regopt begin boundary(call)
  x *= 7;
  unsigned *declared = out + 1 + x % 3;
// SAID: [[@LINE+1]]:3: note: this stays outside the call: 'moved' cannot come out of a call: nvcc would forget
  moved += 1;
#pragma regopt end
  USE(declared), USE(moved);
  out[0] = x;
}

KERNEL(handedBackAlone) {
  PROLOGUE;
#pragma regopt begin boundary(call)
  x *= 7;
// SAID: [[@LINE+1]]:3: note: this stays outside the call: 'out' cannot come out of a call: nvcc would forget
  out += x % 2;
#pragma regopt end
  out[0] = x;
}

// A discarded branch does not count as a change to the pointer.
template <bool Adds> __device__ void maybeAdd(unsigned *to, unsigned x) {
// SAID-NOT: warning
#pragma regopt begin boundary(call)
  if constexpr (Adds) to[1] += x;
  else to[2] += x;
#pragma regopt end
  to[0] = x;
}
KERNEL(discarded) {
  PROLOGUE;
  maybeAdd<false>(out, x);
}

// Its values before and after a boundary are two pointers.
KERNEL(heldAlone) {
  PROLOGUE;
  out[2] = x + 1, x = x * 7 + out[1], out[2] = x + 1;
  for (int turn = 0; turn < 2; ++turn) {
    x = x * 5 + out[2];
    if (x % 3 == 0) {
#pragma regopt cut boundary(light)
    }
    out[1 + x % 3] = out[1 + x % 3] * 3 + 325;
    out[2] = x + 1;
  }
  out[0] = x + out[1 + x % 3];
}

// The pointer gets its value under another name, or through a number.
struct View { unsigned *to, size; };
struct Holder { unsigned **slot; };
#define USE_IN_LOOP(other)                                                     \
  _Pragma("unroll 1") for (unsigned turn = 0; turn < 3 + in[0] % 2; ++turn) {  \
    _Pragma("regopt cut") USE(other);                                          \
  }                                                                            \
  out[0] = x
KERNEL(throughReference) {
  PROLOGUE;
  View view, &same = view;
  same.to = out + 1 + x % 3;
  USE_IN_LOOP(view.to);
}
KERNEL(throughPointer) {
  PROLOGUE;
  unsigned *other, **slot = &other;
  *slot = out + 1 + x % 3;
  USE_IN_LOOP(other);
}
KERNEL(throughObject) {
  PROLOGUE;
  unsigned *other;
  Holder holder = {&other};
  *holder.slot = out + 1 + x % 3;
  USE_IN_LOOP(other);
}
KERNEL(throughReferenceInCall) {
  PROLOGUE;
  unsigned *other;
#pragma regopt begin boundary(call)
  { unsigned *&same = other; same = out + 1 + x % 3; }
#pragma regopt end
  USE(other);
  out[0] = x;
}
KERNEL(storedByCall) {
  PROLOGUE;
  View view, &same = view, *aimed = &view;
#pragma regopt begin boundary(call)
  same.to = out + 1 + x % 3;
#pragma regopt end
  USE(view.to);
#pragma regopt begin boundary(call)
  aimed->to = out + 1 + x % 3;
#pragma regopt end
  USE(view.to);
  out[0] = x;
}
// Plain nvcc gets these wrong for some targets, so only the text is checked.
__device__ void throughNumber(unsigned *__restrict__ out, unsigned x) {
  size_t address = size_t(out + x);
  unsigned *aligned = (unsigned *)((address + 3) & ~size_t(3));
// CHECK: throughNumber(unsigned * /* regopt: not restricted */ out
#pragma regopt cut
  USE(aligned), *(unsigned *)address = x;
}
struct Cursor {
  unsigned *at, step;
  __device__ void walk(unsigned *__restrict__ out, unsigned *&last, unsigned x) {
// CHECK: walk(unsigned * /* regopt: not restricted */ out
    last = at = out + x;
#pragma regopt cut
    USE((at + step)), *last = x;
  }
};
__device__ void walk(unsigned *out, unsigned x) {
  Cursor cursor = {out, x};
  unsigned *last = out;
  cursor.walk(out, last, x);
}

// `park` and `place` leave it where it is. nvcc would load `*placed` through the
// read-only path.
#pragma regopt kernel threads(64)
KERNEL(notMoved) {
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
// LEFT: [[@LINE+1]]:1: warning: 'placed' is not placed: nvcc would forget that it comes from a '__restrict__' pointer
#pragma regopt place(shared)
  unsigned *placed = out + thread * 4, before = in[thread];
  before += placed[2];
  __syncthreads();
  placed[2] = 5;
  unsigned *parked = placed + 1;
// LEFT: [[@LINE+1]]:27: warning: 'parked' is not parked: nvcc would forget
#pragma regopt begin park(parked)
  before *= in[before % 8];
#pragma regopt end
  *parked = before;
}

// Where nothing is written through it, it is held as any other.
__global__ void onlyRead(unsigned *RESTRICT in, unsigned *out, unsigned) {
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  unsigned *read = in + thread, *written = out + thread * 4;
// CHECK: REGOPT_BARRIER(read, written);
#pragma regopt cut
  *written = *read;
}
void launch(unsigned *both) { onlyRead<<<1, 1>>>(both, both + 1, 0); }
