// Code that nvcc accepts and Clang's CUDA mode rejects or misreads, with a region
// that depends on each piece.
// RUN: regopt nvcc -arch=sm_90 -rdc=true --extended-lambda -Xcompiler -fopenmp -w \
// RUN:   -DEDGE=call -ptx %s -o - | FileCheck %s --check-prefix=CALL
// RUN: regopt nvcc -arch=sm_90 -rdc=true --extended-lambda -Xcompiler -fopenmp -w \
// RUN:   -DEDGE=barrier -ptx %s -o - | FileCheck %s --check-prefix=BARRIER
// CALL-COUNT-20: call.uni{{.*}}
// BARRIER-COUNT-20: %dynamic_smem_size
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <limits.h>
#include <omp.h>
#include <stdlib.h>
#pragma nv_diag_suppress static_var_with_dynamic_init

__global__ void percentInAsm(unsigned *p) {
  unsigned r;
#pragma regopt begin boundary(EDGE)
  asm("mov.u32 %0, %laneid;" : "=r"(r));
#pragma regopt end
  p[0] = r;
}

template <class T> __device__ unsigned xOf(T v) { return v.x; }
__global__ void builtinVariables(unsigned *p) {
#pragma regopt begin boundary(EDGE)
  auto t = threadIdx;
  p[1] = xOf(blockIdx);
#pragma regopt end
  p[0] = t.x;
}

__global__ void child(int) {}
__global__ void launchesChild(int n) {
  int blocks = n + 1;
#pragma regopt begin boundary(EDGE)
  blocks *= 2;
#pragma regopt end
  child<<<blocks, 1, 0, cudaStreamTailLaunch>>>(n);
}

__global__ void cluster(int *p) {
  __shared__ int s;
#pragma regopt begin boundary(EDGE)
  auto c = cooperative_groups::this_cluster();
  c.sync();
  p[0] = *c.map_shared_rank(&s, 0) + c.block_rank();
#pragma regopt end
}

int declaredForHost(int);
__host__ __device__ int declaredForHost(int x) {
#pragma regopt begin boundary(EDGE)
  x *= x;
#pragma regopt end
  return x;
}

template <class F> __global__ void runs(F f) { f(); }
void extendedLambda(int *p) {
  auto l = [=] __device__() {
#pragma regopt begin boundary(EDGE)
    p[0] = 1;
#pragma regopt end
  };
  static_assert(__nv_is_extended_device_lambda_closure_type(decltype(l)), "");
  runs<<<1, 1>>>(l);
}

int hostOnly(int x) { return x; }
template <class T> __host__ __device__ T mayCallHost(T x) {
#pragma regopt begin boundary(EDGE)
  x += 2;
#pragma regopt end
  return x ? x : hostOnly(x);
}
__global__ void callsIt(int *p) { p[0] = mayCallHost(p[1]); }

bool hostMath(int a, unsigned b, float x) {
  return isfinite(x) && min(a, 3) + max(b, 2u) + min(x, 1.f) > omp_get_max_threads();
}

__global__ void cacheHints(float *p, const float4 *q) {
#pragma regopt begin boundary(EDGE)
  float4 v = __ldcs(q);
  __stcs(p, __ldcg(p + 1) + __ldca(p + 2) + __ldlu(p + 3) + __ldcv(p + 4) + v.x);
#pragma regopt end
  __stwt(p, v.y);
}

__managed__ int managed;
__global__ void __maxnreg__(64) capped() {
#pragma regopt begin boundary(EDGE)
  managed = 1;
#pragma regopt end
}

__global__ void narrowing(float *p, int n, double d) {
#pragma regopt begin boundary(EDGE)
  float2 v = {n, d};
  register int x = p[0];
  p[1] = x;
#pragma regopt end
  p[0] = v.x + x;
}

#if defined(__NVCC__) && defined(__GNUC__) && __GNUC__ > 4 && !defined(__clang__) && defined(_OPENMP)
#define BOTH __host__ __device__
#else
#define BOTH
#endif
BOTH int takesNvccsBranch(int x) {
#pragma regopt begin boundary(EDGE)
  x += 3;
#pragma regopt end
  return x;
}

__global__ void sharedWithConstructor() {
#pragma regopt begin boundary(EDGE)
  __shared__ cuda::barrier<cuda::thread_scope_block> b;
  init(&b, 1);
#pragma regopt end
}

__global__ void textures(cudaTextureObject_t texture, cudaSurfaceObject_t surface, float *p) {
#pragma regopt begin boundary(EDGE)
  p[0] = tex2D<float>(texture, p[1], p[2]);
  surf2Dwrite(p[0], surface, 4, 0);
#pragma regopt end
}

__global__ void __cluster_dims__(2) __launch_bounds__(128, 1, 2) looseUnroll(float *p) {
#pragma regopt begin boundary(EDGE)
#pragma unroll
  p[0] = 1;
#pragma unroll 0
  for (int i = 0; i < 4; ++i) p[i] += 1;
#pragma regopt end
}

#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wshadow"
__global__ void strictHostWarnings(float *p) {
#pragma regopt begin boundary(EDGE)
  float *q = p + 1;
  for (float *p = q; p < q + 4; ++p) *p += 1;
#pragma regopt end
}
#pragma GCC diagnostic pop

__global__ void builtinAtomics(unsigned *p) {
  unsigned seen = 0;
#pragma regopt begin boundary(EDGE)
  __nv_atomic_load(p, &seen, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE);
  seen += __nv_atomic_fetch_xor(p, 1u, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
  __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_BLOCK);
#pragma regopt end
  p[1] = seen;
}

const double Half = 0.5;
__global__ void leniencies(float *p) {
#pragma regopt begin boundary(EDGE)
  p[0] = (unsigned)p % 16;
#pragma STDC FP_CONTRACT ON
#pragma optimize("", off)
  constexpr float one = Half * 2;
  p[1] = one;
#pragma regopt end
}

__global__ void limitsOfTheSystem(int *p) {
#pragma regopt begin boundary(EDGE)
  p[0] = PATH_MAX;
#pragma regopt end
}

#define ROLLED #pragma unroll 1
__global__ void pragmaFromMacro(float *p) {
#pragma regopt begin boundary(EDGE)
  ROLLED
  for (int i = 0; i < 4; ++i) p[i] += 1;
#pragma regopt end
}

template <int N> __global__ void spaced(float *p) {
#pragma regopt begin boundary(EDGE)
  p[N] = 1;
#pragma regopt end
}
template <class T> struct Wide { static constexpr int value = 1; };
void launches(float *p) {
  spaced<1> << <1, 1 >> > (p);
  spaced<2><<<Wide<Wide<Wide<int>>>::value, dim3{1, 1}>>>(p);
}
