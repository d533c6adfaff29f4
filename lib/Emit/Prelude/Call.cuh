#ifdef __CUDA_ARCH__
#define REGOPT_BODY __attribute__((always_inline))
#if defined(__clang__) && defined(__CUDA__)
#define REGOPT_MUTABLE_BODY REGOPT_BODY mutable
#else
#define REGOPT_MUTABLE_BODY mutable REGOPT_BODY
#endif
namespace regopt {
REGOPT_INLINE bool always() { return true; }
template <class First, class... Rest> struct packed_values {
  room_for<First> first;
  packed_values<Rest...> rest;
  REGOPT_INLINE void fill(const First &one, const Rest &...others) {
    ::regopt::copy_value(*first, one);
    rest.fill(others...);
  }
};
template <class Last> struct packed_values<Last> {
  room_for<Last> first;
  REGOPT_INLINE void fill(const Last &one) { ::regopt::copy_value(*first, one); }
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
// A type with a copy constructor, such as __half2, would go through the stack.
template <class Type, bool = __is_trivially_copyable(Type)> struct argument {
  static REGOPT_INLINE Type wrap(const Type &plain) { return plain; }
};
template <class Type> struct argument<Type, false> {
  static REGOPT_INLINE words_of<Type> wrap(const Type &object) { words_of<Type> all; all.load(object); return all; }
};
// Reads what a call passed in whole words. ptxas 13.0 takes `ld.param.s8` and
// `.s16` for signed even where the value is converted as unsigned.
template <class Type> REGOPT_INLINE Type &received(Type &value) {
  words_of<Type> all;
  all.load(value);
  REGOPT_UNROLL for (unsigned at = 0; at < words_of<Type>::count; ++at) {
    unsigned wide = all.words[at];
    asm("" : "+r"(wide));
    all.words[at] = (typename words_of<Type>::word)wide;
  }
  all.store(value);
  return value;
}
template <class Type> REGOPT_INLINE Type *&received(Type *&value) { return value; }
REGOPT_INLINE float &received(float &value) { return value; }
REGOPT_INLINE double &received(double &value) { return value; }
template <class Type> REGOPT_INLINE Type &unwrap(Type &plain) { return ::regopt::received(plain); }
template <class Type> REGOPT_INLINE Type &unwrap(words_of<Type> &all) { return *::regopt::received(all); }
// A parameter's __restrict__ would not cover pointers made from it earlier.
template <class Type> struct without_restrict { typedef Type type; };
template <class Type> struct without_restrict<Type *__restrict__> { typedef Type *type; };
template <class Type> struct without_restrict<Type *const __restrict__> { typedef Type *const type; };
template <class Type> using unrestricted = typename without_restrict<Type>::type;
template <int Line> struct region_at {};
#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
#define REGOPT_LINKED
// Two files may pass different things to one region, so they share no symbol.
namespace {
#endif
template <class Region, int MaxRegs> struct function_for {
  template <class Result, class Body, class... Types>
#if defined(REGOPT_LINKED) && !defined(REGOPT_CAPS_KERNELS_ALONE)
  REGOPT_MAXNREG(MaxRegs)
#endif
  static __device__ __attribute__((noinline)) Result outlined(Body body, Types... each) { return ::regopt::received(body)(::regopt::unwrap(each)...); }
};
template <class Region> struct function_for<Region, 0> {
  template <class Result, class Body, class... Types>
  static __device__ __attribute__((noinline)) Result outlined(Body body, Types... each) { return ::regopt::received(body)(::regopt::unwrap(each)...); }
};
#ifdef REGOPT_LINKED
} // namespace
#endif
// An argument of more than 128 bytes would go through the stack, so a lambda
// that holds a larger array travels in pieces.
struct piece { unsigned words[32]; };
template <class Result, class Body, class... Types> struct rejoin {
  template <class... Pieces> REGOPT_INLINE Result operator()(Types... each, Pieces... pieces) const {
    const piece all[] = {pieces...};
    room_for<Body> body;
    memcpy((void *)::regopt::address_of(*body), all, sizeof(Body));
    return (*body)(each...);
  }
};
template <class Function, class Result, unsigned Left> struct in_pieces {
  template <class... Types> static REGOPT_INLINE Result call(const piece *next, Types... each) {
    return in_pieces<Function, Result, Left - 1>::call(next + 1, each..., *next);
  }
};
template <class Function, class Result> struct in_pieces<Function, Result, 0> {
  template <class... Types> static REGOPT_INLINE Result call(const piece *, Types... each) {
    return Function::template outlined<Result>(each...);
  }
};
template <unsigned Count> struct piece_count {};
template <class Function, class Result, class Body, class... Types>
REGOPT_INLINE Result call_with(piece_count<0>, const Body &body, Types... each) {
  return Function::template outlined<Result>(body, argument<Types>::wrap(each)...);
}
template <class Function, class Result, class Body, unsigned Count, class... Types>
REGOPT_INLINE Result call_with(piece_count<Count>, const Body &body, Types... each) {
  piece all[Count];
  memcpy(all, (const void *)::regopt::address_of(body), sizeof(Body));
  return in_pieces<Function, Result, Count>::call(all, rejoin<Result, Body, Types...>(), argument<Types>::wrap(each)...);
}
// True, which ptxas cannot see. Where it knows that a whole warp makes a call,
// ptxas 13.0 may give one uniform register to both arms of a divergent branch
// in the callee.
REGOPT_INLINE bool each_thread_calls() {
  int sum;
  asm volatile("{ .reg .u32 t; mov.u32 t, %%tid.x; mov.u32 %0, %%dynamic_smem_size; add.u32 %0, %0, t; }" : "=r"(sum));
  return __builtin_expect(sum >= 0, 1);
}
template <class Result> struct divergent {
  template <class Call> static REGOPT_INLINE Result run(Call call) {
    Result all;
    if (each_thread_calls()) ::regopt::copy_value(all, call());
    else memset((void *)&all, 0, sizeof all);
    return static_cast<const Result &>(::regopt::received(all));
  }
};
template <> struct divergent<void> {
  template <class Call> static REGOPT_INLINE void run(Call call) { if (each_thread_calls()) call(); }
};
template <class Region, int MaxRegs = 0, class Body, class... Types>
REGOPT_INLINE auto outlined(Body body, Types... each) -> decltype(body(each...)) {
  typedef decltype(body(each...)) result;
  const bool whole = __is_trivially_copyable(Body) && sizeof(Body) <= sizeof(piece);
  typedef piece_count<whole ? 0 : (sizeof(Body) + sizeof(piece) - 1) / sizeof(piece)> pieces;
  return divergent<result>::run([&]() REGOPT_BODY {
    return ::regopt::call_with<function_for<Region, MaxRegs>, result>(pieces(), body, each...);
  });
}
template <class Type> REGOPT_INLINE words_of<Type> words_in(const Type &member) {
  words_of<Type> all;
  all.load(member);
  return all;
}
template <class Type, class Bytes> REGOPT_INLINE void put(const Type &member, const Bytes &from) {
  memcpy((void *)::regopt::address_of(member), (const void *)&from, sizeof(Type));
}
// A closure starts with its first explicit capture, which here is `this`.
template <class Body> REGOPT_INLINE void point_at(Body &body, const void *object) {
  memcpy((void *)::regopt::address_of(body), &object, sizeof object);
}
// Runs the body on a stand-in for `*this`, into which it puts the members that it uses.
template <class Object, class Body> struct on_stand_in {
  Body body;
  template <class... Types> REGOPT_INLINE auto operator()(Types... each) -> decltype(body(each...)) {
    words_of<Object> room;
    ::regopt::point_at(body, room.words);
    return body(each...);
  }
};
template <class Region, int MaxRegs = 0, class Object, class Body, class... Types>
REGOPT_INLINE auto outlined_member(const Object *, Body body, Types... each) -> decltype(body(each...)) {
  ::regopt::point_at(body, nullptr);
  return ::regopt::outlined<Region, MaxRegs>(on_stand_in<Object, Body>{body}, each...);
}
} // namespace regopt
#endif
