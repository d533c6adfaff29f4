#ifdef __CUDA_ARCH__
#define REGOPT_BODY __attribute__((always_inline))
namespace regopt {
REGOPT_INLINE bool always() { return true; }
template <class First, class... Rest> struct packed_values {
  room_for<First> first;
  packed_values<Rest...> rest;
  REGOPT_INLINE void fill(const First &one, const Rest &...others) {
    copy_value(*first, one);
    rest.fill(others...);
  }
};
template <class Last> struct packed_values<Last> {
  room_for<Last> first;
  REGOPT_INLINE void fill(const Last &one) { copy_value(*first, one); }
};
template <class... Types> REGOPT_INLINE packed_values<Types...> pack_values(const Types &...each) {
  packed_values<Types...> all;
  all.fill(each...);
  return all;
}
template <int Index, class First, class... Rest> struct nth {
  typedef typename nth<Index - 1, Rest...>::type type;
  static REGOPT_INLINE type &of(packed_values<First, Rest...> &all) { return nth<Index - 1, Rest...>::of(all.rest); }
};
template <class First, class... Rest> struct nth<0, First, Rest...> {
  typedef First type;
  static REGOPT_INLINE type &of(packed_values<First, Rest...> &all) { return *all.first; }
};
template <int Index, class... Types>
REGOPT_INLINE typename nth<Index, Types...>::type &nth_value(packed_values<Types...> &all) {
  return nth<Index, Types...>::of(all);
}
template <int Line> struct region_at {};
template <class Region, class Body, class... Types>
__device__ __attribute__((noinline)) auto outlined(Body body, Types... each) -> decltype(body(each...)) {
  return body(each...);
}
template <class Region, int MaxRegs, class Body, class... Types>
#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
REGOPT_MAXNREG(MaxRegs)
#endif
__device__ __attribute__((noinline)) auto outlined(Body body, Types... each) -> decltype(body(each...)) {
  return body(each...);
}
} // namespace regopt
#endif
