#ifdef __CUDA_ARCH__
#define REGOPT_PRAGMA(...) _Pragma(#__VA_ARGS__)
// Clang warns of a number that starts with a parenthesis.
#define REGOPT_UNROLL_BY(...) REGOPT_PRAGMA(unroll +(__VA_ARGS__))
#define REGOPT_UNROLL_FULLY _Pragma("unroll")
#else
#define REGOPT_UNROLL_BY(...)
#define REGOPT_UNROLL_FULLY
#endif
