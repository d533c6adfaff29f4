// `explain` sees through a library, however it is included, and puts each
// directive into the user's code.
// REQUIRES: nvdisasm
// DEFINE: %{explain} = regopt explain %s --threads 128 -- --extended-lambda -arch=sm_90
// RUN: %{explain} -isystem %S/../Inputs/portable > %t.system
// RUN: %{explain} -I %S/../Inputs/portable | diff - %t.system
// RUN: sed 's/^-*$/~/' %t.system | tr -s '\n ' ' ' | FileCheck %s --implicit-check-not launcher.h
#include <launcher.h>

template <int Bins> void count(float *p, int n) {
  // CHECK: count<16>::lambda#1 on sm_90{{,? [^ ]*}}library.cu:[[#@LINE+4]]
  // CHECK: 'bins' (64 bytes, line [[#@LINE+4]]) is in local memory
  // CHECK-SAME: #pragma regopt place({{[a-z]+}}) when(Bins == 16)
  // CHECK-SAME: stack 64 -> 0
  portable::bounded_for_each<128>(n, [=] __device__(int i) {
    float bins[Bins] = {};
    for (int t = 0; t < n; ++t)
      bins[int(p[i + t]) % Bins] += 1;
    p[i] = bins[n % Bins];
  });
}

struct Scale {
  float *p;
  // CHECK: Scale on sm_90: nothing to gain
  __device__ void operator()(int i) const { p[i] *= 2; }
};

void run(float *p, int n) {
  count<16>(p, n);
  count<8>(p, n);
  portable::for_each(n, 128, Scale{p});
}
