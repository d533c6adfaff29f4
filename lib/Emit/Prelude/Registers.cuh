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
// Reaches an element chosen at run time by visiting all with constant indices.
template <int Left> struct visitor {
  template <class Part, class Action>
  static REGOPT_INLINE void visit(Part &part, const unsigned *chosen, bool hit, bool first, Action action) {
    REGOPT_UNROLL for (unsigned at = 0; at < dimension<Part>::extent; ++at)
      visitor<Left - 1>::visit(::regopt::element_of(part, at), chosen + 1, hit & (*chosen == at), first && !at, action);
  }
};
template <> struct visitor<0> {
  template <class Type, class Action>
  static REGOPT_INLINE void visit(Type &part, const unsigned *, bool hit, bool first, Action action) {
    action(part, hit, first);
  }
};
template <class Reference, int Rank> struct selection;
template <class Array, int Rank> struct selection<Array &, Rank> {
  typedef typename innermost<Array, Rank>::type type;
  Array *all;
  unsigned chosen[Rank];
  template <class Action> REGOPT_INLINE void each(Action action) const {
    visitor<Rank>::visit(*all, chosen, true, true, action);
  }
  REGOPT_INLINE void load(const type &to) const {
    each([&](type &part, bool hit, bool first) { first ? ::regopt::copy_value(to, part) : ::regopt::copy_if(hit, to, part); });
  }
  REGOPT_INLINE void store(const type &from) const {
    each([&](type &part, bool hit, bool) { ::regopt::copy_if(hit, part, from); });
  }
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
  template <class Change> REGOPT_INLINE type once(Change change) {
    type held;
    element.load(held);
    const type outcome = change(held);
    element.store(held);
    return outcome;
  }
  // A cheap change becomes one predicated instruction for each element.
  template <class Change> REGOPT_INLINE type predicated(Change change) {
    type held;
    element.load(held);
    element.each([&](type &part, bool hit, bool) {
      type changed = part;
      const type kept = part;
      change(changed);
      part = hit ? type(changed) : type(kept);
    });
    return change(held);
  }
#define REGOPT_COMPOUND(how, op) template <class Other> REGOPT_INLINE type operator op(Other other) { \
    return how([&](type &held) -> type { return held op other; }); }
#define REGOPT_STEP(op) \
  REGOPT_INLINE type operator op() { return predicated([](type &held) -> type { return op held; }); } \
  REGOPT_INLINE type operator op(int) { return predicated([](type &held) -> type { return held op; }); }
  REGOPT_COMPOUND(predicated, +=) REGOPT_COMPOUND(predicated, -=) REGOPT_COMPOUND(predicated, *=)
  REGOPT_COMPOUND(predicated, &=) REGOPT_COMPOUND(predicated, |=) REGOPT_COMPOUND(predicated, ^=)
  REGOPT_COMPOUND(once, /=) REGOPT_COMPOUND(once, %=) REGOPT_COMPOUND(once, <<=) REGOPT_COMPOUND(once, >>=)
  REGOPT_STEP(++) REGOPT_STEP(--)
};
template <class Access, int Rank, int Depth> struct subscript : subscript<Access, Rank, Depth + 1> {
  template <class Array> REGOPT_INLINE subscript &of(Array &all) { this->access.element.all = ::regopt::address_of(all); return *this; }
  REGOPT_INLINE subscript<Access, Rank, Depth + 1> &operator[](long long at) {
    this->access.element.chosen[Depth - 1] = (unsigned)at;
    return *this;
  }
};
template <class Access, int Rank> struct subscript<Access, Rank, Rank> {
  Access access;
  template <class Array> REGOPT_INLINE subscript &of(Array &all) { this->access.element.all = ::regopt::address_of(all); return *this; }
  REGOPT_INLINE typename Access::result operator[](long long at) {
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
