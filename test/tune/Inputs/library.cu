// Launches a functor or a lambda through a library, in the way that its
// argument names, and prints a digest of the result. -DWRONG plants a defect.
#include <portable/launcher.h>

#include <cstdio>
#include <string>
#include <vector>

constexpr int Count = 1 << 18, Values = 40;

struct Heavy {
  double *Data;
  int Steps;
  bool NotesBlock;

  __device__ void operator()(int I) const {
    double Own[Values];
#pragma unroll
    for (int K = 0; K < Values; ++K)
      Own[K] = Data[K * Count + I];
    for (int Step = 0; Step < Steps; ++Step)
#pragma unroll
      for (int K = 0; K < Values; ++K)
        Own[K] = fma(Own[K], Own[(K + 7) % Values], 0.125);
#pragma unroll
    for (int K = 0; K < Values; ++K)
      Data[K * Count + I] = Own[K];
    if (NotesBlock)
      Data[I] = blockDim.x;
#ifdef WRONG
    Data[I] += 1;
#endif
  }
};

void histogram(double *Data, int Draws) {
  portable::constant_for_each(Count, 128, [=] __device__(int I) {
    unsigned Bins[16] = {}, Random = I;
    for (int Draw = 0; Draw < Draws; ++Draw)
      Bins[(Random = Random * 69069 + 1) >> 28] += 1;
    Data[I] = Bins[Random % 16];
  });
}

int main(int Argc, char **Argv) {
  const std::string Mode = Argc > 1 ? Argv[1] : "";
  std::vector<double> Host(Count * Values, 0.25);
  const size_t Bytes = Host.size() * sizeof(double);
  double *Data;
  cudaMalloc(&Data, Bytes);
  cudaMemcpy(Data, Host.data(), Bytes, cudaMemcpyDefault);
  // A replay with the first launch's functor would give another result.
  for (int Steps : {1, 3}) {
    const Heavy Functor{Data, Steps, Mode == "noted"};
    if (Mode == "constant")
      portable::constant_for_each(Count, 128, Functor);
    else if (Mode == "global")
      portable::global_for_each(Count, 128, Functor);
    else if (Mode == "fitted" || Mode == "noted")
      portable::fitted_for_each(Count, Functor);
    else if (Mode == "resident" || Mode == "strided")
      portable::resident_for_each(Count, Functor, Mode == "strided");
    else
      histogram(Data, 500 * Steps);
  }
  cudaMemcpy(Host.data(), Data, Bytes, cudaMemcpyDefault);
  double Digest = 0;
  for (double Each : Host)
    Digest = Digest * 0.9999999 + Each;
  std::printf("%a\n", Digest);
  return cudaGetLastError();
}
