// Kernels whose machine code has a known shape.
extern "C" {

__global__ void nested(const double *In, float4 *Out, int Count) {
  float Table[64];
#pragma unroll 1
  for (int Row = 0; Row < Count; ++Row) {
    double Sum = 0;
#pragma unroll 1
    for (int Column = 0; Column < Count; ++Column) {
      Sum += In[Row * Count + Column + threadIdx.x];
      Table[Column % 64] = Sum;
    }
    const float Value = Table[Row % 64];
    Out[Row] = make_float4(Value, Value, 1, 2);
  }
}

__global__ void chained(const int *In, int *Out) {
  int At = threadIdx.x;
#pragma unroll
  for (int Step = 0; Step < 8; ++Step)
    At = In[At];
  Out[threadIdx.x] = At;
}

__global__ void abreast(const int *In, int *Out) {
  int Sum = 0;
#pragma unroll
  for (int Step = 0; Step < 8; ++Step)
    Sum += In[Step * 32 + threadIdx.x];
  Out[threadIdx.x] = Sum;
}

__device__ __noinline__ int apply(int (*Function)(int), int Value) {
  return Function(Value) + 1;
}

__global__ void indirect(int (*Function)(int), int *Out) {
  *Out = apply(Function, *Out);
}

__global__ void allocates(void **Out) { *Out = malloc(4); }

__global__ void paints(cudaSurfaceObject_t Surface) {
  surf1Dwrite(1, Surface, 0);
}
}
