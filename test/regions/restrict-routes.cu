// An address from a `__restrict__` pointer stays visible to nvcc, whatever way
// it takes to the directive.
// RUN: %S/Inputs/same-results.sh %t %s
// RUN: env ARCH=sm_120 %S/Inputs/same-results.sh %t %s
#include <cuda/std/functional>
#define KERNEL(name)                                                           \
  __global__ void __launch_bounds__(40)                                        \
      name(const unsigned *in, unsigned *__restrict__ out, unsigned)
#define PROLOGUE                                                               \
  const unsigned thread =                                                      \
      threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);     \
  unsigned x = in[thread];                                                     \
  out += thread * 4
#define USE(other) out[2] += 3, *(other) += 100, out[0] = x + out[2]
#define CALL(...) _Pragma("regopt begin boundary(call)") __VA_ARGS__; _Pragma("regopt end")

template <int Route> __device__ void body(unsigned *out, unsigned x) {
  CALL(x *= 3; unsigned *cell = out + 1 + x % 3)
  USE(cell);
}
template <class F> __device__ void apply(F f, unsigned *p, unsigned x) { f(p, x); }
KERNEL(callback) {
  PROLOGUE;
  apply(body<0>, out, x);
}

__device__ void viaLibrary(unsigned *out, unsigned x) {
  CALL(x *= 3; unsigned *cell = out + 1 + x % 3)
  USE(cell);
}
KERNEL(libraryCallsBack) {
  PROLOGUE;
  cuda::std::invoke(viaLibrary, out + 0, x);
}

struct Later {
  unsigned *out, x;
  __device__ ~Later() {
    unsigned *cell = out + 1 + x % 3;
#pragma regopt cut
    USE(cell);
  }
};
KERNEL(destructor) {
  PROLOGUE;
  Later{out, x};
}

KERNEL(captured) {
  PROLOGUE;
  unsigned *cell = out + 1 + x % 3;
  auto phase = [&] { CALL(x += *cell) };
  phase();
  USE(cell);
}

KERNEL(closureInCall) {
  PROLOGUE;
  unsigned *cell = out + 1 + x % 3;
  auto read = [&] { return *cell; };
  CALL(x += read())
  USE(cell);
}

struct Cursor {
  unsigned *cell, seen;
  __device__ void look() { CALL(seen += *cell) }
};
KERNEL(member) {
  PROLOGUE;
  Cursor cursor{out + 1 + x % 3, x};
  cursor.look();
  x = cursor.seen;
  USE(cursor.cell);
}

__device__ unsigned *choose(unsigned *p, unsigned x) { CALL(if (x % 7) return p) return p; }
KERNEL(returned) {
  PROLOGUE;
  USE(choose(out + 1 + x % 3, x));
}

KERNEL(pickedByConstant) {
  PROLOGUE;
  unsigned *cells[2] = {out + 1, out + 1 + x % 3};
  CALL(x *= 5; int which = 1)
  USE(cells[which]);
}

KERNEL(bound) {
  PROLOGUE;
  auto [cell, step] = Cursor{out + 1 + x % 3, x};
  CALL(x += step + *cell)
  USE(cell);
}

__device__ void stored(unsigned *out, unsigned x) {
#pragma regopt place(shared)
  unsigned *placed = out + 1 + x % 3;
  unsigned *parked = placed;
#pragma regopt begin park(parked)
  __syncthreads();
#pragma regopt end
  USE(placed), USE(parked);
}
KERNEL(storedInCallback) {
  PROLOGUE;
  apply(stored, out, x);
}

// A reference or a pointer of its own can go into a call.
// RUN: sed -n '/entry _Z9reference/,/^}/p' %t/regopt.ptx | grep -c 'call.*uni' | grep -x 2
KERNEL(reference) {
  PROLOGUE;
  unsigned &cell = out[1 + x % 3], *pointer = out + 1 + x % 2;
  out[2] = x;
  CALL(cell ^= 5)
  x += out[2], out[2] = x;
  CALL(*pointer ^= 9)
  USE(&cell);
}
