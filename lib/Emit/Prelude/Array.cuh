#ifdef __CUDA_ARCH__
namespace regopt {
// One dimension of a built-in array or of a std::array.
template <class Array> struct dimension;
template <class Type, size_type Size> struct dimension<Type[Size]> {
  typedef Type element;
  static const unsigned extent = Size;
};
template <template <class, size_type> class Array, class Type, size_type Size>
struct dimension<Array<Type, Size>> : dimension<Type[Size]> {};
template <template <class, size_type> class Array, class Type, size_type Size>
struct dimension<const Array<Type, Size>> : dimension<const Type[Size]> {};
template <class Array, int Rank> struct innermost : innermost<typename dimension<Array>::element, Rank - 1> {};
template <class Type> struct innermost<Type, 0> { typedef Type type; };
template <class Array> REGOPT_INLINE typename dimension<Array>::element &element_of(Array &all, unsigned at) {
  return ((typename dimension<Array>::element *)::regopt::address_of(all))[at];
}
} // namespace regopt
#endif
