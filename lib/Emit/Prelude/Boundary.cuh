#ifdef __CUDA_ARCH__
#define REGOPT_LIGHT(...) ::regopt::light_boundary(__VA_ARGS__)
#define REGOPT_SPLIT(...) ::regopt::split_boundary(__VA_ARGS__)
#define REGOPT_BARRIER(...) ::regopt::barrier_boundary(__VA_ARGS__)
namespace regopt {
// Leaves a value as it is, and NVVM knowing nothing about it. Only the anchor
// is volatile, so a value that is never used again still dies.
struct hide {
  unsigned anchor;
  REGOPT_INLINE hide() { asm volatile("" : "=r"(anchor)); }
  REGOPT_INLINE void operator()(float &held) const { asm("" : "+f"(held) : "r"(anchor)); }
  REGOPT_INLINE void operator()(double &held) const { asm("" : "+d"(held) : "r"(anchor)); }
  REGOPT_INLINE void operator()(unsigned &held) const { asm("" : "+r"(held) : "r"(anchor)); }
  REGOPT_INLINE void operator()(unsigned short &held) const { asm("" : "+h"(held) : "r"(anchor)); }
  REGOPT_INLINE long long offset() const {
    long long zero;
    asm("mov.u64 %0, 0;" : "=l"(zero) : "r"(anchor));
    return zero;
  }
};
// Changes a value, in code that never runs.
struct stir {
  int by;
  REGOPT_INLINE void operator()(float &held) const { asm("add.f32 %0, %0, %0;" : "+f"(held)); }
  REGOPT_INLINE void operator()(double &held) const { asm("add.f64 %0, %0, %0;" : "+d"(held)); }
  template <class Word> REGOPT_INLINE void operator()(Word &held) const { held += (Word)by; }
  REGOPT_INLINE long long offset() const { return by * 256ll; }
};
template <class Op, class Word> REGOPT_INLINE void on_word(Op op, Word &word) { op(word); }
template <class Op> REGOPT_INLINE void on_word(Op op, unsigned char &narrow) {
  unsigned short wide = narrow;
  op(wide);
  narrow = (unsigned char)wide;
}
template <class Type> struct parts {
  template <class Op> static REGOPT_INLINE void each(Op op, const Type &held) {
    words_of<Type> all;
    all.load(held);
    REGOPT_UNROLL for (unsigned at = 0; at < words_of<Type>::count; ++at) ::regopt::on_word(op, all.words[at]);
    all.store(held);
  }
};
template <> struct parts<float> {
  template <class Op> static REGOPT_INLINE void each(Op op, const float &held) { op((float &)held); }
};
template <> struct parts<double> {
  template <class Op> static REGOPT_INLINE void each(Op op, const double &held) { op((double &)held); }
};
// Adding an offset keeps a pointer's address space and its read-only path.
template <class Type> struct parts<Type *> {
  template <class Op, class Pointer> static REGOPT_INLINE void each(Op op, const Pointer &held) {
    (Pointer &)held = (Type *)((char *)held + op.offset());
  }
};
template <class Type> struct parts<Type *__restrict__> : parts<Type *> {};
template <class Type, size_type Size> struct parts<Type[Size]> {
  template <class Op> static REGOPT_INLINE void each(Op op, const Type (&held)[Size]) {
    REGOPT_UNROLL for (unsigned at = 0; at < Size; ++at) parts<Type>::each(op, held[at]);
  }
};
// Storing a value again is harmless only where no other thread can write. nvcc
// 13 settles the test early enough to keep the value in registers.
template <class Type> struct maybe_own { const Type &held; };
template <class Type> REGOPT_INLINE maybe_own<Type> if_own(const Type &held) { return {held}; }
template <class Type> struct parts<maybe_own<Type>> {
  template <class Op> static REGOPT_INLINE void each(Op op, const maybe_own<Type> &value) {
#if __CUDACC_VER_MAJOR__ >= 13
    if (__isLocal((const void *)::regopt::address_of(value.held))) parts<Type>::each(op, value.held);
#else
    (void)op, (void)value;
#endif
  }
};
template <class Op, class... Types> REGOPT_INLINE void on_all(Op op, const Types &...held) {
  int in_order[] = {0, (parts<Types>::each(op, held), 0)...};
  (void)in_order, (void)op;
}
template <class... Types> REGOPT_INLINE void light_boundary(const Types &...held) {
  ::regopt::on_all(hide(), held...);
}
// The empty branch ends NVVM's basic block, and ptxas drops it.
template <class... Types> REGOPT_INLINE void split_boundary(const Types &...held) {
  if (not_negative() < 0) asm volatile("");
  ::regopt::on_all(hide(), held...);
}
// ptxas cannot tell that the branch is never taken, so it does not take the
// values after it for the values before it. The loop keeps it a branch, and
// the event keeps loads from passing it. The values change outside the loop,
// where ptxas does not think them worth a register.
template <class... Types> REGOPT_INLINE void barrier_boundary(const Types &...held) {
  int never = not_negative();
  if (__builtin_expect(never < 0, 0)) {
    _Pragma("unroll 1") do asm volatile("pmevent 0; add.s32 %0, %0, %0;" : "+r"(never));
    while (never < 0);
    ::regopt::on_all(stir{never}, held...);
  }
  ::regopt::on_all(hide(), held...);
}
} // namespace regopt
#else
#define REGOPT_LIGHT(...) (void)0
#define REGOPT_SPLIT(...) (void)0
#define REGOPT_BARRIER(...) (void)0
#endif
