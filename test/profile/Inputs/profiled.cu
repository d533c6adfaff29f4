// profiled MODE [COUNT] launches `spin` COUNT times in that way.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

__device__ unsigned long long now() {
  unsigned long long Time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(Time));
  return Time;
}

__global__ void spin(unsigned Nanoseconds) {
  for (const auto Start = now(); now() - Start < Nanoseconds;) {
  }
}

__global__ void tiled(float *Out) {
  __shared__ float Fixed[256];
  extern __shared__ float Sized[];
  const unsigned I = threadIdx.y * 16 + threadIdx.x;
  Fixed[I] = Sized[I] = I;
  __syncthreads();
  if (Out)
    Out[I] = Fixed[255 - I] + Sized[255 - I];
}

static void launch(int Count, cudaStream_t Stream = nullptr) {
  while (Count--)
    spin<<<8, 64, 0, Stream>>>(50'000);
}

static cudaStream_t newStream() {
  cudaStream_t Stream;
  cudaStreamCreate(&Stream);
  return Stream;
}

static void launchInGraphs(int Count) {
  const cudaStream_t Stream = newStream();
  cudaGraph_t Graph;
  cudaGraphExec_t Ready;
  cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal);
  launch(10, Stream);
  // The profile library flushes meanwhile, which must not end the capture.
  usleep(100'000);
  cudaStreamEndCapture(Stream, &Graph);
  cudaGraphInstantiate(&Ready, Graph);
  for (; Count > 0; Count -= 10)
    cudaGraphLaunch(Ready, Stream);
}

static void launchFromThreads(int Count) {
  std::vector<std::thread> Threads;
  for (int I = 0; I < 4; ++I)
    Threads.emplace_back([=] { launch(Count / 4, newStream()); });
  for (std::thread &Each : Threads)
    Each.join();
}

int main(int Argc, char **Argv) {
  const std::string Mode = Argv[1];
  const int Count = Argc > 2 ? std::atoi(Argv[2]) : 100;
  cudaFree(nullptr);
  const auto Start = std::chrono::steady_clock::now();
  if (Mode == "graph") {
    launchInGraphs(Count);
  } else if (Mode == "streams") {
    launchFromThreads(Count);
  } else if (Mode == "tiled") {
    tiled<<<dim3(64, 64), dim3(16, 16), 40960>>>(nullptr);
  } else if (Mode == "reset" || Mode == "fork") {
    launch(Count / 2);
    if (Mode == "reset")
      cudaDeviceReset();
    else if (fork() == 0)
      std::exit(0);
    wait(nullptr);
    launch(Count / 2);
  } else if (Mode == "waits") {
    for (int I = 0; I < Count; ++I) {
      launch(1);
      cudaDeviceSynchronize();
    }
  } else {
    launch(Count);
  }
  if (Mode == "hang")
    spin<<<1, 1>>>(4'000'000'000);
  const cudaError_t Status = cudaDeviceSynchronize();
  const std::chrono::duration<double> Spent =
      std::chrono::steady_clock::now() - Start;
  std::printf("%s in %.4f s\n", cudaGetErrorName(Status), Spent.count());
  if (Mode == "_exit") {
    usleep(200'000);
    _exit(0);
  }
  return Status || cudaGetLastError();
}
