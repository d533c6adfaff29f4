// A library may choose its launch by nvcc's traits of lambdas. regopt must see the
// same answers as nvcc, or it would miss kernels or bound ones that do not exist.
// RUN: regopt nvcc -arch=sm_90 --extended-lambda -w -ptx %s -o - | FileCheck %s
// CHECK-DAG: .maxnreg 41
// CHECK-DAG: .maxnreg 42
// CHECK-DAG: .maxnreg 45
// RUN: regopt report %s --format json -- -arch=sm_90 --extended-lambda -w \
// RUN:   | grep -c '"threads": 64' | grep -x 8
#include <type_traits>

template <class T>
constexpr int Kind = __nv_is_extended_device_lambda_closure_type(T) +
                     2 * __nv_is_extended_host_device_lambda_closure_type(T) +
                     4 * __nv_is_extended_device_lambda_with_preserved_return_type(T);

// As in AMReX, where the trait alone makes the argument depend on T.
template <class T, class = void> struct DeviceOnly : std::false_type {};
template <class T>
struct DeviceOnly<T, std::enable_if_t<__nv_is_extended_device_lambda_closure_type(T)>>
    : std::true_type {};

#pragma regopt kernel maxregs(40 + K)
template <int Case, int K> __global__ void k() {}

__global__ void onDevice() {
  auto inner = [] __device__() {};
  // Only regopt reads this number, and refuses the second.
#pragma regopt begin maxregs(Kind<decltype(inner)> == 0 ? 255 : 1000)
#pragma regopt end
}

template <int Case, int Expected, class T> void expect() {
  if constexpr (Kind<T> == Expected && DeviceOnly<T>::value == Expected % 2)
    k<Case, Expected><<<1, 64>>>();
}

void onHost() {
  auto device = [] __device__(int) { return 1; };
  auto both = [] __host__ __device__(int) -> int { return 1; };
  auto preserved = [] __device__(int) -> int { return 1; };
  auto byParameter = [] __device__(int x) -> decltype(x) { return 1; };
  auto plain = [](int) { return 1; };
  expect<0, 1, decltype(device)>();
  expect<1, 2, decltype(both)>();
  expect<2, 5, decltype(preserved)>();
  expect<3, 1, decltype(byParameter)>();
  expect<4, 0, decltype(plain)>();
  expect<5, 1, const decltype(device)>();
  expect<6, 0, decltype(device) &>();
  expect<7, 0, int>();
}
