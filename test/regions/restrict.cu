// nvcc takes two pointers into the memory of one `__restrict__` pointer for
// unrelated once it cannot see how one was made. Its two back ends fail on
// different kernels.
// RUN: %S/Inputs/same-results.sh %t %s
// RUN: env ARCH=sm_120 %S/Inputs/same-results.sh %t %s
// RUN: %S/Inputs/same-results.sh %t %s -restrict -DRESTRICT=
// RUN: regopt rewrite %s 2> %t.log | grep -v '^ *//' | FileCheck %s
// RUN: FileCheck %s --check-prefix=SAID < %t.log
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
// SAID: [[@LINE+1]]:3: note: this stays outside the call: 'moved' comes from a '__restrict__' pointer
  moved += 1;
#pragma regopt end
  USE(declared), USE(moved);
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

// A pointer that is the only way into its memory is held as any other.
KERNEL(alone) {
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  unsigned *mine = out + thread * 4;
// CHECK: REGOPT_BARRIER(mine);
#pragma regopt cut
  *mine += 1;
}
void launch(unsigned *both) { alone<<<1, 1>>>(both, both + 1, 0); }
