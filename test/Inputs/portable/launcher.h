// Stands for an installed library, with the ways in which such libraries launch
// a lambda or a functor. Compile with --extended-lambda and -isystem.
#pragma once

namespace portable {

template <class... Traits> struct Range {};

template <class Functor, class Policy> struct Driver;

template <class Functor> struct Driver<Functor, Range<>> {
  Functor functor;
  int count;
  __device__ void operator()() const {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
      functor(i);
  }
};

template <class Functor, class Tag> struct Driver<Functor, Range<Tag>> {
  Functor functor;
  int count;
  __device__ void operator()() const {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
      functor(Tag(), i);
  }
};

template <class AnyDriver>
__global__ static void
launch_any_driver_from_local_memory(const AnyDriver driver) {
  driver();
}

/// The functor is deep in the kernel's type, and a tag picks its operator.
template <class... Tag, class Functor>
void for_each(int count, int block, Functor functor) {
  launch_any_driver_from_local_memory<<<(count + block - 1) / block, block>>>(
      Driver<Functor, Range<Tag...>>{functor, count});
}

template <class Functor, class... Arguments>
__global__ void launch_with(Functor functor, Arguments... arguments) {
  functor(arguments...);
}

template <class Functor>
__global__ auto launch_returning(Functor functor) -> decltype(void(functor)) {
  functor(0);
}

template <int Threads, class Lambda>
__global__ void __launch_bounds__(Threads) launch_bounded(Lambda lambda) {
  lambda();
}

/// The kernel has bounds, and runs a lambda of the library's own.
template <int Threads = 256, class Functor>
void bounded_for_each(int count, Functor functor) {
  launch_bounded<Threads>
      <<<(count + Threads - 1) / Threads, Threads>>>([=] __device__() {
        const int i = blockIdx.x * Threads + threadIdx.x;
        if (i < count)
          functor(i);
      });
}

static __constant__ unsigned long driver_buffer[512];

template <class AnyDriver>
__global__ static void launch_any_driver_from_constant_memory() {
  (*reinterpret_cast<const AnyDriver *>(driver_buffer))();
}

/// The kernel has no parameter, and the functor is copied before the launch.
template <class Functor>
void constant_for_each(int count, int block, Functor functor) {
  using AnyDriver = Driver<Functor, Range<>>;
  const AnyDriver driver{functor, count};
  cudaMemcpyToSymbolAsync(driver_buffer, &driver, sizeof(driver));
  launch_any_driver_from_constant_memory<AnyDriver>
      <<<(count + block - 1) / block, block>>>();
}

template <class AnyDriver>
__global__ static void
launch_any_driver_from_global_memory(const AnyDriver *driver) {
  (*driver)();
}

template <class Functor>
void global_for_each(int count, int block, Functor functor) {
  using AnyDriver = Driver<Functor, Range<>>;
  const AnyDriver driver{functor, count};
  AnyDriver *copy;
  cudaMallocAsync(&copy, sizeof(driver), 0);
  cudaMemcpyAsync(copy, &driver, sizeof(driver), cudaMemcpyDefault);
  launch_any_driver_from_global_memory<<<(count + block - 1) / block, block>>>(
      copy);
  cudaFreeAsync(copy, 0);
}

/// The block is the largest that the kernel's attributes allow.
template <class Functor> void fitted_for_each(int count, Functor functor) {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(
      &attributes,
      launch_any_driver_from_local_memory<Driver<Functor, Range<>>>);
  for_each(count, attributes.maxThreadsPerBlock, functor);
}

template <class Functor>
__global__ void launch_strided(Functor functor, int count, int stride) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += stride ? stride : gridDim.x * blockDim.x)
    functor(i);
}

/// The grid is what the GPU holds at once, and may show in an argument too.
template <class Functor>
void resident_for_each(int count, Functor functor, bool pass_stride = false) {
  int blocks, processors;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks, launch_strided<Functor>, 128, 0);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  blocks *= processors;
  launch_strided<<<blocks, 128>>>(functor, count, pass_stride * blocks * 128);
}

} // namespace portable
