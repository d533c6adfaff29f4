// How long a build of a kernel might take, judged without running it.
#ifndef REGOPT_SEARCH_ESTIMATE_H
#define REGOPT_SEARCH_ESTIMATE_H

#include "Search/MachineCode.h"
#include "Search/Trial.h"

namespace regopt::search {

/// How often each instruction runs in one thread, by a guess at trip counts.
std::vector<double> frequencies(llvm::ArrayRef<Instruction> Code);

struct Effort {
  /// The cycles of an SM that one warp takes up.
  double Cycles = 0;
  /// How often it runs some kinds of instruction, and all, which tell how much
  /// of the kernel's job the frequencies amount to.
  double Floating = 0, Loads = 0, Other = 0, Issued = 0;
  bool HasLoops = false;
};

/// Warps of them share an SM. Build gives the use of local and shared memory.
Effort estimateEffort(llvm::ArrayRef<Instruction> Code, const Binary &Build,
                      Arch Target, unsigned Warps);

/// The time of a build as a multiple of the original's.
double relativeTime(const Effort &Build, const Effort &Original);

/// Ranks by Binary::Estimate, with a bias against local memory.
class Estimator : public Judge {
public:
  /// With no budget to meet, the aim is to be rid of spills, and the bias is
  /// stronger.
  explicit Estimator(bool HasBudget) : SpillBias(HasBudget ? 1.1 : 1.3) {}
  llvm::Error judge(llvm::ArrayRef<Trial *> Trials, Care) override;

private:
  double SpillBias;
};

} // namespace regopt::search

#endif
