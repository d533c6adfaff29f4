// Which launch tune stops at, with a stand-in for the program that shows the
// machine code of real builds.
// REQUIRES: cupti
// RUN: rm -rf %t && mkdir %t && cd %t && export REGOPT_CACHE_DIR=%t/cache
// RUN: nvcc -w -arch=sm_90 -cubin %s -o plain.cubin
// RUN: nvcc -w -arch=sm_90 -cubin %s -o fast.cubin --use_fast_math
// RUN: regopt nvcc -arch=sm_90 -cubin %s -o own.cubin
// DEFINE: %{tune} = regopt tune %s --kernel scale --time-limit 0.01 --tolerance 1e-3
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=warning: --check-prefix

// Another instantiation and a namesake with other code are not counted.
// RUN: %{tune} --run 'THREADS=32 regopt-fake-app _Z5scaleIdEvPT_ _Z5scaleIfEvPT_=fast.cubin; \
// RUN:   THREADS=64 regopt-fake-app _Z5scaleIfEvPT_=own.cubin' -- -arch=sm_90 %{check}=OWN
// OWN: Passing over a 'scale<float>' with other machine code
// OWN: scale<float> on Fake GPU, sm_90, blocks of 64 threads

// RUN: not %{tune} --run 'regopt-fake-app _Z5scaleIfEvPT_=fast.cubin' \
// RUN:   -- -arch=sm_90 %{check}=FLAGS
// FLAGS: error: this source and these flags do not give the machine code of the program's 'scale<float>'

// RUN: %{tune} --run 'regopt-fake-app _Z5scaleIfEvPT_=plain.cubin' \
// RUN:   -- -arch=sm_90 %{check}=PLAIN
// PLAIN: warning: the program was built without this source's directives
// PLAIN: scale<float> on Fake GPU

// The driver's compiler may make other code of the same PTX.
// RUN: %{tune} --run 'regopt-fake-app _Z5scaleIfEvPT_=fast.cubin' \
// RUN:   -- -arch=compute_90 -code=compute_90 %{check}=JIT
// JIT: warning: the program's machine code cannot be compared with this source's
// JIT: scale<float> on Fake GPU

template <typename Real> static __global__ void scale(Real *Data) {
  const Real First = Data[0] / Data[1];
#pragma regopt cut
  Data[threadIdx.x] = First * Data[2];
}

void launch(float *Data) { scale<<<1, 64>>>(Data); }
