// Eight phases that read the same addresses: ptxas keeps the loads alive unless a
// boundary stops it. These also pin what the boundaries rely on in the toolkit.
// DEFINE: %{ptxas} = -O3 -arch=sm_90 -cubin -Xptxas -v %examples/explosion.cu -o %t.cubin 2>&1
// RUN: nvcc -w %{ptxas} | FileCheck %s --check-prefix=PLAIN
// RUN: regopt nvcc %{ptxas} | FileCheck %s
// RUN: sed 's/regopt begin/& boundary(call)/' %examples/explosion.cu > %t.cu
// RUN: regopt nvcc -O3 -arch=sm_90 -cubin -Xptxas -v -I %examples %t.cu -o %t.cubin 2>&1 | FileCheck %s
// PLAIN:      Function properties for _Z9explosion
// PLAIN-NEXT: 0 bytes stack frame
// PLAIN-NEXT: Used 1{{[0-9][0-9]}} registers
// CHECK:      Function properties for _Z9explosion
// CHECK-NEXT: {{^ *}}0 bytes stack frame, 0 bytes spill stores
// CHECK-NEXT: Used {{[2-4][0-9]|5[0-6]}} registers
