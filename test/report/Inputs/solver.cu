#include <launcher.h>
struct Solver {
  void advance(float *p, int n) {
    portable::for_each(n, 128, [=] __device__(int i) { p[i] = 0; });
    portable::for_each(n, 128, [=] __device__(int i) {
      p[i] *= 2;
    });
  }
};
struct Heavy {
  float *p;
  __device__ void operator()(int i) const { p[i] = 1; }
};
void run(float *p) {
  Solver().advance(p, 64);
  portable::for_each(64, 64, Heavy{p});
}
__global__ void plain(float *p) {
  *p = 1;
}
