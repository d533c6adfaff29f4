// A kernel that calls mark<__LINE__> has that line in its shared memory's size,
// so a report that gives it another's line contradicts itself.
template <int Line> __host__ __device__ void mark(int *p) {
#ifdef __CUDA_ARCH__
  __shared__ volatile char bytes[Line];
  bytes[p[0]] = 1;
  p[1] = bytes[p[2]];
#endif
}
#define MARK mark<__LINE__>(p)
