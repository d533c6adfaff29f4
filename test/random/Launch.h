// The one launch that every random kernel gets, on the CPU and on a GPU:
// kernel<<<1, Block>>>(const unsigned *in, unsigned *out, unsigned salt), or
// with one parameter that is the start of Arguments.
#ifndef REGOPT_TEST_RANDOM_LAUNCH_H
#define REGOPT_TEST_RANDOM_LAUNCH_H

#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

namespace regopt::launch {

constexpr unsigned Block[] = {5, 4, 2};
constexpr unsigned Threads = Block[0] * Block[1] * Block[2];
constexpr unsigned InputWords = 256;
constexpr unsigned OutputWordsPerThread = 4;
constexpr unsigned OutputWords = Threads * OutputWordsPerThread;
constexpr uint32_t Salt = 0x9e3779b9;

struct Arguments {
  uint64_t In, Out;
  uint32_t Words[4] = {Salt, 0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f};
};

inline std::vector<uint32_t> input() {
  std::mt19937 Engine(Salt); // NOLINT(bugprone-random-generator-seed)
  std::vector<uint32_t> Words(InputWords);
  for (uint32_t &Word : Words)
    Word = Engine();
  return Words;
}

/// Prints a line for each thread, so that two runs can be compared by diff.
inline void print(const char *Kernel, const std::vector<uint32_t> &Output) {
  for (unsigned Thread = 0; Thread < Threads; ++Thread) {
    std::printf("%s thread %u:", Kernel, Thread);
    for (unsigned I = 0; I < OutputWordsPerThread; ++I)
      std::printf(" %08x", Output[Thread * OutputWordsPerThread + I]);
    std::putchar('\n');
  }
}

} // namespace regopt::launch

#endif
