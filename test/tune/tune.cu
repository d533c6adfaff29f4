// The whole command, with a stand-in for the program and its GPU.
// REQUIRES: cupti
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s k.cu
// RUN: export REGOPT_CACHE_DIR=%t/cache
// RUN: nvcc -w -arch=sm_90 -cubin k.cu -o wrong.cubin
// RUN: for name in fault hang fine; do cp wrong.cubin $name.cubin; done

// A fast rival that is wrong, one that faults and one that hangs are dropped,
// and the program is started again for those after them.
// RUN: regopt tune k.cu --kernel count --launch 2 \
// RUN:   --run 'echo >> starts; regopt-fake-app other _Z5countIfEvPT_ _Z5countIfEvPT_' \
// RUN:   --rival-cubin planted=wrong.cubin --rival-cubin fault.cubin \
// RUN:   --rival-cubin hang.cubin --rival-cubin fine.cubin \
// RUN:   -- -arch=sm_90 > patch 2> table
// RUN: FileCheck %s --check-prefix=TABLE < table
// RUN: FileCheck %s --check-prefix=PATCH < patch
// RUN: test $(wc -l < starts) = 3
// RUN: diff %s k.cu
// TABLE: count<float> on Fake GPU, sm_90, blocks of 1024 threads:
// TABLE: original 2.0000 0.0% 1.00x {{[0-9]+}} 0 32 0 100% as written
// TABLE: rival - {{.*}} planted (differs: 12 bytes differ)
// TABLE: rival - {{.*}} fault.cubin (faulted: an illegal memory access
// TABLE: rival - {{.*}} hang.cubin (hung: it did not end within
// TABLE: rival 2.0000 {{.*}} fine.cubin
// TABLE: winner 1.0000 0.0% 2.00x {{[0-9]+}} 0 0 32768 100% Bins in shared
// PATCH: +++ b/k.cu
// PATCH: {{^}}+#pragma regopt place(shared) arch(sm_90){{$}}
// PATCH-NEXT: Real Bins[8]
// PATCH-NOT: {{^}}+

// The second run compiles nothing new. Its patch builds.
// RUN: find cache -size +2 | sort > before
// RUN: regopt tune k.cu --kernel 'count<float>' --with-suggest -i --format json \
// RUN:   --run 'regopt-fake-app _Z5countIfEvPT_' -- -arch=sm_90 \
// RUN:   | FileCheck %s --check-prefix=JSON
// RUN: find cache -size +2 | sort | diff before -
// RUN: regopt nvcc -arch=sm_90 -cubin -Xptxas -v k.cu 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BUILT
// JSON: "gpu": "Fake GPU",
// JSON: "improved": true,
// JSON: "suggested": {
// JSON: "winner": {
// JSON: "description": "Bins in shared",
// JSON: "matches": true,
// JSON: "ms": 1,
// BUILT: 0 bytes stack frame
// BUILT: 32768 bytes smem

// What is written stays, and now nothing is left to gain.
// RUN: regopt tune k.cu --kernel count --run 'regopt-fake-app _Z5countIfEvPT_' \
// RUN:   -- -arch=sm_90 2>&1 | FileCheck %s --check-prefix=SAME
// SAME: Nothing beats the original beyond the noise
// SAME-NOT: pragma

#pragma regopt kernel threads(1024) blocks(2) spill(local)
template <typename Real> __global__ void count(Real *Data) {
  Real Bins[8] = {};
  Bins[int(Data[0]) % 8] += 1;
  Data[threadIdx.x] = Bins[threadIdx.x % 8];
}

template __global__ void count(float *);
