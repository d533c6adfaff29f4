// regopt has the compiler include this, and shows it an empty file in its place
// once it has read the rewritten source. So no other compile can succeed.
#if defined(__CUDACC__) || defined(__CUDA__)
#error "regopt's overlay is missing"
#endif
