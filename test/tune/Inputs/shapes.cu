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

__global__ void counted(const float *In, double *Out) {
  float Sum = 0;
#pragma unroll 1
  for (int Step = 3; Step < 103; ++Step)
    Sum = Sum * Sum + In[Step * Step];
  Out[threadIdx.x] = Sum;
}

// A barrier, as the prelude has it.
__global__ void barrier(float *Data, int Never) {
  float Held = Data[threadIdx.x];
  if (__builtin_expect(Never < 0, 0)) {
#pragma unroll 1
    do
      asm volatile("pmevent 0; add.s32 %0, %0, %0;" : "+r"(Never));
    while (Never < 0);
    asm("add.f32 %0, %0, %0;" : "+f"(Held));
  }
  Data[0] = Held;
}

// An event of the program's own is no barrier.
__global__ void profiled(float *Data, int Count) {
  if (Count > 0) {
    __prof_trigger(0);
#pragma unroll 1
    for (int Step = 0; Step < 100; ++Step)
      Data[Step] = Count;
  }
  Data[threadIdx.x] += 1;
}

// ptxas puts a path for diverged warps after the exit, and jumps back from it.
__global__ void shuffles(int *Data) {
  int Value = Data[threadIdx.x];
#pragma unroll 1
  for (int Step = 0; Step < Value; ++Step)
    Value += __shfl_xor_sync(~0U, Value, Step);
  Data[threadIdx.x] = __shfl_down_sync(~0U, Value, 1);
}

#define POWERS(Name, Unrolling)                                                \
  __global__ void Name(float *Data, int Count) {                               \
    float Value = Data[threadIdx.x];                                           \
    _Pragma(Unrolling) for (int Step = 0; Step < Count * 4; ++Step) Value *=   \
        Value;                                                                 \
    Data[threadIdx.x] = Value;                                                 \
  }
POWERS(rolled, "unroll 1")
POWERS(unrolled, "unroll 4")

extern __shared__ int Dynamic[];
__device__ __noinline__ int neighbour() { return Dynamic[threadIdx.x + 1]; }
__global__ void staged(int *Out) { *Out = neighbour(); }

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
