#ifdef __CUDA_ARCH__
#define REGOPT_INLINE __device__ __forceinline__
#define REGOPT_UNROLL _Pragma("unroll")
#define REGOPT_LOCAL(name) ::regopt::in_local_memory(name)
#define REGOPT_COPY(declared, placed) static_cast<decltype(declared)>(static_cast<const decltype(declared) &>(placed))
#define REGOPT_IN_LOCAL(name) (void)REGOPT_LOCAL(name)
// nvcc rejects alignas in a declarator that has parentheses.
#define REGOPT_ALIGNED(name, bytes) name [[gnu::aligned(bytes)]]
namespace regopt {
typedef decltype(sizeof 0) size_type;
// Never negative, which neither NVVM nor ptxas can see.
REGOPT_INLINE int not_negative() {
  int bytes;
  asm volatile("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}
template <class Type> REGOPT_INLINE Type *address_of(Type &object) {
  return (Type *)&(char &)object;
}
template <class Type> REGOPT_INLINE Type &in_local_memory(Type &object) {
  return *(Type *)((char *)::regopt::address_of(object) + (not_negative() >> 31));
}
template <class Type> REGOPT_INLINE void copy_value(const Type &to, const Type &from) {
  memcpy((void *)::regopt::address_of(to), (const void *)::regopt::address_of(from), sizeof(Type));
}
template <class Type, size_type Size>
REGOPT_INLINE void copy_value(const Type (&to)[Size], const Type (&from)[Size]) {
  REGOPT_UNROLL for (unsigned at = 0; at < Size; ++at) ::regopt::copy_value(to[at], from[at]);
}
template <int Alignment> struct word_for { typedef unsigned type; };
template <> struct word_for<2> { typedef unsigned short type; };
template <> struct word_for<1> { typedef unsigned char type; };
// A value's bytes, as the largest words that its alignment allows.
template <class Type> struct words_of {
  typedef typename word_for<alignof(Type)>::type word;
  static const unsigned count = sizeof(Type) / sizeof(word);
  alignas(Type) word words[count];
  REGOPT_INLINE void load(const Type &from) { memcpy(words, (const void *)::regopt::address_of(from), sizeof words); }
  REGOPT_INLINE void store(const Type &to) { memcpy((void *)::regopt::address_of(to), words, sizeof words); }
  REGOPT_INLINE Type &operator*() { return *(Type *)(void *)words; }
};
// Room for a value, with no constructor run.
template <class Type, bool = __is_trivially_copyable(Type)> struct room_for {
  union { Type held; };
  REGOPT_INLINE room_for() {}
  REGOPT_INLINE Type &operator*() { return held; }
};
template <class Type> struct room_for<const Type, true> : room_for<Type> {};
template <class Type> struct room_for<Type, false> : words_of<Type> {};
} // namespace regopt
#else
#define REGOPT_UNROLL
#define REGOPT_LOCAL(name) name
#define REGOPT_COPY(declared, placed) declared
#define REGOPT_IN_LOCAL(name) (void)0
#define REGOPT_ALIGNED(name, bytes) name
#endif
