// Linked with a build of itself under -DOTHER, whose kernels have the same
// names, run first, and have blocks of 32 threads where this one's have 256.
#ifdef OTHER
#define WORK(Value) (Value + 1)
#define JOB OtherJob
constexpr int Threads = 32;
#else
#define WORK(Value) (Value / (Scale + threadIdx.x))
#define JOB OwnJob
constexpr int Threads = 256;
#endif

static __constant__ float Scale;
static __constant__ unsigned long Staged[8];

struct JOB {
  float *Data;
  __device__ void operator()() const {
    Data[threadIdx.x] = WORK(Data[threadIdx.x]);
  }
};

template <typename Job> static __global__ void fromConstant() {
  (*reinterpret_cast<const Job *>(Staged))();
}

static __global__ void local(float *Data) {
  Data[threadIdx.x] = WORK(Data[threadIdx.x]);
#ifdef DIRECTIVE
  float Bins[8] = {};
#pragma regopt cut
  Bins[int(Data[threadIdx.x]) & 7] = 1;
  Data[256 + threadIdx.x] = Bins[threadIdx.x % 8];
#endif
}

namespace {
__global__ void unnamed(float *Data) {
  Data[threadIdx.x] = WORK(Data[threadIdx.x]);
}
} // namespace

static void launchAll(float *Data) {
  const JOB Job = {Data};
  const float Three = 3;
  cudaMemcpyToSymbol(Staged, &Job, sizeof(Job));
  cudaMemcpyToSymbol(Scale, &Three, sizeof(Three));
  fromConstant<JOB><<<1, Threads>>>();
  local<<<1, Threads>>>(Data);
  unnamed<<<1, Threads>>>(Data);
}

#ifdef OTHER
void other(float *Data) { launchAll(Data); }
#else
void other(float *Data);
int main() {
  float *Data;
  cudaMalloc(&Data, 2048), cudaMemset(Data, 0x47, 2048);
  other(Data);
  launchAll(Data);
  return cudaDeviceSynchronize();
}
#endif
