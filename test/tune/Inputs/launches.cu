// The comment after each kernel gives its largest block and its dynamic shared
// memory, as the source proves them. `?` is unknown.
#include "launches.cuh"
#include <algorithm>
#include <cstdio>

extern __shared__ int tile[];
#define PLAIN(name) __global__ void name(int *p) { *p = 1; }
#define TILED(name) static __global__ void name(int *p) { *p = tile[*p]; }

PLAIN(literal)      // 128 0
PLAIN(twice)        // 512 0
PLAIN(constants)    // 96 0
PLAIN(unchanged)    // 256 0
PLAIN(assigned)     // 192 0
PLAIN(chosen)       // 256 0
PLAIN(inLambda)     // 160 0
PLAIN(inMacro)      // 224 0
PLAIN(inArgument)   // 320 0
PLAIN(inTemplate)   // 384 0
PLAIN(inMethod)     // 64 0
PLAIN(byRuntime)    // 64 16
PLAIN(byConfig)     // 128 32
PLAIN(queried)      // 32 0
PLAIN(optedIn)      // 32 65536
PLAIN(lent)         // 48 0
PLAIN(given)        // 32 ?
PLAIN(never)        // ? 0
PLAIN(variable)     // ? 0
PLAIN(doubled)      // ? 0
PLAIN(aliased)      // ? 0
PLAIN(castAway)     // ? 0
PLAIN(castPointer)  // ? 0
PLAIN(castAlias)    // ? 0
PLAIN(castResult)   // ? 0
PLAIN(lentInCircle) // ? 0
PLAIN(lentUnseen)   // ? 0
PLAIN(inCapture)    // ? 0
PLAIN(pointed)      // ? 0
PLAIN(tabled)       // ? 0
PLAIN(asArgument)   // ? 0
PLAIN(hostOnly)     // ? 0
PLAIN(hostMacro)    // ? 0
PLAIN(hostChanged)  // ? 0
PLAIN(hostDefined)  // ? 0
PLAIN(hostReturned) // ? 0
PLAIN(hostTyped)    // ? 0
PLAIN(declared)     // ? 0
TILED(tiled)        // 64 256
TILED(tiledAndLost) // ? ?
__global__ void tiledAndNamed(int *p) { *p = tile[*p]; } // 64 ?
template <int N> __global__ void sized(int *p) { *p = N; }
// sized<64> 64 0
// sized<512> 512 0
template <int N> __global__ void exported(int *p) { *p = N; }
template __global__ void exported<1>(int *);
// exported<1> ? 0
template <int N> __global__ void folded(int *p) { *p = N; }
// folded<2> ? ?

constexpr int Warp = 32;
#define RUN(kernel, threads) kernel<<<1, threads>>>(p)
#define TWICE(...) __VA_ARGS__; __VA_ARGS__
#define RUN_LARGE hostMacro<<<1, 1024>>>(p)
#ifdef __CUDA_ARCH__
#define BLOCK (64)
typedef char Unit;
#else
#define BLOCK (512)
typedef double Unit;
#endif
constexpr int usual() {
#ifdef __CUDA_ARCH__
  return 64;
#else
  return 512;
#endif
}

void (*table[])(int *) = {tabled};
template <void (*Kernel)(int *)> void runLarge(int *p) { Kernel<<<1, 1024>>>(p); }
template <int N> void runSized(int *p) {
  sized<N><<<1, N>>>(p);
  const int threads = N / 4 * 3;
  inTemplate<<<1, threads>>>(p);
}
template <int... N> void runAll(int *p, int n) { (folded<N><<<1, n>>>(p), ...); }
struct Runner {
  void run(int *p) { inMethod<<<1, dim3(8, 8)>>>(p); }
};
int area(const dim3 &block) { return block.x * block.y; }
void grow(const dim3 &block) { const_cast<dim3 &>(block).x = 1024; }
void grow(const int *size) { *(int *)size = 1024; }
struct Ring {
  int size = 32;
  Ring &next = *this;
};
void walk(const Ring &ring) { walk(ring.next); }
void unseen(const int &size);

void lend(int *p, int n) {
  int side = 4;
  dim3 block(side, 12);
  lent<<<std::min(side, n) / area(block), block>>>(p);

  dim3 grown(32);
  int a = 32, b = 32, c = 32, d = 32;
  grow(grown), grow(&a), unseen(d);
  const int &view = b;
  (int &)view = 1024;
  const_cast<int &>(std::min(c, n)) = 1024;
  castAway<<<1, grown>>>(p);
  castPointer<<<1, a>>>(p);
  castAlias<<<1, b>>>(p);
  castResult<<<1, c>>>(p);
  Ring ring{64};
  walk(ring);
  lentInCircle<<<1, ring.size>>>(p);
  lentUnseen<<<1, d>>>(p);
}

void launch(int *p, int n, cudaStream_t stream) {
  literal<<<n, 128, 0, stream>>>(p);
  n ? twice<<<1, 512>>>(p) : twice<<<1, 64>>>(p);
  const int three = 3;
  constants<<<1, three * Warp>>>(p);
  int width = 32;
  dim3 block(width, 4, 2), grid((n + block.x - 1) / block.x);
  unchanged<<<grid, block>>>(p);
  dim3 later;
  later.x = 64;
  if (n)
    later.y = 3;
  assigned<<<1, later>>>(p);
  chosen<<<1, n > 9 ? 256 : width>>>(p);
  [&](auto *q) { inLambda<<<1, 5 * width>>>(q); }(p);
  TWICE(RUN(inMacro, 224); RUN(inMacro, 32));
  TWICE(inArgument<<<1, 320>>>(p));
  runSized<64>(p);
  runSized<512>(p);
  runAll<2>(p, n);

  void *arguments[] = {&p};
  cudaLaunchKernel((void *)byRuntime, 1, 64, arguments, 16, stream);
  cudaLaunchConfig_t config = {};
  config.gridDim = n;
  config.blockDim = dim3(32, 4);
  config.dynamicSmemBytes = 32;
  cudaLaunchKernelEx(&config, byConfig, p);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, queried, 32, 0);
  queried<<<n, 32>>>(p);
  cudaFuncSetAttribute(optedIn, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
  optedIn<<<1, 32, 64>>>(p);
  given<<<1, 32, n>>>(p);

  variable<<<1, n>>>(p);
  for (int size = 32; size < 1024; size *= 2)
    doubled<<<1, size>>>(p);
  int read = 32;
  scanf("%d", &read);
  aliased<<<1, read>>>(p);
  dim3 captured(32);
  [&] { captured.x = n; }();
  inCapture<<<1, captured>>>(p);
  pointed<<<1, 32>>>(p), tabled<<<1, 32>>>(p), asArgument<<<1, 32>>>(p);
  auto *pointer = pointed;
  pointer<<<1, 1024>>>(p);
  runLarge<asArgument>(p);

  dim3 changed(32);
  hostOnly<<<1, 32>>>(p), hostMacro<<<1, 32>>>(p);
#ifndef __CUDA_ARCH__
  hostOnly<<<1, 1024>>>(p);
  RUN_LARGE;
  changed.x *= 32;
#endif
  hostChanged<<<1, changed>>>(p);
  const int defined = BLOCK;
  hostDefined<<<1, defined>>>(p);
  hostReturned<<<1, usual()>>>(p);
  hostTyped<<<1, 32 * sizeof(Unit)>>>(p);
  declared<<<1, 32>>>(p);
  exported<1><<<1, 32>>>(p);

  tiled<<<1, 64, 64 * sizeof(int)>>>(p);
  tiledAndLost<<<1, 64, 256>>>(p);
  pointer = tiledAndLost;
  tiledAndNamed<<<1, 64, 256>>>(p);
}
