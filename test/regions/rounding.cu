// With -fmad=false a directive changes no bit, also where the compiler rounds
// differently once it sees more.
// RUN: rm -rf %t && split-file --leading-lines %s %t && cd %t
// RUN: nvcc -w --use_fast_math -fmad=false -ptx fast.cu -o - | grep -v '^//' > plain
// RUN: regopt nvcc --use_fast_math -fmad=false -ptx fast.cu -o - 2> log | grep -v '^//' | diff plain -
// RUN: FileCheck fast.cu < log
// RUN: regopt nvcc --use_fast_math -ptx fast.cu -o - | grep -q pmevent
// RUN: regopt nvcc -fmad=false -ptx fast.cu -o - | grep -q pmevent
// RUN: regopt nvcc -fmad=false -ptx folded.cu 2>&1 | FileCheck folded.cu
// RUN: not grep ex2.approx folded.ptx

//--- fast.cu
__global__ void k(float *out) {
  float root = sqrtf(threadIdx.x + 2.f + out[4]);
// CHECK: [[@LINE+1]]:1: warning: no boundary can stand here: with fast math it could change the last bits
#pragma regopt cut
  out[0] = 1.f / root;
}

//--- folded.cu
__global__ void k(float *out) {
  float before = 1.3f;
#pragma regopt begin boundary(call)
  out[0] *= 3;
// CHECK: [[@LINE+1]]:3: note: this stays outside the call: nvcc works out a function of 'before' at compile time
  out[1] = expf(before);
// CHECK: [[@LINE+1]]:3: note: this stays outside the call: 'after' cannot come out of a call
  float after = 1.7f;
#pragma regopt end
  out[2] = expf(after);
}
