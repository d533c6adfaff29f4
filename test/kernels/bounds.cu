// RUN: regopt rewrite %s -o %t.cu -- -arch=sm_90
// RUN: grep -v '^ *//' %t.cu | FileCheck %s --check-prefix=TEXT
// RUN: nvcc -arch=sm_90 -Werror all-warnings -ptx %t.cu -o - | FileCheck %s --check-prefixes=CHECK,SM90
// The same text has the bounds of other targets.
// RUN: nvcc -arch=sm_120 -ptx %t.cu -o - | FileCheck %s --check-prefixes=CHECK,SM120
constexpr int kBlock = 256;
#define BOUNDED __global__ void __launch_bounds__(128)

// TEXT: /* regopt kernel threads(kBlock) blocks(2 * 2) */
// TEXT-NEXT: __global__ void __launch_bounds__(kBlock, 4) blocks()
// CHECK-LABEL: .entry _Z6blocksv
// CHECK-NEXT: .maxntid 256
// CHECK-NEXT: .minnctapersm 4
#pragma regopt kernel threads(kBlock) blocks(2 * 2)
__global__ void blocks() {}

// CHECK-LABEL: .entry _Z9occupancyv
// CHECK-NEXT: .maxntid 256
// SM90-NEXT: .minnctapersm 4
// SM120-NEXT: .minnctapersm 3
#pragma regopt kernel threads(256) occupancy(50)
__global__ void occupancy() {}

// Three blocks would allow 80 registers.
// CHECK-LABEL: .entry _Z9registersv
// CHECK-NEXT: .maxntid 256
// CHECK-NEXT: .minnctapersm 4
#pragma regopt kernel threads(256) maxregs(72)
__global__ void registers() {}

// CHECK-LABEL: .entry _Z7noBlockv
// CHECK-NEXT: .maxnreg 72
#pragma regopt kernel maxregs(72)
__global__ void noBlock() {}

// sm_120 cannot hold the seven blocks that would express this.
// CHECK-LABEL: .entry _Z5tightv
// CHECK-NEXT: .maxntid 256
// SM90-NEXT: .minnctapersm 7
// SM120-NEXT: .local_maxnreg 32
#pragma regopt kernel threads(256) maxregs(32)
__global__ void tight() {}

// CHECK-LABEL: .entry _Z7clusterv
// CHECK-NEXT: .maxntid 128
// CHECK-NEXT: .minnctapersm 8
// CHECK-NEXT: .maxclusterrank 4
#pragma regopt kernel maxregs(64)
__global__ void __launch_bounds__(128, 2, 4) cluster() {}

// CHECK-LABEL: .entry _Z12throughMacrov
// CHECK-NEXT: .maxntid 128
// CHECK-NEXT: .minnctapersm 5
#pragma regopt kernel blocks(5)
BOUNDED throughMacro() {}

// CHECK-LABEL: .entry _Z15declaredEarlierv
// CHECK-NEXT: .maxntid 512
// CHECK-NEXT: .minnctapersm 2
__global__ void __maxnreg__(64) declaredEarlier();
#pragma regopt kernel threads(512)
__global__ void declaredEarlier() {}

// CHECK-LABEL: .entry _Z9perTargetv
// SM90-NEXT: .maxnreg 40
// SM120-NEXT: .maxnreg 48
#pragma regopt kernel maxregs(40) arch(sm_90)
#pragma regopt kernel maxregs(48) arch(sm_120)
__global__ void perTarget() {}

// ptxas would reserve too little for the last warp's spills.
// CHECK-LABEL: .entry _Z10partOfWarpv
// CHECK-NEXT: .maxntid 128
#pragma regopt kernel spill(shared)
__global__ void __launch_bounds__(100) partOfWarp() {}

__device__ void helper(float *p) {
#pragma regopt begin maxregs(56)
  p[0] += 1;
#pragma regopt end
}
// CHECK-LABEL: .entry _Z7reachesPf
// CHECK: .maxnreg 56
__global__ void reaches(float *p) {
#pragma regopt begin maxregs(40)
  helper(p);
#pragma regopt end
}

// CHECK-LABEL: .entry _Z9templatedILi64EEvv
// CHECK-NEXT: .maxntid 64
// SM90-NEXT: .minnctapersm 16
// SM120-NEXT: .minnctapersm 12
// CHECK-LABEL: .entry _Z9templatedILi512EEvv
// CHECK-NEXT: .maxntid 512
// CHECK-NEXT: .minnctapersm 2
#pragma regopt kernel threads(Threads) occupancy(50)
template <int Threads> __global__ void templated() {}
template __global__ void templated<64>();
template __global__ void templated<512>();

// CHECK-LABEL: .entry _Z6byTypeIfEvPT_
// CHECK: .maxnreg 32
// CHECK-LABEL: .entry _Z6byTypeIdEvPT_
// CHECK: .maxnreg 64
template <class T> __global__ void byType(T *p) {
#pragma regopt begin maxregs(sizeof(T) * 8)
  p[0] += 1;
#pragma regopt end
}
template __global__ void byType(float *);
template __global__ void byType(double *);

// A declaration and its definition may name the parameters differently, and the
// body may hide a name that the block size uses.
// CHECK-LABEL: .entry _Z7renamedILi2ELi64EEvPf
// CHECK: .maxntid 128
// CHECK: .shared {{.*}}regopt_copies_own{{.*}}[1024]
constexpr int Rows = 2;
#pragma regopt kernel threads(Rows * B)
template <int A, int B> __global__ void renamed(float *p);
template <int B, int A> __global__ void renamed(float *p) {
  const int Rows = 1;
#pragma regopt place(shared)
  float own[2] = {Rows};
  *p = own[int(*p)];
}
template __global__ void renamed<2, 64>(float *);

// REQUIRES: cuda-13.0
