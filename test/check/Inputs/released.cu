template <int N> __global__ void step(float *p) { p[threadIdx.x] = N; }
__global__ void __launch_bounds__(64) bounded(float *p) { *p = 1; }
namespace {
__global__ void indexed(float *p, int n) {
  float own[32] = {};
  own[n] = *p;
  *p = own[threadIdx.x];
}
} // namespace

void launch(float *p) {
  step<1><<<1, 32>>>(p);
  step<2><<<1, 128, 40000>>>(p);
  indexed<<<1, 512>>>(p, 0);
}
