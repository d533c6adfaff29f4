// The library has bounds of its own, and wraps the user's lambda in another.
// RUN: rm -rf %t && mkdir -p %t/lib && cp %S/../Inputs/portable/launcher.h %t/lib && cp %s %t && cd %t
// DEFINE: %{flags} = -arch=sm_90 --extended-lambda
// RUN: regopt nvcc %{flags} -isystem lib -cubin wrapped.cu -o after.cubin
// RUN: nvcc %{flags} -isystem lib -w -cubin wrapped.cu -o before.cubin
// RUN: %S/Inputs/changed.sh before.cubin after.cubin | FileCheck %s --check-prefix=CODE
// RUN: regopt nvcc %{flags} -isystem lib -Werror all-warnings -c wrapped.cu
// RUN: regopt nvcc %{flags} -I lib -ptx wrapped.cu -o out.ptx && %S/Inputs/bounds.sh < out.ptx | FileCheck %s
// RUN: %if !sanitizer %{ %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only \
// RUN:   -isystem lib -S wrapped.cu -o - | %S/Inputs/bounds.sh | FileCheck %s %}

// Only a copy of the library can carry the budget through its lambda.
// RUN: not regopt rewrite wrapped.cu -i -- %{flags} -I lib 2>&1 | FileCheck %s --check-prefix=DISK
// DISK: error: a budget reaches its kernel only by way of an edit in 'lib/launcher.h', which is not changed on disk; use --out-dir
// RUN: regopt rewrite wrapped.cu --out-dir copy -- %{flags} -isystem lib
// RUN: nvcc %{flags} -isystem copy/lib -ptx copy/wrapped.cu -o - | %S/Inputs/bounds.sh | FileCheck %s
// RUN: cmp %s wrapped.cu && cmp %S/../Inputs/portable/launcher.h lib/launcher.h
#include <launcher.h>

__device__ void heavy(double *p, int steps) {
  double v[20];
#pragma unroll
  for (int k = 0; k < 20; ++k) v[k] = p[k];
  for (int t = 0; t < steps; ++t)
#pragma unroll
    for (int k = 0; k < 20; ++k) v[k] = v[k] * v[(k + 7) % 20] + 0.5;
#pragma unroll
  for (int k = 0; k < 20; ++k) p[k] = v[k];
}

void plain(double *p, int n) {
  portable::bounded_for_each(n, [=] __device__(int i) { heavy(p + i, n); });
}
// CHECK-DAG: <256, plain({{.*}} : maxntid 256 .
// CODE-DAG: <256, plain({{.*}} : same

void blocks(double *p, int n) {
  portable::bounded_for_each(n, [=] __device__(int i) {
#pragma regopt kernel blocks(6)
    heavy(p + i, n);
  });
}
// CHECK-DAG: <256, blocks({{.*}} : maxntid 256 minnctapersm 6 .
// CODE-DAG: <256, blocks({{.*}} : changed

// The library's blocks still launch, with the registers that 128 x 8 allows.
// RUN: regopt nvcc %{flags} -isystem lib -DNARROW -ptx wrapped.cu -o out.ptx 2>&1 | FileCheck %s --check-prefix=WARN
// RUN: %S/Inputs/bounds.sh < out.ptx | FileCheck %s --check-prefix=NARROW
// RUN: not regopt nvcc %{flags} -I lib -DNARROW -ptx wrapped.cu 2>&1 | FileCheck %s --check-prefix=SEEN
// SEEN: error: threads(128) would break a launch of this kernel with 256 threads
#ifdef NARROW
void narrow(double *p, int n) {
  portable::bounded_for_each(n, [=] __device__(int i) {
    // WARN: wrapped.cu:[[#@LINE+1]]:31: warning: threads(128) sets only the register budget: the launcher may use blocks of 256 threads
#pragma regopt kernel threads(128) blocks(8)
    heavy(p + i, n);
  });
}
// NARROW: <256, narrow({{.*}} : maxntid 256 minnctapersm 4 .
#endif
