// On a GPU, lambdas with directives give plain nvcc's results, and their siblings
// still launch large blocks. The host, which sees no directive, lays out the captures.
// Without a GPU, it only has to build.
// RUN: regopt nvcc %if gpu %{ -arch=native %} %else %{ -arch=sm_90 %} --extended-lambda -isystem %S/../Inputs/portable %s -o %t
// RUN: %if gpu %{ nvcc -w -arch=native --extended-lambda -isystem %S/../Inputs/portable %s -o %t.plain && %t.plain > %t.expected %}
// RUN: %if gpu %{ FileCheck %s < %t.expected && %t | diff - %t.expected %}
// RUN: %if gpu %{ regopt nvcc -arch=native -rdc=true --extended-lambda -isystem %S/../Inputs/portable %s -o %t && %t | diff - %t.expected %}
// CHECK-COUNT-9: no error
#include <cstdio>
#include <launcher.h>

constexpr int Count = 2048;

void show(const long *values) {
  const cudaError_t launch = cudaGetLastError();
  static long host[Count];
  const cudaError_t copy = cudaMemcpy(host, values, sizeof host, cudaMemcpyDefault);
  unsigned long hash = 0;
  for (long each : host) hash = hash * 31 + each;
  std::printf("%s %lu\n", cudaGetErrorString(launch ? launch : copy), hash);
}

struct Bins {
  long *p;
  int steps;
  struct Clear {};
  __device__ void operator()(Clear, int i) const { p[i] = i * 7; }
#pragma regopt kernel threads(128) blocks(4)
  __device__ void operator()(int i) const {
#pragma regopt place(shared)
    int bins[16] = {};
    for (int t = 0; t < steps; ++t) {
#pragma regopt begin boundary(call)
      const long next = p[i] * steps + t * t;
#pragma regopt end
      bins[next & 15] += t;
    }
    p[i] = bins[i & 15];
  }
};

template <class T> void sweep(long *p, int block) {
  char ones = 1;
  double tens = 20;
  T hundreds = 300;
  short thousands = 4000;
  const short fixed = 7;
  portable::for_each(Count, block, [=] __device__(int i) {
#pragma regopt kernel threads(64) maxregs(40) when(sizeof(T) == 8)
    long sum = thousands + i;
#pragma regopt begin boundary(call) when(sizeof(T) == 8)
    sum += fixed + ones + hundreds;
#pragma regopt end
    p[i] += sum + tens;
  });
  show(p);
  portable::bounded_for_each(Count, [=] __host__ __device__(int i) {
#pragma regopt kernel blocks(6) when(sizeof(T) == 4)
    long idle = p[i] * tens;
#pragma regopt begin park(idle) when(sizeof(T) == 4)
    p[i] = hundreds + ones;
#pragma regopt end
    p[i] += idle + thousands;
  });
  show(p);
}

struct Owner {
  long *p;
  int by;
  void scale() {
    portable::for_each(Count, 256, [*this] __device__(int i) {
#pragma regopt kernel maxregs(32)
      p[i] *= by;
    });
    show(p);
  }
};

int main() {
  long *p;
  cudaMalloc(&p, Count * sizeof(long));
  portable::for_each<Bins::Clear>(Count, 1024, Bins{p, 0});
  show(p);
  portable::for_each(Count, 128, Bins{p, 50});
  show(p);
  sweep<long>(p, 64);
  sweep<int>(p, 1024);
  Owner{p, 3}.scale();
  portable::bounded_for_each<1024>(Count, [=] __device__(int i) { p[i] ^= i; });
  show(p);
  portable::for_each(Count, 1024, [=] __device__(int i) { p[i] += 1; });
  show(p);
}
