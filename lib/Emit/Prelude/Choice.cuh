#ifdef __CUDA_ARCH__
#if __cplusplus < 201402L
#error "a budget for one lambda, functor or instantiation needs C++14"
#endif
#define REGOPT_TAG(...) (::regopt::tagger<::regopt::made<__VA_ARGS__>>())->*
#define REGOPT_TAG_CLASS(name, ...) static_assert(sizeof(::regopt::tag<name, ::regopt::made<__VA_ARGS__>>), "");
namespace regopt {
// Tests on a kernel's template arguments, for its launch bounds.
struct none {};
template <class...> struct list {};
template <long long> struct value {};
template <class, class> constexpr bool same = false;
template <class Type> constexpr bool same<Type, Type> = true;
template <class> struct parts_of { typedef list<> type; };
template <template <class...> class Class, class... Types> struct parts_of<Class<Types...>> { typedef list<Types...> type; };
template <class Type> struct parts_of<const Type> { typedef list<Type> type; };
template <class Type> struct parts_of<Type *> { typedef list<Type> type; };
template <class Type> struct parts_of<Type &> { typedef list<Type> type; };
template <class Type> struct parts_of<Type &&> { typedef list<Type> type; };
template <class, unsigned> struct item { typedef none type; };
template <class First, class... Rest> struct item<list<First, Rest...>, 0> { typedef First type; };
template <class First, class... Rest, unsigned At> struct item<list<First, Rest...>, At> : item<list<Rest...>, At - 1> {};
template <class Type, unsigned At> using part = typename item<typename parts_of<Type>::type, At>::type;
// Reads the name, less its template arguments, off "... [with Type = a::B<int>]".
template <class Type> __host__ __device__ constexpr bool has_name(const char *name) {
  const char *text = __PRETTY_FUNCTION__;
  int at = sizeof __PRETTY_FUNCTION__ - 3, left = 0;
  for (int depth = 0; at > 0 && (depth || text[at] == '>' || text[at] == ' '); --at)
    if (text[at] == '\'' && text[at - 2] == '\'') at -= 2;
    else depth += (text[at] == '>' && text[at - 1] != '-') - (text[at] == '<');
  while (name[left]) ++left;
  while (left && at > 0 && text[at] == name[left - 1]) --left, --at;
  return !left && (text[at] == ' ' || text[at] == ':') && !same<Type, const Type>;
}
// A tag defines a friend that only the tagged type finds.
template <unsigned Id, class... Parameters> struct made {};
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1301
#endif
template <class Type> struct key { friend constexpr __host__ __device__ auto made_of(key); };
// nvcc 12.4 must meet the declaration in the base before this definition.
template <class Type, class Made> struct tag : key<Type> {
  friend constexpr __host__ __device__ auto made_of(key<Type>) { return Made(); }
};
// The result's type is spelled plainly, since nvcc repeats that spelling in the host's stub.
template <class Made> struct tagger {
#ifdef __NVCC__
#pragma nv_diagnostic pop
#pragma nv_exec_check_disable
#endif
  template <class Lambda, unsigned = sizeof(tag<Lambda, Made>)> __host__ __device__ constexpr Lambda operator->*(Lambda lambda) const {
    return static_cast<Lambda &&>(lambda);
  }
};
template <class Made, unsigned Id> struct unmade { typedef none type; };
template <unsigned Id, class... Parameters> struct unmade<made<Id, Parameters...>, Id> { typedef list<Parameters...> type; };
template <class Type, unsigned Id, class = void> struct origin_of { typedef none type; };
template <class Type, unsigned Id> struct origin_of<Type, Id, decltype(void(made_of(key<Type>())))>
    : unmade<decltype(made_of(key<Type>())), Id> {};
template <class Type, unsigned Id> using origin = typename origin_of<Type, Id>::type;
template <class Type, unsigned Id> constexpr bool has_tag = !same<origin<Type, Id>, none>;
// No value of `__maxnreg__` means "none". So a cap comes from a friend declaration of the one
// instantiation, which nvcc must not read before it has declared that instantiation itself.
template <class Cap> __host__ __device__ void complete() { (void)sizeof(Cap); }
template <class Cap> struct later {
  static constexpr void (*then)() = &complete<Cap>;
  static constexpr int zero = then ? 0 : 0;
};
} // namespace regopt
#else
#define REGOPT_TAG(...)
#define REGOPT_TAG_CLASS(...)
#endif
