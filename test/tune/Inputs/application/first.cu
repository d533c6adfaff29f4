#include "bins.h"

#pragma regopt kernel threads(1024) blocks(2) spill(local)
extern "C" __global__ void count(float *Data) {
  float Bins[8] = {};
  Bins[int(Data[0]) % 8] += 1;
  Data[threadIdx.x] = Bins[threadIdx.x % 8];
}

#pragma regopt kernel threads(1024) blocks(2) spill(local)
extern "C" __global__ void tally(float *Data) {
  float Sums[8] = {};
  Sums[int(Data[1]) % 8] += 2;
  Data[threadIdx.x] = Sums[threadIdx.x % 8];
}

extern "C" __global__ void rare(float *Data) { *Data = shared_bins(Data); }
