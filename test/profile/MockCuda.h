// A driver and a CUPTI in one library, as far as the profile library uses them.
//
// It has an sm_90 with 132 SMs and an sm_80 with 108. $MOCK_CUPTI and
// $MOCK_DRIVER set the versions, and $MOCK_SUBSCRIBE what cuptiSubscribe gives.
#ifndef REGOPT_TEST_MOCKCUDA_H
#define REGOPT_TEST_MOCKCUDA_H

#include "Model/Geometry.h"

namespace mock {

struct Launch {
  const char *Symbol = nullptr;
  unsigned Registers = 16, StaticSharedBytes = 0, Gpu = 0;
  regopt::Geometry Size;
  /// 0 for a kernel that never ends.
  uint64_t Nanoseconds = 1000;
  /// It starts that long before the last launch has ended.
  uint64_t Overlap = 0;
  unsigned Stream = 0;
  /// The second of two; the first is 7.
  int Argument = 0;
  /// It is a further node of the graph that was launched last.
  bool IsNode = false;
  /// It is reported after the next launch, as one on another stream may be.
  bool IsLate = false;
};

/// Loads the library that CUDA_INJECTION64_PATH names, and makes a context.
void start();
void launch(const Launch &Call);
void drop(size_t Records);
/// Another profiler registers its own buffers.
void steal();
void failFatally();
/// Returns when the library's thread has written what has happened so far.
void awaitFlush();

} // namespace mock

#endif
