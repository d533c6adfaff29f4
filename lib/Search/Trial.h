// A candidate on its way through the search, and the two services that the
// search needs: something that compiles and something that judges.
#ifndef REGOPT_SEARCH_TRIAL_H
#define REGOPT_SEARCH_TRIAL_H

#include "Search/Candidate.h"
#include "llvm/Support/Error.h"

namespace regopt::search {

/// One build of the kernel.
struct Binary {
  /// A cubin that the driver can load, and the kernel's name in it.
  std::string File, Symbol;
  /// Equal for builds that cannot differ in speed.
  uint64_t CodeHash = 0;
  unsigned Registers = 0;
  unsigned SharedBytes = 0;
  unsigned StackBytes = 0;
  unsigned SpillStoreBytes = 0;
  unsigned SpillLoadBytes = 0;
  double Occupancy = 0;
  /// The estimated time, as a multiple of the original's.
  double Estimate = 0;
  /// What the kernel does that a replay cannot repeat, or empty.
  std::string Unreplayable;
  bool HasDynamicShared = false;

  bool spills() const { return SpillStoreBytes || SpillLoadBytes; }
  bool usesLocalMemory() const { return spills() || StackBytes; }
};

enum class Outcome {
  /// Compiled, and not judged yet.
  Built,
  Ok,
  /// It does not compile, load or launch.
  Failed,
  OverBudget,
  Differs,
  Faulted,
  Hung,
};

struct Trial {
  Candidate Plan;
  Binary Code;
  Outcome Status = Outcome::Built;
  /// Why it was dropped.
  std::string Reason;
  /// Lower is better. Milliseconds, when measured.
  double Cost = 0;
  /// The standard error of Cost.
  double Noise = 0;

  bool isOk() const { return Status == Outcome::Ok; }
};

class Compiler {
public:
  virtual ~Compiler() = default;
  /// The result is Built or Failed. Its plan lacks the pragmas that turned out
  /// not to be allowed. Several threads call it at once.
  virtual Trial compile(const Candidate &Plan, double TimeoutSeconds) = 0;
};

enum class Care {
  Quick,
  Close,
  /// As close, and to be shown: the costs need not compare with earlier ones.
  Final,
};

class Judge {
public:
  virtual ~Judge() = default;
  /// Gives each a cost that compares with all earlier ones, or drops it. When
  /// the user interrupts, the rest stay as they are. An error ends the search.
  virtual llvm::Error judge(llvm::ArrayRef<Trial *> Trials, Care Effort) = 0;
};

} // namespace regopt::search

#endif
