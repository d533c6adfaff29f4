#ifdef __CUDA_ARCH__
#define REGOPT_RENAMED(name) regopt_was_##name
#define REGOPT_IN_SHARED(name, threads, rank, alignment, initialised) \
  __shared__ ::regopt::shared_copies<decltype(regopt_was_##name), threads, rank, alignment> regopt_copies_##name; \
  auto &&name = regopt_copies_##name.mine(regopt_was_##name, initialised); (void)name
// Launch bounds stop a block that is too large for a kernel's own memory. A
// device function may have callers that have none.
#define REGOPT_CHECK_BLOCK(threads) if (blockDim.x * blockDim.y * blockDim.z > (threads)) __trap()
#define REGOPT_PARKING(threads, words) __shared__ ::regopt::parking<threads, words> regopt_parking
#define REGOPT_PARK(offset, ...) regopt_parking.template transfer<true, offset>(__VA_ARGS__)
#define REGOPT_UNPARK(offset, ...) regopt_parking.template transfer<false, offset>(__VA_ARGS__)
#define REGOPT_PARK_UNTIL_EXIT(guard, offset, ...) REGOPT_PARK(offset, __VA_ARGS__); \
  auto guard##_action = [&] { REGOPT_UNPARK(offset, __VA_ARGS__); }; \
  ::regopt::on_exit<decltype(guard##_action)> guard{guard##_action, true}
#define REGOPT_UNPARK_NOW(guard) guard.run()
namespace regopt {
REGOPT_INLINE unsigned thread_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
// Cell c of thread t is at c * Threads + t, and a cell is an odd number of
// banks wide, so a warp meets no conflict whichever elements it picks.
template <class Element, unsigned Threads, unsigned Alignment> struct cells {
  static const unsigned unit = Alignment > alignof(Element) ? (Alignment > 4 ? Alignment : 4)
                                                            : (alignof(Element) > 4 ? alignof(Element) : 4);
  static const unsigned width = ((sizeof(Element) + unit - 1) / unit | 1) * unit;
  static const unsigned packed = sizeof(Element) <= 2 ? 4 / sizeof(Element) : 1;
  static REGOPT_INLINE Element &at(unsigned char *mine, unsigned flat) {
    return *(Element *)(void *)(mine + flat / packed * (width * Threads) + flat % packed * sizeof(Element));
  }
};
template <class Cells, class Part, int Rank> struct shared_view {
  typedef shared_view<Cells, typename dimension<Part>::element, Rank - 1> inner;
  typedef shared_view result;
  unsigned char *mine;
  unsigned flat;
  static REGOPT_INLINE result make(unsigned char *mine, unsigned flat) { return result{mine, flat}; }
  template <class Index> REGOPT_INLINE typename inner::result operator[](Index at) const {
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
    REGOPT_UNROLL for (unsigned at = 0; at < dimension<Part>::extent; ++at) inner::fill(to[at], element_of(from, at));
  }
};
template <class Cells, class Part> struct shared_view<Cells, Part, 0> {
  typedef Part &result;
  static REGOPT_INLINE result make(unsigned char *mine, unsigned flat) { return Cells::at(mine, flat); }
  static REGOPT_INLINE void fill(result to, Part &from) { copy_value(to, from); }
};
template <class Type, unsigned Threads, int Rank, unsigned Alignment> struct shared_copies {
  typedef typename innermost<Type, Rank>::type element;
  typedef cells<element, Threads, Alignment> layout;
  typedef shared_view<layout, Type, Rank> view;
  alignas(layout::unit) unsigned char
      bytes[(sizeof(Type) / sizeof(element) + layout::packed - 1) / layout::packed * layout::width * Threads];
  REGOPT_INLINE typename view::result mine(Type &initial, bool initialised) {
    typename view::result copy = view::make(bytes + thread_in_block() * layout::width, 0);
    if (initialised) view::fill(copy, initial);
    return copy;
  }
};
template <unsigned Threads, unsigned Words> struct parking {
  unsigned words[Words][Threads];
  template <bool Parks, unsigned Offset> REGOPT_INLINE void transfer() {}
  template <bool Parks, unsigned Offset, class Type, class... Rest>
  REGOPT_INLINE void transfer(const Type &held, const Rest &...rest) {
    const unsigned count = (sizeof(Type) + 3) / 4, thread = thread_in_block();
    static_assert(Offset + count <= Words, "a parked variable has grown: run regopt again");
    unsigned copy[count] = {};
    if (Parks) memcpy(copy, (const void *)address_of(held), sizeof(Type));
    REGOPT_UNROLL for (unsigned at = 0; at < count; ++at) {
      volatile unsigned &word = words[Offset + at][thread];
      if (Parks) word = copy[at];
      else copy[at] = word;
    }
    if (!Parks) memcpy((void *)address_of(held), copy, sizeof(Type));
    transfer<Parks, Offset + count>(rest...);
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
#define REGOPT_CHECK_BLOCK(threads) (void)0
#define REGOPT_PARKING(...) (void)0
#define REGOPT_PARK(...) (void)0
#define REGOPT_UNPARK(...) (void)0
#define REGOPT_PARK_UNTIL_EXIT(...) (void)0
#define REGOPT_UNPARK_NOW(guard) (void)0
#endif
