#define REGOPT_MIN(one, other) ((one) < (other) ? (one) : (other))
#if defined(__clang__) && defined(__CUDA__)
#define REGOPT_MAXNREG(count) __attribute__((annotate("regopt.maxnreg", count)))
#elif defined(__local_maxnreg__)
#define REGOPT_MAXNREG(count) __local_maxnreg__(count)
#elif __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 9
// ptxas takes this cap beside launch bounds, though on a kernel alone.
#pragma nv_diag_suppress bounds_maxnreg_incompatible_qualifiers
#define REGOPT_MAXNREG(count) __maxnreg__(count)
#define REGOPT_CAPS_KERNELS_ALONE
#else
#define REGOPT_MAXNREG(count) __attribute__((local_maxnreg(count)))
#endif
#define REGOPT_BLOCK_SIZE (blockDim.x * blockDim.y * blockDim.z)
#ifdef __CUDA_ARCH__
#define REGOPT_BLOCK_AT_MOST(threads) __builtin_assume(REGOPT_BLOCK_SIZE <= (unsigned)threads)
#else
#define REGOPT_BLOCK_AT_MOST(threads) (void)0
#endif
