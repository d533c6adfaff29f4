// Two kernels run this, so it is left alone.
__device__ inline float shared_bins(const float *Data) {
  float Common[8] = {};
  Common[int(Data[2]) % 8] += 1;
  return Common[threadIdx.x % 8];
}
