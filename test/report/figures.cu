// The figures are ptxas's, with a callee's spills added to its kernel's.
// RUN: nvcc -cubin -arch=sm_90 -Xptxas -v %s -o %t.cubin > %t.both 2>&1
// RUN: regopt report %s --format json -- -arch=sm_90 >> %t.both
// RUN: FileCheck %s --check-prefix=JSON < %t.both
#include "Inputs/heavy.cuh"

namespace {
template <class T> __global__ void tiled(T *p) {
  __shared__ T tile[100];
  tile[threadIdx.x] = *p;
  __syncthreads();
  *p = tile[blockIdx.x];
}
} // namespace
void launch(int n) { tiled<float><<<1, n>>>(nullptr); }

// JSON:      Function properties for _Z6callerPfi
// JSON-NEXT: [[#STACK:]] bytes stack frame, [[#OWN:]] bytes spill stores
// JSON-NEXT: Used [[#REGISTERS:]] registers
// JSON:      Function properties for _Z9heavyCall
// JSON-NEXT: stack frame, [[#CALLEE:]] bytes
// JSON-SAME: {{^}} spill stores, {{[1-9]}}
// JSON:      "version": 1,
// JSON:      "name": "caller",
// JSON:      "mangled": "_Z6callerPfi",
// JSON-NEXT: "file": "{{.*}}figures.cu",
// JSON-NEXT: "line": [[#@LINE+13]],
// JSON:      "arch": "sm_90",
// JSON-NEXT: "final": true,
// JSON:      "registers": [[#REGISTERS]],
// JSON-NEXT: "stack_bytes": [[#STACK]],
// JSON-NEXT: "spill_store_bytes": [[#OWN+CALLEE]],
// JSON-NEXT: "spill_load_bytes":
// JSON-NEXT: "shared_bytes": 0,
// JSON-NEXT: "threads": 512,
// JSON-NEXT: "blocks_per_sm": 3,
// JSON-NEXT: "occupancy": 0.75,
// JSON-NEXT: "limited_by": "registers",
// JSON-NEXT: "regions": []
__global__ void __launch_bounds__(512, 3) caller(float *p, int n) {
  *p = heavyCall<48>(p, n);
}

// A block size that nothing states is unknown.
// JSON:      "name": "(anonymous namespace)::tiled<float>",
// JSON:      "line": 8,
// JSON:      "shared_bytes": 400,
// JSON-NEXT: "threads": null,
// JSON-NEXT: "blocks_per_sm": null,
// JSON-NEXT: "occupancy": null,
// JSON-NEXT: "limited_by": null,
// JSON-NEXT: "assumed": {
// JSON-NEXT: "threads": 256,

// Under -rdc ptxas does not say who calls the function that spills. One target
// here is PTX alone.
// RUN: regopt report %s -- -rdc=true -maxrregcount=32 \
// RUN:   -gencode arch=compute_80,code=sm_86 -gencode arch=compute_90,code=compute_90 \
// RUN:   | FileCheck %s --check-prefix=RDC
// RDC:      kernel arch regs spills stack shared block occupancy limit
// RDC-DAG:  caller sm_86 {{[0-9]+}} {{[1-9][0-9]+/[0-9]+}}
// RDC-DAG:  caller sm_90 {{[0-9]+}}* {{[1-9][0-9]+/[0-9]+}}
// RDC-DAG:  tiled<float> sm_86 {{[0-9]+}} 0 0 400 ~256 ~100% warps
// RDC-DAG:  tiled<float> sm_90 {{[0-9]+}}* 0 0 400
// RDC:      2 kernels on 2 targets: 1 with spills, 1 with local memory.
// RDC:      * Not final: the build ships no machine code
