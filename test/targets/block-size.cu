// `__block_size__` gives the size of a block, and takes no largest block beside it.
// REQUIRES: cuda-12.9
// RUN: regopt nvcc -arch=sm_90 -cubin %s -o %t.cubin
// RUN: regopt nvcc -arch=sm_90 -ptx %s -o - | FileCheck %s --implicit-check-not=maxntid
// RUN: not regopt nvcc -arch=sm_90 -ptx -DWRONG %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=WRONG

// CHECK-LABEL: .entry _Z6statedPf
// CHECK: .reqntid 256, 1, 1
// CHECK-NEXT: .minnctapersm 4
#pragma regopt kernel threads(256) blocks(4)
__global__ void __block_size__((256, 1, 1)) stated(float *p) { *p = 1; }

// CHECK-LABEL: .entry _Z7impliedPf
// CHECK: .minnctapersm 8
// CHECK: .shared {{.*}}[1024]
#pragma regopt kernel occupancy(50)
__global__ void __block_size__((16, 4, 2), (2, 1, 1)) implied(float *p) {
#pragma regopt place(shared)
  float own[2] = {1};
  *p = own[int(*p)];
}

// CHECK-LABEL: .entry _Z9templatedILi8EEvPf
// CHECK: .minnctapersm 4
// CHECK: .shared {{.*}}[2048]
#pragma regopt kernel occupancy(50)
template <int N> __global__ void __block_size__((32, N, 1)) templated(float *p) {
#pragma regopt place(shared)
  float own[2] = {1};
  *p = own[int(*p)];
}
template __global__ void templated<8>(float *);

#ifdef WRONG
// WRONG: error: threads(128) contradicts a __block_size__ of 256 threads
#pragma regopt kernel threads(128)
__global__ void __block_size__((256, 1, 1)) wrong() {}
#endif
