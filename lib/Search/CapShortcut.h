// Spares NVVM the candidates that differ from an earlier one only in their cap.
// In about half of all kernels NVVM does no more than pass a cap on to ptxas.
// In the others it recomputes values to fit, so each kernel has to show which
// it is.
#ifndef REGOPT_SEARCH_CAPSHORTCUT_H
#define REGOPT_SEARCH_CAPSHORTCUT_H

#include "Search/Candidate.h"

#include <mutex>

namespace regopt::search {

/// Thread-safe.
class CapShortcut {
public:
  /// NVVM made Ptx of Plan, and Symbol is the kernel there. It counts from the
  /// next round, so that no result depends on the order of threads.
  void learn(const Candidate &Plan, llvm::StringRef Symbol,
             llvm::StringRef Ptx);
  void endRound();
  /// It has given PTX that NVVM does not.
  void distrust();

  /// What NVVM would make of Plan, or empty. That takes the PTX of the same
  /// directives under another cap, and a cap as tight that changed nothing.
  std::string ptxFor(const Candidate &Plan) const;

private:
  /// The candidates that differ only in the number of their cap.
  struct Family {
    Candidate Shape;
    /// The PTX around that number.
    std::string Before, After;
    std::vector<Budget> Caps;
  };

  mutable std::mutex Mutex;
  std::vector<Family> Known, Learned;
  bool CapMatters = false;
};

} // namespace regopt::search

#endif
