// A candidate on its way through the search, and the two services that the
// search needs: something that compiles and something that judges.
#ifndef REGOPT_SEARCH_TRIAL_H
#define REGOPT_SEARCH_TRIAL_H

#include "Model/Geometry.h"
#include "Search/PatchText.h"
#include "Search/Statistics.h"
#include "llvm/Support/Error.h"

namespace regopt::search {

/// What the compiler gave one kernel.
struct KernelFigures {
  unsigned Registers = 0, SharedBytes = 0, StackBytes = 0;
  unsigned SpillStoreBytes = 0, SpillLoadBytes = 0;
  unsigned Barriers = 1;
  /// From its launch bounds.
  std::optional<unsigned> MaxThreads;

  bool operator==(const KernelFigures &) const = default;
};

/// Another kernel whose code a candidate changes.
struct KernelChange {
  std::string Name;
  /// The main file of the compile that makes it.
  std::string File;
  KernelFigures Before, After;
  /// What messages call it.
  std::string Label;
  /// As in Binary, before the change.
  uint64_t CodeHash = 0;
};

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
  std::optional<unsigned> MaxThreads;
  double Occupancy = 0;
  /// The estimated time, as a multiple of the original's.
  double Estimate = 0;
  /// For the original under -rdc: its file's PTX, and that of each file that it
  /// is linked with.
  std::shared_ptr<const std::string> LinkedPtx;
  /// What the kernel does that a replay cannot repeat, or empty.
  std::string Unreplayable;
  bool HasDynamicShared = false;
  /// It uses `setmaxnreg`, so its count of registers must stay.
  bool MovesRegisters = false;
  /// It calls a function that is not inlined.
  bool HasCalls = false;
  /// Its PTX is another candidate's, with the cap changed.
  bool HasBorrowedPtx = false;
  /// The launch that the program gives this build, if not the original's.
  std::optional<Geometry> OtherLaunch;
  /// It runs in blocks of this many, by `launch threads`; or 0.
  unsigned BlockThreads = 0;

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
  /// It could break a launch, so it is never run.
  Unsafe,
  /// It changes a sibling of the kernel, and is never run either.
  ChangesSibling,
  Differs,
  Faulted,
  Hung,
  /// It gains on the inputs together, and loses on one.
  SlowsInput,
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
  /// It is safe only on the user's word: `--threads`, `--shared`.
  bool NeedsThreads = false, NeedsShared = false;
  std::vector<KernelChange> Others;
  /// It has been through Compiler::checkOtherFiles, as a winner must.
  bool IsVetted = false;
  /// On each launch that it was timed on.
  std::vector<Timing> Launches;
  /// With `specialize`, its cost for other values, once that is measured.
  double GeneralCost = 0;

  bool isOk() const { return Status == Outcome::Ok; }
  /// It is judged to show what that word would gain, and cannot win.
  bool isWithheld() const { return NeedsThreads || NeedsShared; }
};

class Compiler {
public:
  virtual ~Compiler() = default;
  /// The result is Built, or dropped. Its plan lacks the pragmas that
  /// turned out not to be allowed. Several threads call it at once.
  virtual Trial compile(const Candidate &Plan, double TimeoutSeconds) = 0;
  /// What the compiles so far have shown may speed up the next.
  virtual void endRound() {}
  /// Holds it against the kernels of other files too, which costs a compile of
  /// each. It may become unsafe or withheld.
  virtual void checkOtherFiles(Trial &) {}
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
