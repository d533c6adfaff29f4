// REQUIRES: cupti
// RUN: rm -rf %t && mkdir %t && export REGOPT_CACHE_DIR=%t
// DEFINE: %{tune} = not regopt tune %s --kernel
// DEFINE: %{check} = -- -arch=sm_90 2>&1 | FileCheck %s --check-prefix

// RUN: %{tune} step --run 'echo no input file; exit 3' %{check}=FAILS
// FAILS: error: 'echo no input file; exit 3' failed with status 3 before launch 1 of 'step'
// FAILS: note: its output ends with:
// FAILS-NEXT: no input file

// RUN: %{tune} step --run 'regopt-fake-app _Z4fillPf' %{check}=NEVER
// NEVER: ended and never launched 'step'
// NEVER-NEXT: note: it launched fill

// RUN: %{tune} step --launch 3 --run 'regopt-fake-app _Z4stepPf _Z4stepPf' %{check}=FEW
// FEW: ended after launch 2 of 'step', so there is no launch 3

// RUN: %{tune} step --run 'REFUSE="no room" regopt-fake-app _Z4stepPf' %{check}=REFUSED
// REFUSED: error: cannot replay launch 1 of 'step': no room

// RUN: %{tune} indirect --run 'regopt-fake-app _Z8indirectPFvvE' %{check}=POINTER
// POINTER: error: cannot replay 'indirect': it calls through a function pointer

// RUN: %{tune} stpe --run true %{check}=TYPO
// TYPO: error: there is no kernel 'stpe'
// TYPO-NEXT: the input has step, indirect

// RUN: %if !gpu %{ %{tune} step --run true %{check}=NO-GPU %}
// NO-GPU: note: tune needs a GPU, and {{.*}}; 'regopt suggest' needs none

// RUN: { regopt tune %s --kernel step || echo $?; } | grep -x 2
// RUN: { regopt tune %s --run true --launch 2 || echo $?; } | grep -x 2
// RUN: { regopt tune %s --kernel step --run true --launch 0 || echo $?; } | grep -x 2
// RUN: { regopt suggest %s --kernel step --maxregs 8 || echo $?; } | grep -x 2
// RUN: { regopt suggest %s --kernel step --threads 2000 || echo $?; } | grep -x 2

__global__ void step(float *Data) { *Data += 1; }
__global__ void indirect(void (*Function)()) { Function(); }
