// Stands for an installed library.
struct Window {
  float values[20];
  __device__ void load(const float *from) {
    for (int k = 0; k < 20; ++k)
      values[k] = from[k];
  }
  __device__ float sum(int n) const {
    float total = 0;
    for (int t = 0; t < n; ++t)
      total += values[t * 7 % 20];
    return total;
  }
};
