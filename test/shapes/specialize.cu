// Both copies give the same bits, whether the launch has the values or not.
// RUN: %S/../regions/Inputs/same-results.sh %t %s --extended-lambda -DSALT=0x9e3779b9
// RUN: not grep warning %t/log
// RUN: FileCheck %s < %t/regopt.ptx
// RUN: %S/../regions/Inputs/same-results.sh %t %s --extended-lambda -DSALT=0x9e3779b8
// RUN: %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only -Wshadow -Werror -DSALT=0x9e3779b9 -S %s -o - | FileCheck %s

// The host compiles what it did before, and so does another target.
// RUN: regopt rewrite %s -o %t.cu -- -arch=sm_90 --extended-lambda -DSALT=1
// RUN: nvcc -arch=sm_90 -I%S --extended-lambda -DSALT=1 -c -Xcompiler -Wall,-Werror %t.cu -o %t.o
#include "../regions/Inputs/kernel.cuh"

// Each special copy has 0x9e3779b9 / 1000, where the general one divides.

// Shared memory exists once, and the barrier is in both copies.
// CHECK-LABEL: .entry plain(
// CHECK-COUNT-1: .shared .align 4 {{.*}}tile[160]
// CHECK-NOT: .shared .align
// CHECK: 2654435;
#pragma regopt kernel specialize(salt = SALT)
extern "C" KERNEL(plain) {
  __shared__ unsigned tile[40];
  PROLOGUE;
  out[3] = salt / 1000;
  tile[thread] = x;
  __syncthreads();
#define TURNS (salt % 4 + 2)
  for (unsigned k = 0; k < TURNS; ++k) {
    if (x % 5 == k) goto done;
#pragma regopt cut
    out[0] += tile[(thread + k) % 40] + __LINE__;
  }
  out[1] = 1;
done:
  out[2] = [=] { return salt + x; }();
}

// CHECK-LABEL: .entry member(
// CHECK: 2654435;
enum class Mode : unsigned char { Other = 0x6b };
struct Inner { unsigned salt; Mode mode; };
struct Parameters { const unsigned *in; unsigned *all; Inner inner; };
#pragma regopt kernel threads(40) specialize(p.inner.salt = SALT, p.inner.mode = Mode::Other)
extern "C" __global__ void member(Parameters p) {
  const unsigned *in = p.in, salt = 0;
  unsigned *all = p.all;
  PROLOGUE;
  out[3] = p.inner.salt / 1000;
  out[0] = p.inner.mode == Mode::Other ? x % p.inner.salt : 7;
}

// Each thread takes the copy for its own value. What is needed later is
// declared outside the copies.
// CHECK-LABEL: .entry region(
// CHECK: 2654435;
extern "C" KERNEL(region) {
  PROLOGUE;
  const unsigned own = x % 2 ? salt : x;
  int turns = x % 3;
#pragma regopt begin boundary(light) specialize(own = SALT)
  unsigned sum = 1;
  out[3] = own / 1000;
#pragma regopt begin boundary(call) specialize(turns = 2)
  for (int k = 0; k < turns; ++k) sum = sum * 31 + own;
  if (sum % 7 == 0) return;
#pragma regopt end
#pragma regopt end
  turns += sum;
  out[0] = turns;
}

// A placed array exists once too. The 0 draws no warning of a division by it.
// CHECK-LABEL: .entry placed(
// CHECK: .shared .align {{.*}}[1280];
// CHECK-NOT: .shared .align
#pragma regopt kernel threads(40) specialize(salt = SALT)
extern "C" __global__ void placed(const unsigned *in, unsigned *all, const unsigned salt) {
  PROLOGUE;
#pragma regopt place(shared)
  unsigned bins[8] = {};
  bins[x % 8] = salt / 1000;
  const unsigned period = x % 3;
#pragma regopt begin specialize(period = 0)
  out[0] = period ? bins[salt % period] : bins[x >> 29];
#pragma regopt end
}

template <class F> __global__ void __launch_bounds__(40) each(const F f) {
  f(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
}

// CHECK-LABEL: .entry {{.*}}Functor
// CHECK: 2654435;
struct Functor {
  const unsigned *in;
  unsigned *all, salt;
#pragma regopt kernel specialize(salt = 5)
#pragma regopt kernel specialize(this->salt = SALT)
  __device__ void operator()(unsigned thread) const {
    unsigned *out = all + thread * 4;
    out[3] = salt / 1000;
    out[0] = in[thread] % salt;
  }
};
void functor(Functor f) { each<<<1, 40>>>(f); }

// The test must not make `salt` the first capture.
// CHECK-LABEL: .entry {{.*}}lambda
// CHECK: 2654435;
void lambda(const unsigned *in, unsigned *all, unsigned salt) {
  each<<<1, 40>>>([=] __device__(unsigned thread) {
#pragma regopt kernel maxregs(64) specialize(salt = SALT)
    const unsigned x = in[thread];
    unsigned *out = all + thread * 4;
    out[3] = salt / 1000;
    out[0] = x % salt;
  });
}
