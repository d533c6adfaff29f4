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

} // namespace portable
