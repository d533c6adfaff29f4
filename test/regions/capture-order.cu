// The host and the device agree on the layout of an extended lambda. nvcc writes
// the host's into the .cudafe1.cpp, and the device's into the stub.
// RUN: rm -rf %t && mkdir -p %t/plain && cd %t
// RUN: nvcc -arch=sm_90 --extended-lambda -w --keep --keep-dir plain -c %s
// RUN: regopt nvcc -arch=sm_90 --extended-lambda --keep -c %s
// RUN: grep -o '1> ,[^>]*>' capture-order.cudafe1.stub.c | sort -u > device
// RUN: grep -o '1> ,[^>]*>' plain/capture-order.cudafe1.stub.c | sort -u | diff - device
// RUN: FileCheck %s --check-prefix=DEVICE < device
// RUN: FileCheck %s --check-prefix=HOST < capture-order.cudafe1.cpp
// DEVICE: ,const short,char,const long,float *,double>
// HOST: __nv_dl_wrapper_t<{{.*}}decltype(first){{.*}}decltype(second){{.*}}decltype(third){{.*}}decltype(p){{.*}}decltype(last)
template <class F> __global__ void run(F f) { f(); }

void launch(float *p, char second, double last) {
  const short first = 1;
  constexpr long third = 2;
  constexpr int width = 4;
  run<<<1, 1>>>([=] __device__() {
    float own[width] = {};
    auto inner = [&] {
#pragma regopt begin boundary(call) maxregs(width * 16)
      own[0] = first + second;
      own[1] = third + *p;
#pragma regopt end
    };
    inner();
    *p = own[0] + own[1] + last;
  });
}
