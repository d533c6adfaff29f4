#include "bins.h"

#pragma regopt kernel threads(1024) blocks(2) spill(local)
extern "C" __global__ void common(float *Data) { *Data = shared_bins(Data); }

extern "C" __global__ void indirect(void (*Function)()) { Function(); }
