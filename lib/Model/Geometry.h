// The sizes of one launch. The replay library includes this file, so it uses
// nothing of LLVM's.
#ifndef REGOPT_MODEL_GEOMETRY_H
#define REGOPT_MODEL_GEOMETRY_H

#include <array>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <optional>
#include <string>

namespace regopt {

struct Geometry {
  std::array<unsigned, 3> Grid = {1, 1, 1}, Block = {1, 1, 1};
  /// The dynamic part.
  unsigned SharedBytes = 0;

  uint64_t blocks() const { return uint64_t(Grid[0]) * Grid[1] * Grid[2]; }
  unsigned threads() const { return Block[0] * Block[1] * Block[2]; }
  auto operator<=>(const Geometry &) const = default;

  /// The same threads in blocks of that many, as `launch threads` has them.
  /// Emit/Prelude/Launch.cuh does the same in the program.
  Geometry inBlocksOf(unsigned Threads) const {
    if (!Threads || threads() % Threads)
      return *this;
    Geometry Split = *this;
    unsigned Left = threads() / Threads;
    for (size_t Axis : {2, 1, 0}) {
      const unsigned By = std::gcd(Left, Block[Axis]);
      if (uint64_t(Grid[Axis]) * Block[Axis] > INT32_MAX ||
          (Axis && Grid[Axis] * By > UINT16_MAX))
        return *this;
      Split.Grid[Axis] *= By;
      Split.Block[Axis] /= By;
      Left /= By;
    }
    return Split;
  }

  /// "264 blocks of 128 threads".
  std::string describe() const {
    return std::to_string(blocks()) + (blocks() == 1 ? " block" : " blocks") +
           " of " + std::to_string(threads()) + " threads" +
           (SharedBytes ? " and " + std::to_string(SharedBytes) + " bytes"
                        : "");
  }

  /// The seven numbers, as decode reads them.
  std::string encode() const {
    std::string Text;
    for (const std::array<unsigned, 3> &Extents : {Grid, Block})
      for (unsigned Extent : Extents)
        Text += std::to_string(Extent) + ' ';
    return Text + std::to_string(SharedBytes);
  }
  static std::optional<Geometry> decode(const std::string &Text) {
    Geometry Read;
    auto &[Grid, Block, Bytes] = Read;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    if (std::sscanf(Text.c_str(), "%u %u %u %u %u %u %u", &Grid[0], &Grid[1],
                    &Grid[2], &Block[0], &Block[1], &Block[2], &Bytes) != 7)
      return std::nullopt;
    return Read;
  }
};

} // namespace regopt

#endif
