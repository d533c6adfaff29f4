// Prints the driver's blocks per SM over registers, block sizes and shared
// memory, as CSV. A row holds one kernel and one amount of dynamic shared
// memory; the columns after those are block sizes.
#include <cstdio>
#include <cstdlib>

static void check(cudaError_t error) {
  if (error != cudaSuccess) {
    std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
    std::exit(1);
  }
}

// Wants more registers than any cap gives, so it takes exactly Registers.
template <int Registers, int SharedWords>
__global__ void __maxnreg__(Registers) hungry(volatile float *data) {
  float values[Registers];
#pragma unroll
  for (int i = 0; i < Registers; ++i)
    values[i] = data[i + threadIdx.x];
  if constexpr (SharedWords > 0) {
    __shared__ float tile[SharedWords];
    tile[threadIdx.x] = values[0];
    __syncthreads();
    values[0] = tile[blockIdx.x];
  }
#pragma unroll
  for (int i = 0; i < Registers; ++i)
    data[i + threadIdx.x] = values[i];
}

constexpr int blockSizes[] = {1,   32,  33,  64,  96,  100, 128, 160, 192, 224,
                              256, 320, 384, 512, 640, 672, 768, 896, 1024};

template <int Registers, int SharedWords = 0>
static void sweep(const cudaDeviceProp &device) {
  auto *kernel = hungry<Registers, SharedWords>;
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, kernel));
  const int room = device.sharedMemPerBlockOptin - attributes.sharedSizeBytes;
  check(cudaFuncSetAttribute(
      kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, room));
  for (int dynamic : {0, 6272, 6273, 28160, 28161, 49152, 76800, room}) {
    if (dynamic > room)
      continue;
    std::printf("%d,%zu,%d", attributes.numRegs, attributes.sharedSizeBytes,
                dynamic);
    for (int threads : blockSizes) {
      int blocks = 0;
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel,
                                                          threads, dynamic));
      std::printf(",%d", blocks);
    }
    std::printf("\n");
  }
}

template <int... Registers> static void sweepEach(const cudaDeviceProp &device) {
  (sweep<Registers>(device), ...);
}

int main() {
  cudaDeviceProp device;
  int driver = 0;
  check(cudaGetDeviceProperties(&device, 0));
  check(cudaDriverGetVersion(&driver));
  std::printf("# sm_%d%d %s, driver for CUDA %d.%d\n", device.major,
              device.minor, device.name, driver / 1000, driver % 1000 / 10);
  std::printf("registers,static_shared,dynamic_shared");
  for (int threads : blockSizes)
    std::printf(",%d", threads);
  std::printf("\n");
  sweepEach<24, 32, 33, 40, 41, 48, 56, 64, 65, 72, 80, 81, 96, 104, 128, 129,
            168, 169, 255>(device);
  sweep<32, 1025>(device);
  sweep<40, 7040>(device);
  sweep<64, 12288>(device);
}
