// The result of comparing two spans of memory, as the GPU writes it.
#ifndef REGOPT_TOOL_REPLAY_DIFFERENCE_H
#define REGOPT_TOOL_REPLAY_DIFFERENCE_H

namespace regopt::replay {

constexpr unsigned PageBytes = 4096;

struct Difference {
  /// How many bytes differ.
  unsigned long long Bytes = 0;
  /// The offsets between which they lie, in whole pages.
  unsigned long long Begin = ~0ULL;
  unsigned long long End = 0;
};

} // namespace regopt::replay

#endif
