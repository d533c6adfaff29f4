#define REGOPT_MIN(one, other) ((one) < (other) ? (one) : (other))
#if defined(__clang__) && defined(__CUDA__)
#define REGOPT_MAXNREG(count) __attribute__((annotate("regopt.maxnreg", count)))
#elif defined(__local_maxnreg__)
#define REGOPT_MAXNREG(count) __local_maxnreg__(count)
#else
#define REGOPT_MAXNREG(count) __attribute__((local_maxnreg(count)))
#endif
