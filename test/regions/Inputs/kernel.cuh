// The head of a kernel that same-results.sh can run: 40 threads, each with one
// input word `x` and four output words.
#define KERNEL(name)                                                           \
  __global__ void __launch_bounds__(40)                                        \
      name(const unsigned *__restrict__ in, unsigned *all, unsigned salt)
#define PROLOGUE                                                               \
  const unsigned thread =                                                      \
      threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);     \
  unsigned *out = all + thread * 4, x = in[thread] ^ salt
