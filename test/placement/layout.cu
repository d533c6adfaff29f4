// The planner and the prelude each work out the padding of shared cells. The
// warning takes the planner's count from ptxas's total, which must leave exactly the
// kernel's own 16384 bytes.
// RUN: regopt report %s -- -arch=sm_90 2>&1 | FileCheck %s
// CHECK-COUNT-7: a block takes 16384 bytes of its own +
template <int Bytes, int Alignment> struct alignas(Alignment) Cell { char bytes[Bytes]; };
#define SHAPE(name, Type, Length, use)                                         \
  __global__ void __launch_bounds__(128) name(Type *p, int i, int j) {         \
    __shared__ int own[4096];                                                  \
    _Pragma("regopt place(shared)") Type copies[Length];                       \
    own[i] = j;                                                                \
    copies[i] = *p;                                                            \
    __syncthreads();                                                           \
    p[own[j]] = use;                                                           \
  }
using Three = Cell<3, 1>;
using Twelve = Cell<12, 4>;
using Eight = Cell<8, 4>;
using Wide = Cell<32, 16>;
SHAPE(bytes, char, 5, copies[j])
SHAPE(shorts, short, 5, copies[j])
SHAPE(narrow, Three, 2, copies[j])
SHAPE(odd, Twelve, 2, copies[j])
SHAPE(even, Eight, 2, copies[j])
SHAPE(aligned, Wide, 2, copies[j])
SHAPE(onePiece, float, 8, ((float4 *)copies)[j].x)
