#ifdef __CUDA_ARCH__
#define REGOPT_RENAMED(name) regopt_was_##name
// The layout is a part of the symbol, since two files may differ in it.
#define REGOPT_IN_SHARED(name, threads, or_more, rank, alignment, initialised) \
  REGOPT_COPIES(regopt_copies_##name##_##threads##_##rank##_##alignment, regopt_spare_##name, regopt_was_##name, \
                name, or_more, initialised, threads, rank, alignment)
#define REGOPT_COPIES(copies, spare, declared, name, or_more, initialised, ...) \
  __shared__ ::regopt::shared_copies<decltype(declared), __VA_ARGS__> copies; \
  ::regopt::spare_copy<decltype(copies), or_more> spare; \
  auto &&name = copies.mine(spare, declared, initialised); (void)name
#define REGOPT_PARKING(threads, or_more, words) struct regopt_lot; \
  typedef ::regopt::parking<regopt_lot, threads, words> regopt_parking; REGOPT_SPARE_##or_more(words)
#define REGOPT_FAIL_ABOVE(threads) if (REGOPT_BLOCK_SIZE > threads) __trap(), __builtin_unreachable()
#define REGOPT_SPARE_true(words) unsigned regopt_spare[words]
#define REGOPT_SPARE_false(words) enum { regopt_spare }
#define REGOPT_PARK(offset, ...) regopt_parking::template transfer<true, offset>(regopt_parking::mine(regopt_spare), __VA_ARGS__)
#define REGOPT_UNPARK(offset, ...) regopt_parking::template transfer<false, offset>(regopt_parking::mine(regopt_spare), __VA_ARGS__)
#define REGOPT_PARK_UNTIL_EXIT(guard, offset, ...) REGOPT_PARK(offset, __VA_ARGS__); \
  auto guard##_action = [&] { REGOPT_UNPARK(offset, __VA_ARGS__); }; \
  ::regopt::on_exit<decltype(guard##_action)> guard{guard##_action, true}
#define REGOPT_UNPARK_NOW(guard) guard.run()
namespace regopt {
REGOPT_INLINE unsigned thread_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
// A thread's first cell, and the bytes from one cell to the next. A block that
// is larger than expected has its cells in local memory.
struct seat { unsigned char *first; unsigned step; };
// Cell c of thread t is at c * Threads + t, and a cell is an odd number of
// banks wide, so a warp meets no conflict whichever elements it picks.
template <class Element, unsigned Alignment> struct cells {
  static const unsigned unit = Alignment > alignof(Element) ? (Alignment > 4 ? Alignment : 4)
                                                            : (alignof(Element) > 4 ? alignof(Element) : 4);
  static const unsigned width = ((sizeof(Element) + unit - 1) / unit | 1) * unit;
  static const unsigned packed = sizeof(Element) <= 2 ? 4 / sizeof(Element) : 1;
  static REGOPT_INLINE Element &at(seat mine, unsigned flat) {
    return *(Element *)(void *)(mine.first + flat / packed * mine.step + flat % packed * sizeof(Element));
  }
};
template <class Cells, class Part, int Rank> struct shared_view {
  typedef shared_view<Cells, typename dimension<Part>::element, Rank - 1> inner;
  typedef shared_view result;
  seat mine;
  unsigned flat;
  static REGOPT_INLINE result make(seat mine, unsigned flat) { return result{mine, flat}; }
  REGOPT_INLINE typename inner::result operator[](long long at) const {
    return inner::make(mine, flat * dimension<Part>::extent + (unsigned)at);
  }
  struct cursor {
    const shared_view *over;
    unsigned at;
    REGOPT_INLINE typename inner::result operator*() const { return (*over)[at]; }
    REGOPT_INLINE void operator++() { ++at; }
    REGOPT_INLINE bool operator!=(cursor other) const { return at != other.at; }
  };
  REGOPT_INLINE cursor begin() const { return {this, 0}; }
  REGOPT_INLINE cursor end() const { return {this, dimension<Part>::extent}; }
  static REGOPT_INLINE void fill(result to, Part &from) {
    REGOPT_UNROLL for (unsigned at = 0; at < dimension<Part>::extent; ++at) inner::fill(to[at], ::regopt::element_of(from, at));
  }
};
template <class Cells, class Part> struct shared_view<Cells, Part, 0> {
  typedef Part &result;
  static REGOPT_INLINE result make(seat mine, unsigned flat) { return Cells::at(mine, flat); }
  static REGOPT_INLINE void fill(result to, Part &from) { ::regopt::copy_value(to, from); }
};
template <class Copies, bool Needed> struct spare_copy {};
template <class Copies> struct spare_copy<Copies, true> { alignas(Copies::layout::unit) unsigned char bytes[Copies::each]; };
template <class Type, unsigned Threads, int Rank, unsigned Alignment> struct shared_copies {
  typedef typename innermost<Type, Rank>::type element;
  typedef cells<element, Alignment> layout;
  typedef shared_view<layout, Type, Rank> view;
  static const unsigned each = (sizeof(Type) / sizeof(element) + layout::packed - 1) / layout::packed * layout::width;
  alignas(layout::unit) unsigned char bytes[each * Threads];
  REGOPT_INLINE seat find(spare_copy<shared_copies, false> &) {
    return {bytes + thread_in_block() * layout::width, layout::width * Threads};
  }
  REGOPT_INLINE seat find(spare_copy<shared_copies, true> &spare) {
    spare_copy<shared_copies, false> none;
    return REGOPT_BLOCK_SIZE <= Threads ? find(none) : seat{spare.bytes, layout::width};
  }
  template <class Spare> REGOPT_INLINE typename view::result mine(Spare &spare, Type &initial, bool initialised) {
    typename view::result copy = view::make(find(spare), 0);
    if (initialised) view::fill(copy, initial);
    return copy;
  }
};
template <class Owner, unsigned Threads, unsigned Words> struct parking {
  static REGOPT_INLINE seat mine(int) {
    __shared__ unsigned words[Words][Threads];
    return {(unsigned char *)&words[0][thread_in_block()], 4 * Threads};
  }
  static REGOPT_INLINE seat mine(unsigned (&spare)[Words]) {
    return REGOPT_BLOCK_SIZE <= Threads ? mine(0) : seat{(unsigned char *)spare, 4};
  }
  template <bool Parks, unsigned Offset> static REGOPT_INLINE void transfer(seat) {}
  template <bool Parks, unsigned Offset, class Type, class... Rest>
  static REGOPT_INLINE void transfer(seat own, const Type &held, const Rest &...rest) {
    const unsigned count = (sizeof(Type) + 3) / 4;
    static_assert(Offset + count <= Words, "a parked variable has grown: run regopt again");
    unsigned copy[count] = {};
    if (Parks) memcpy(copy, (const void *)::regopt::address_of(held), sizeof(Type));
    REGOPT_UNROLL for (unsigned at = 0; at < count; ++at) {
      volatile unsigned &word = *(unsigned *)(void *)(own.first + (Offset + at) * own.step);
      if (Parks) word = copy[at];
      else copy[at] = word;
    }
    if (!Parks) memcpy((void *)::regopt::address_of(held), copy, sizeof(Type));
    transfer<Parks, Offset + count>(own, rest...);
  }
};
template <class Action> struct on_exit {
  Action &action;
  bool pending;
  REGOPT_INLINE void run() { if (pending) action(); pending = false; }
  REGOPT_INLINE ~on_exit() { run(); }
};
} // namespace regopt
#else
#define REGOPT_RENAMED(name) name
#define REGOPT_IN_SHARED(...) (void)0
#define REGOPT_FAIL_ABOVE(threads) (void)0
#define REGOPT_PARKING(...) (void)0
#define REGOPT_PARK(...) (void)0
#define REGOPT_UNPARK(...) (void)0
#define REGOPT_PARK_UNTIL_EXIT(...) (void)0
#define REGOPT_UNPARK_NOW(guard) (void)0
#endif
