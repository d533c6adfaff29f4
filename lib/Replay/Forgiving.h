// The steps of a comparison that touch each word. To forgive a difference is to
// put the expected value in its place, so that whatever still differs at the
// end counts, whether or not anything is known of it. The GPU runs this code;
// the tests run it on the host.
#ifndef REGOPT_REPLAY_FORGIVING_H
#define REGOPT_REPLAY_FORGIVING_H

#include "Replay/Marks.h"

#include <cfloat>
#include <cmath>
#include <cstring>

#ifdef __CUDACC__
#define REGOPT_ANYWHERE __host__ __device__
#else
#define REGOPT_ANYWHERE
#endif

namespace regopt::replay {

/// The stretch of one allocation that the kernel stores to.
struct Window {
  const uint32_t *Expected = nullptr;
  uint32_t *Actual = nullptr;
  const Mark *Marks = nullptr;
  uint64_t Words = 0;

  /// How many words the number that starts at Word has; 0 when none does.
  REGOPT_ANYWHERE unsigned widthAt(uint64_t Word) const {
    const unsigned Holds = Marks[Word] & ContentMask;
    if (Holds == DoubleLow && Word + 1 < Words &&
        (Marks[Word + 1] & ContentMask) == DoubleHigh)
      return 2;
    return Holds == WholeFloat;
  }
};

REGOPT_ANYWHERE inline double numberAt(const uint32_t *At, unsigned Width) {
  float Single = 0;
  double Double = 0;
  if (Width == 1)
    memcpy(&Single, At, sizeof(Single));
  else
    memcpy(&Double, At, sizeof(Double));
  return Width == 1 ? Single : Double;
}

/// A sum that cancels keeps the rounding error of its terms, so a small value
/// is judged by the nearest others from the same site. Their geometric mean
/// lets no huge one excuse it.
REGOPT_ANYWHERE inline double typicalNear(const Window &In, uint64_t Word,
                                          unsigned Width) {
  constexpr int Enough = 16, Reach = 1024;
  int Exponents = 0, Count = 0;
  for (int Step = 2; Step < 2 * Reach && Count < Enough; ++Step) {
    const uint64_t Other = Word + (Step % 2 ? Step / 2 : -Step / 2);
    if (Other >= In.Words || In.Marks[Other] != In.Marks[Word] ||
        !In.widthAt(Other))
      continue;
    const double Size = fabs(numberAt(In.Expected + Other, Width));
    if (Size > 0 && Size <= DBL_MAX) {
      Exponents += ilogb(Size);
      ++Count;
    }
  }
  return Count ? ldexp(1.0, Exponents / Count) : 0;
}

/// Returns the relative error of the number that starts at Word, and forgives
/// it if its site is allowed that much. Negative when no number starts there or
/// it has the right bits; infinite when rounding cannot explain it.
REGOPT_ANYWHERE inline double forgiveNumber(const Window &In, uint64_t Word,
                                            const double *Allowed) {
  const unsigned Width = In.widthAt(Word);
  const uint64_t Last = Word + Width - 1;
  if (!Width || (In.Expected[Word] == In.Actual[Word] &&
                 In.Expected[Last] == In.Actual[Last]))
    return -1;
  const double Want = numberAt(In.Expected + Word, Width);
  const double Got = numberAt(In.Actual + Word, Width);
  const double Gap = fabs(Want - Got);
  if (!(Gap <= DBL_MAX))
    return HUGE_VAL;
  // Zeros of two signs differ too, if by less than any other numbers.
  const double Error = Gap == 0 ? DBL_EPSILON / 2
                                : Gap / fmax(fmax(fabs(Want), fabs(Got)),
                                             typicalNear(In, Word, Width));
  if (Error <= Allowed[In.Marks[Word] >> ContentBits]) {
    In.Actual[Word] = In.Expected[Word];
    In.Actual[Last] = In.Expected[Last];
  }
  return Error;
}

/// Up to a word of an item in a queue. An item's cells follow one another.
struct Cell {
  const unsigned char *Expected = nullptr;
  unsigned char *Actual = nullptr;
  /// Items may change places with those of the same group alone.
  uint32_t Group = 0;
  uint16_t Bytes = 0;
  bool StartsItem = true;
};

/// Added up over all the items of a queue.
struct Tally {
  /// The expected items' hashes less the actual ones'. Zero, but for a chance
  /// of 2^-64, only when the items are the same in some order.
  unsigned long long Imbalance = 0;
  /// How many are not the item that was expected in their place.
  unsigned long long Moved = 0;
};

/// The last step of SplitMix64.
REGOPT_ANYWHERE inline uint64_t scrambled(uint64_t Bits) {
  Bits = (Bits ^ Bits >> 30) * 0xbf58476d1ce4e5b9;
  Bits = (Bits ^ Bits >> 27) * 0x94d049bb133111eb;
  return Bits ^ Bits >> 31;
}

/// Adds the item that starts at Cells[First], if one does.
REGOPT_ANYWHERE inline void tallyItem(const Cell *Cells, uint64_t Count,
                                      uint64_t First, Tally &Sum) {
  if (!Cells[First].StartsItem)
    return;
  uint64_t Want = scrambled(Cells[First].Group + 1ULL), Got = Want;
  uint64_t At = First;
  do {
    const Cell &Each = Cells[At++];
    for (unsigned I = 0; I < Each.Bytes; ++I) {
      Want += uint64_t(Each.Expected[I]) << 8 * I;
      Got += uint64_t(Each.Actual[I]) << 8 * I;
    }
    Want = scrambled(Want);
    Got = scrambled(Got);
  } while (At < Count && !Cells[At].StartsItem);
  Sum.Imbalance += Want - Got;
  Sum.Moved += Want != Got;
}

REGOPT_ANYWHERE inline void forgiveCell(const Cell &Which) {
  for (unsigned I = 0; I < Which.Bytes; ++I)
    Which.Actual[I] = Which.Expected[I];
}

} // namespace regopt::replay

#endif
