// Choices that depend on the seed alone, whatever the compiler and library.
#ifndef REGOPT_TEST_RANDOM_RANDOM_H
#define REGOPT_TEST_RANDOM_RANDOM_H

#include <initializer_list>
#include <random>
#include <vector>

namespace regopt {

class Random {
public:
  explicit Random(unsigned Seed) : Engine(Seed) {}

  unsigned below(unsigned Limit) { return Engine() % Limit; }
  unsigned between(unsigned Least, unsigned Most) {
    return Least + below(Most - Least + 1);
  }
  bool oneIn(unsigned Count) { return below(Count) == 0; }

  template <class T> T pick(std::initializer_list<T> Choices) {
    return Choices.begin()[below(Choices.size())];
  }
  template <class T> const T &pick(const std::vector<T> &Choices) {
    return Choices[below(Choices.size())];
  }

private:
  std::mt19937 Engine;
};

} // namespace regopt

#endif
