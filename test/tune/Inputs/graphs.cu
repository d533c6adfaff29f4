// Launches `step` through graphs, in clusters and in other contexts, as its
// argument says. The kernel traps unless memory and its cluster are as in the
// program, and the size of its blocks tells the launches apart. -DWRONG plants
// a defect.
#include <cuda.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

constexpr unsigned Count = 1 << 16, Blocks = 32;
constexpr size_t Bytes = Count * sizeof(unsigned);

extern "C" __global__ void step(unsigned *Data, unsigned Expected,
                                unsigned Cluster) {
#if __CUDA_ARCH__ >= 900
  if (__clusterSizeInBlocks() != Cluster)
    __trap();
#endif
  for (unsigned I = blockIdx.x * blockDim.x + threadIdx.x; I < Count;
       I += gridDim.x * blockDim.x) {
    if (Data[I] != Expected)
      __trap();
    Data[I] = Expected + 1;
#ifdef WRONG
    Data[I] += I == 5;
#endif
  }
}

__global__ void add(unsigned *Data, unsigned Amount) {
  Data[blockIdx.x * blockDim.x + threadIdx.x] += Amount;
}

#define CHECK(Call)                                                            \
  if (int Status = (Call)) {                                                   \
    std::fprintf(stderr, "%s: error %d\n", #Call, Status);                     \
    std::exit(1);                                                              \
  }

static cudaStream_t Stream;
static unsigned *Data;

struct Step {
  unsigned Threads, Expected, Cluster = 1;
  void *Arguments[3] = {&Data, &Expected, &Cluster};

  void launch() {
    step<<<Blocks, Threads, 0, Stream>>>(Data, Expected, Cluster);
  }
  void launchInCluster() {
    cudaLaunchAttribute Size = {cudaLaunchAttributeClusterDimension};
    Size.val.clusterDim = {Cluster, 1, 1};
    cudaLaunchConfig_t Config = {Blocks, Threads, 0, Stream, &Size, 1};
    CHECK(cudaLaunchKernelExC(&Config, (void *)step, Arguments));
  }
  void launchByDriver(CUstream On) {
    cudaKernel_t Kernel;
    CHECK(cudaGetKernel(&Kernel, step));
    CHECK(cuLaunchKernel(CUfunction(Kernel), Blocks, 1, 1, Threads, 1, 1, 0, On,
                         Arguments, nullptr));
  }
  cudaKernelNodeParams node() {
    return {(void *)step, Blocks, Threads, 0, Arguments};
  }
};

static void clear() { CHECK(cudaMemsetAsync(Data, 0, Bytes, Stream)); }
static void queueAdd(unsigned Amount) {
  add<<<Count / 256, 256, 0, Stream>>>(Data, Amount);
}

static cudaGraph_t capture(const std::function<void()> &Work) {
  cudaGraph_t Graph;
  CHECK(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  Work();
  CHECK(cudaStreamEndCapture(Stream, &Graph));
  return Graph;
}

/// Clears, adds, and steps twice.
static cudaGraph_t chain(unsigned Threads, unsigned Amount) {
  return capture([&] {
    clear();
    queueAdd(Amount);
    Step{Threads, Amount}.launch();
    Step{Threads + 32, Amount + 1}.launch();
    queueAdd(100);
  });
}

static cudaGraphExec_t instantiate(cudaGraph_t Graph, unsigned Flags = 0) {
  cudaGraphExec_t Runnable;
  CHECK(cudaGraphInstantiate(&Runnable, Graph, Flags));
  return Runnable;
}

static void run(cudaGraphExec_t Runnable, int Times = 1) {
  while (Times--)
    CHECK(cudaGraphLaunch(Runnable, Stream));
}

static cudaGraphNode_t nodeOf(cudaGraph_t Graph, size_t Index) {
  cudaGraphNode_t Nodes[8];
  size_t Size = 8;
  CHECK(cudaGraphGetNodes(Graph, Nodes, &Size));
  return Nodes[Index];
}

/// Launches 32; 64, 96; 64, 96; 128.
static void captured() {
  Step{32, 0}.launch();
  cudaGraph_t Graph = chain(64, 7), Clone;
  CHECK(cudaGraphClone(&Clone, Graph));
  CHECK(cudaGraphDestroy(Graph));
  cudaGraphExec_t Runnable = instantiate(Clone);
  CHECK(cudaGraphDestroy(Clone));
  run(Runnable, 2);
  Step{128, 109}.launch();
}

/// A host function and a copy feed it, and a child graph before and after.
/// Launches 64, 96, 32; 128, 160, 32.
static void built() {
  static unsigned *Host;
  CHECK(cudaMallocHost(&Host, Bytes));
  cudaHostNodeParams Fill = {[](void *) { std::fill_n(Host, Count, 9); }};
  cudaGraph_t Graph;
  cudaGraphNode_t Child, Filling, Copy, Kernel;
  CHECK(cudaGraphCreate(&Graph, 0));
  // It is added first, and runs last.
  Step Last{32, 9};
  cudaKernelNodeParams Call = Last.node();
  CHECK(cudaGraphAddKernelNode(&Kernel, Graph, nullptr, 0, &Call));
  CHECK(cudaGraphAddChildGraphNode(&Child, Graph, nullptr, 0, chain(64, 7)));
  CHECK(cudaGraphAddHostNode(&Filling, Graph, &Child, 1, &Fill));
  CHECK(cudaGraphAddMemcpyNode1D(&Copy, Graph, &Filling, 1, Data, Host, Bytes,
                                 cudaMemcpyHostToDevice));
  CHECK(cuGraphAddDependencies_v2(Graph, &Copy, &Kernel, nullptr, 1));
  cudaGraphExec_t Runnable = instantiate(Graph);
  run(Runnable);
  CHECK(cudaGraphExecChildGraphNodeSetParams(Runnable, Child, chain(128, 3)));
  run(Runnable);
}

/// Launches 64, 96; 128, 160; 192; 224.
static void updated() {
  cudaGraph_t Graph = chain(64, 7);
  cudaGraphExec_t Runnable = instantiate(Graph);
  run(Runnable);
  cudaGraphExecUpdateResultInfo Result;
  CHECK(cudaGraphExecUpdate(Runnable, chain(128, 3), &Result));
  run(Runnable);

  Step Second{192, 3};
  cudaKernelNodeParams Call = Second.node();
  CHECK(cudaGraphNodeSetEnabled(Runnable, nodeOf(Graph, 2), 0));
  CHECK(cudaGraphExecKernelNodeSetParams(Runnable, nodeOf(Graph, 3), &Call));
  run(Runnable);

  // The node stays disabled.
  cudaGraph_t Other = capture([] {
    clear();
    queueAdd(5);
    Step{32, 0}.launch();
    Step{224, 5}.launch();
    queueAdd(100);
  });
  CHECK(cudaGraphExecUpdate(Runnable, Other, &Result));
  run(Runnable);
}

static cudaGraph_t allocating(bool Frees) {
  return capture([&] {
    CHECK(cudaMallocAsync(&Data, Bytes, Stream));
    void *Zeros;
    CHECK(cudaMallocAsync(&Zeros, Bytes, Stream));
    CHECK(cudaMemsetAsync(Data, 7, Bytes, Stream));
    CHECK(cudaMemsetAsync(Zeros, 0, Bytes, Stream));
    CHECK(cudaMemcpyAsync(Data, Zeros, Bytes, cudaMemcpyDeviceToDevice, Stream));
    CHECK(cudaFreeAsync(Zeros, Stream));
    queueAdd(4);
    Step{64, 4}.launch();
    if (Frees)
      CHECK(cudaFreeAsync(Data, Stream));
  });
}

/// Launches 64; 64; 64; 64; 96.
static void allocated() {
  run(instantiate(allocating(true)), 2);
  run(instantiate(allocating(false), cudaGraphInstantiateFlagAutoFreeOnLaunch),
      2);
  Step{96, 5}.launch();
}

/// Launches 32 before a conditional node, and 64 in it or after it.
static void conditional(bool IsInside) {
  cudaGraph_t Graph = capture([] { Step{32, 0}.launch(); });
  cudaGraphNode_t First = nodeOf(Graph, 0), If, Second;
  CUgraphNodeParams Kind = {CU_GRAPH_NODE_TYPE_CONDITIONAL};
  Kind.conditional.size = 1;
  CHECK(cuCtxGetCurrent(&Kind.conditional.ctx));
  CHECK(cudaGraphConditionalHandleCreate(
      (cudaGraphConditionalHandle *)&Kind.conditional.handle, Graph, 1,
      cudaGraphCondAssignDefault));
  CHECK(cuGraphAddNode_v2(&If, Graph, &First, nullptr, 1, &Kind));
  Step Later{64, 1};
  cudaKernelNodeParams Call = Later.node();
  CHECK(cudaGraphAddKernelNode(
      &Second, IsInside ? Kind.conditional.phGraph_out[0] : Graph, &If,
      !IsInside, &Call));
  run(instantiate(Graph));
}

/// Launches 32, 64 and 96 with an attribute, and 128 with the function's size.
static void clustered() {
  Step{32, 0, 4}.launchInCluster();
  run(instantiate(capture([] {
    Step{64, 1, 2}.launchInCluster();
    CHECK(cudaFuncSetAttribute(
        step, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    Step{96, 2, 16}.launchInCluster();
  })));
  CHECK(cudaFuncSetAttribute(step, cudaFuncAttributeRequiredClusterWidth, 16));
  CHECK(cudaFuncSetAttribute(step, cudaFuncAttributeRequiredClusterHeight, 1));
  CHECK(cudaFuncSetAttribute(step, cudaFuncAttributeRequiredClusterDepth, 1));
  Step{128, 3, 16}.launch();
}

/// Launches 32 in a stream of a context that is not current.
static void elsewhere() {
  CUcontext Other;
  int Devices;
  CHECK(cudaGetDeviceCount(&Devices));
#if CUDA_VERSION >= 13000
  CHECK(cuCtxCreate(&Other, nullptr, 0, Devices - 1));
#else
  CHECK(cuCtxCreate(&Other, 0, Devices - 1));
#endif
  CHECK(cudaStreamCreate(&Stream));
  CHECK(cudaMalloc(&Data, Bytes));
  clear();
  CHECK(cuCtxPopCurrent(&Other));
  Step{32, 0}.launchByDriver(Stream);
}

/// Launches 32 in a stream of a green context, and 64 with that current.
static void green() {
  CUdevResource All, Part;
  CUdevResourceDesc Description;
  CUgreenCtx Green;
  CUcontext Context;
  unsigned Groups = 1;
  CHECK(cuDeviceGetDevResource(0, &All, CU_DEV_RESOURCE_TYPE_SM));
  CHECK(cuDevSmResourceSplitByCount(&Part, &Groups, &All, nullptr, 0, 8));
  CHECK(cuDevResourceGenerateDesc(&Description, &Part, 1));
  CHECK(cuGreenCtxCreate(&Green, Description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
  CHECK(cuCtxFromGreenCtx(&Context, Green));
  CHECK(cuCtxPushCurrent(Context));
  CHECK(cuStreamCreate(&Stream, CU_STREAM_NON_BLOCKING));
  CHECK(cuCtxPopCurrent(&Context));
  Step{32, 0}.launchByDriver(Stream);
  CHECK(cuCtxPushCurrent(Context));
  Step{64, 1}.launch();
}

int main(int, char **Argv) {
  const std::map<std::string, std::function<void()>> Modes = {
      {"captured", captured},
      {"built", built},
      {"updated", updated},
      {"allocated", allocated},
      {"inside", [] { conditional(true); }},
      {"after", [] { conditional(false); }},
      {"device",
       [] {
         run(instantiate(chain(64, 7), cudaGraphInstantiateFlagDeviceLaunch));
       }},
      {"clustered", clustered},
      {"elsewhere", elsewhere},
      {"green", green}};
  CHECK(cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking));
  CHECK(cudaMalloc(&Data, Bytes));
  clear();
  CHECK(cudaStreamSynchronize(Stream));
  Modes.at(Argv[1])();
  CHECK(cudaGetLastError());
  CHECK(cudaStreamSynchronize(Stream));
}
