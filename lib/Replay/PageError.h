// How far two pages of untyped memory are apart, read as floating point. The
// GPU runs this code; the tests run it on the host.
#ifndef REGOPT_REPLAY_PAGEERROR_H
#define REGOPT_REPLAY_PAGEERROR_H

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define REGOPT_ANYWHERE __host__ __device__
#else
#define REGOPT_ANYWHERE
#endif

namespace regopt::replay {

constexpr unsigned PageBytes = 4096;

template <typename T>
REGOPT_ANYWHERE T element(const char *Page, unsigned Index) {
  T Value;
  memcpy(&Value, Page + Index * sizeof(T), sizeof(T));
  return Value;
}

/// The low half of a double, read as a float, is zero or has a random exponent.
/// Without this test a wrong float would pass as the last bits of a double.
REGOPT_ANYWHERE inline bool mayHoldDoubles(const char *Page, unsigned Bytes) {
  unsigned Pairs = 0, UnlikeFloats = 0;
  for (unsigned I = 0; I < Bytes / 8; ++I) {
    if (!element<uint32_t>(Page, 2 * I + 1))
      continue;
    float Low = fabsf(element<float>(Page, 2 * I));
    ++Pairs;
    UnlikeFloats += !(Low > 1e-12F && Low < 1e12F);
  }
  return UnlikeFloats * 4 > Pairs;
}

template <typename Real, typename Bits>
REGOPT_ANYWHERE double errorAs(const char *Expected, const char *Actual,
                               unsigned Bytes, double SmallestNormal) {
  unsigned Count = Bytes / sizeof(Real);
  for (unsigned I = Count * sizeof(Real); I < Bytes; ++I)
    if (Expected[I] != Actual[I])
      return HUGE_VAL;

  // A sum that cancels keeps the rounding error of its terms, so a small value
  // is judged by the size of those around it. The geometric mean lets no huge
  // neighbour excuse it.
  long long Exponents = 0, Normals = 0;
  for (unsigned I = 0; I < Count; ++I) {
    double Size = fabs(double(element<Real>(Expected, I)));
    if (Size >= SmallestNormal && Size <= DBL_MAX) {
      Exponents += ilogb(Size);
      ++Normals;
    }
  }
  double Typical = Normals ? ldexp(1.0, int(Exponents / Normals)) : 0;

  double Worst = 0;
  for (unsigned I = 0; I < Count; ++I) {
    if (element<Bits>(Expected, I) == element<Bits>(Actual, I))
      continue;
    double Want = element<Real>(Expected, I), Got = element<Real>(Actual, I);
    double Gap = fabs(Want - Got), Size = fmax(fabs(Want), fabs(Got));
    // Small integers read as subnormals, negative ones as NaNs.
    if (!(Gap <= DBL_MAX) || (Gap > 0 && Size < SmallestNormal))
      return HUGE_VAL;
    if (Gap > 0)
      Worst = fmax(Worst, Gap / fmax(Size, Typical));
  }
  return Worst;
}

/// The largest relative error, as floats or as doubles. Infinite when the
/// pages differ in a way that rounding cannot explain.
REGOPT_ANYWHERE inline double pageError(const char *Expected,
                                        const char *Actual, unsigned Bytes) {
  double Error = errorAs<float, uint32_t>(Expected, Actual, Bytes, FLT_MIN);
  if (!mayHoldDoubles(Expected, Bytes))
    return Error;
  return fmin(Error,
              errorAs<double, uint64_t>(Expected, Actual, Bytes, DBL_MIN));
}

} // namespace regopt::replay

#endif
