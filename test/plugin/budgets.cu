// The plugin holds budgets against ptxas, as the launcher does.
// DEFINE: %{device} = %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: not %{device} -DSIZE=48 -c %s -o spills.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not %{device} -DSIZE=48 -save-temps -c %s -o spills.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: test ! -e spills.o
#include "../report/Inputs/heavy.cuh"

// CHECK: budgets.cu:[[#@LINE+1]]:{{[0-9]+}}: error: 'k' spills despite 'spill(none)': {{[1-9][0-9]+}} bytes of stores
#pragma regopt kernel maxregs(32) spill(none)
__global__ void k(float *p, int n) { *p = heavy<SIZE>(p, n); }

// Clang 22 takes CUDA 13 for 12.9, which has no 'spill(shared)'.
// RUN: %{device} -DSIZE=8 -DSHARED -Werror -Xcuda-ptxas -v -c %s 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED:      Function properties for _Z5movesPfi
// SHARED-NEXT: 0 bytes spill stores
// SHARED-NEXT: Used 32 registers, {{.*}} bytes smem
#ifdef SHARED
#pragma regopt kernel threads(256) blocks(8) spill(shared)
__global__ void moves(float *p, int n) { *p = heavy<36>(p, n); }
#endif

// RUN: %{device} -DSIZE=8 -fplugin-arg-regopt-ptxas=--no-such-flag -S %s 2>&1 | FileCheck %s --check-prefix=UNCHECKED
// UNCHECKED: warning: the budget of 'k' is not checked: ptxas fatal{{.*}}no-such-flag

// Clang's back end caps kernels and no other function.
// RUN: %{device} -DSIZE=8 -DREGION -fgpu-rdc -S %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REGION --implicit-check-not=warning:
#ifdef REGION
__global__ void outer(float *p, int n) {
  // REGION: budgets.cu:[[#@LINE+1]]:{{[0-9]+}}: warning: the compiler did not apply 'maxregs(40)' to the function that region 'r' became
#pragma regopt begin name(r) boundary(call) maxregs(40)
  *p = heavy<SIZE>(p, n);
#pragma regopt end
}
#endif

// REQUIRES: cuda-13.0
