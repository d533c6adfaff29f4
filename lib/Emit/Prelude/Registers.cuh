#ifdef __CUDA_ARCH__
#define REGOPT_SELECT(access, name, rank) \
  (::regopt::subscript<::regopt::access<::regopt::selection<decltype((name)), rank>>, rank, 1>().of(name))
#define REGOPT_READ(name, rank) REGOPT_SELECT(read_copy, name, rank)
#define REGOPT_UPDATE(name, rank) REGOPT_SELECT(updater, name, rank)
#define REGOPT_MODIFY(name, rank) REGOPT_SELECT(written_back, name, rank)
namespace regopt {
template <class Type> REGOPT_INLINE void copy_if(bool wanted, const Type &to, const Type &from) {
  words_of<Type> kept, given;
  kept.load(to);
  given.load(from);
  REGOPT_UNROLL for (unsigned at = 0; at < words_of<Type>::count; ++at) {
    const typename words_of<Type>::word one = given.words[at], other = kept.words[at];
    kept.words[at] = wanted ? one : other;
  }
  kept.store(to);
}
// An element chosen at run time, reached by visiting all with constant indices.
template <int Left> struct visitor {
  template <bool Stores, class Part, class Type>
  static REGOPT_INLINE void visit(Part &part, const unsigned *chosen, bool hit, bool first, const Type &held) {
    REGOPT_UNROLL for (unsigned at = 0; at < dimension<Part>::extent; ++at)
      visitor<Left - 1>::template visit<Stores>(element_of(part, at), chosen + 1, hit & (*chosen == at), first && !at, held);
  }
};
template <> struct visitor<0> {
  template <bool Stores, class Type>
  static REGOPT_INLINE void visit(const Type &part, const unsigned *, bool hit, bool first, const Type &held) {
    if (Stores) copy_if(hit, part, held);
    else if (first) copy_value(held, part);
    else copy_if(hit, held, part);
  }
};
template <class Reference, int Rank> struct selection;
template <class Array, int Rank> struct selection<Array &, Rank> {
  typedef typename innermost<Array, Rank>::type type;
  Array *all;
  unsigned chosen[Rank];
  REGOPT_INLINE void load(const type &to) const { visitor<Rank>::template visit<false>(*all, chosen, true, true, to); }
  REGOPT_INLINE void store(const type &from) const { visitor<Rank>::template visit<true>(*all, chosen, true, true, from); }
};
// What the last subscript gives. Each lives until its statement ends.
template <class Selection> struct read_copy {
  typedef typename Selection::type type;
  typedef type &result;
  Selection element;
  room_for<type> held;
  REGOPT_INLINE result get() { element.load(*held); return *held; }
};
template <class Selection> struct written_back : read_copy<Selection> {
  REGOPT_INLINE ~written_back() { this->element.store(*this->held); }
};
template <class Selection> struct updater {
  typedef typename Selection::type type;
  typedef updater &result;
  Selection element;
  REGOPT_INLINE result get() { return *this; }
  REGOPT_INLINE type operator=(type given) { element.store(given); return given; }
#define REGOPT_OPERATOR(head, action) \
  head { type held; element.load(held); const type outcome = action; element.store(held); return outcome; }
#define REGOPT_COMPOUND(op) \
  REGOPT_OPERATOR(template <class Other> REGOPT_INLINE type operator op(Other other), held op other)
  REGOPT_COMPOUND(+=) REGOPT_COMPOUND(-=) REGOPT_COMPOUND(*=) REGOPT_COMPOUND(/=) REGOPT_COMPOUND(%=)
  REGOPT_COMPOUND(&=) REGOPT_COMPOUND(|=) REGOPT_COMPOUND(^=) REGOPT_COMPOUND(<<=) REGOPT_COMPOUND(>>=)
  REGOPT_OPERATOR(REGOPT_INLINE type operator++(), ++held) REGOPT_OPERATOR(REGOPT_INLINE type operator++(int), held++)
  REGOPT_OPERATOR(REGOPT_INLINE type operator--(), --held) REGOPT_OPERATOR(REGOPT_INLINE type operator--(int), held--)
};
template <class Access, int Rank, int Depth> struct subscript : subscript<Access, Rank, Depth + 1> {
  template <class Array> REGOPT_INLINE subscript &of(Array &all) { this->access.element.all = address_of(all); return *this; }
  template <class Index> REGOPT_INLINE subscript<Access, Rank, Depth + 1> &operator[](Index at) {
    this->access.element.chosen[Depth - 1] = (unsigned)at;
    return *this;
  }
};
template <class Access, int Rank> struct subscript<Access, Rank, Rank> {
  Access access;
  template <class Array> REGOPT_INLINE subscript &of(Array &all) { this->access.element.all = address_of(all); return *this; }
  template <class Index> REGOPT_INLINE typename Access::result operator[](Index at) {
    access.element.chosen[Rank - 1] = (unsigned)at;
    return access.get();
  }
};
} // namespace regopt
#else
#define REGOPT_READ(name, rank) name
#define REGOPT_UPDATE(name, rank) name
#define REGOPT_MODIFY(name, rank) name
#endif
