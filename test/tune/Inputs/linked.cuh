// What the files of the -rdc program share.
extern __constant__ float Weights[4];
extern __device__ unsigned Calls;

// Each file has its own.
static __device__ float Offset;
namespace {
__constant__ float Scale;
}

inline __device__ __noinline__ float twice(float Value) { return 2 * Value; }

__device__ float weigh(float Value, unsigned Index);
__device__ void addUp(float *Sum, float Value);
void setUpLibrary();
