// Templates as a library has them: in a system header, and with no directives.
#pragma once
#pragma GCC system_header

namespace library {
template <class T> __host__ __device__ T identity(T value) { return value; }
#pragma nv_exec_check_disable
template <class F, class... Arguments> __host__ __device__ auto call(F f, Arguments... each) {
  return f(each...);
}

class View {
  unsigned *data;

public:
  __host__ __device__ View(const View &other) : data(other.data) {}
  __device__ unsigned &operator()(unsigned at) const { return data[at]; }
};

__device__ inline unsigned thread() { return threadIdx.x + 5 * (threadIdx.y + 4 * threadIdx.z); }
template <class Functor, class... Tag> struct Driver {
  Functor functor;
  __device__ void operator()() { functor(Tag()..., thread()); }
  __device__ void operator()() const { functor(Tag()..., thread()); }
};
template <class Any> __global__ void launch(Any driver) { driver(); }
template <class Any> __global__ void launchConst(const Any driver) { driver(); }
template <class Any> __global__ void __launch_bounds__(64) launchBounded(Any lambda) { lambda(); }

template <class... Tag, class Functor> void forEach(Functor functor) {
  launch<<<1, dim3(5, 4, 2)>>>(Driver<Functor, Tag...>{functor});
}
template <class... Tag, class Functor> void forEachConst(Functor functor) {
  launchConst<<<1, dim3(5, 4, 2)>>>(Driver<Functor, Tag...>{functor});
}
template <class Functor> void bounded(Functor functor) {
  launchBounded<<<1, dim3(5, 4, 2)>>>([=] __device__() { functor(thread()); });
}
} // namespace library
