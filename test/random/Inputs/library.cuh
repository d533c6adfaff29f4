// Templates as a library has them: in a system header, and with no directives.
#pragma once
#pragma GCC system_header

namespace library {
template <class T> __host__ __device__ T identity(T value) { return value; }
#pragma nv_exec_check_disable
template <class F, class... Arguments> __host__ __device__ auto call(F f, Arguments... each) {
  return f(each...);
}
} // namespace library
