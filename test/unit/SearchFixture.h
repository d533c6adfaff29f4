// A made-up kernel, and a compiler and a judge that follow simple rules.
#ifndef REGOPT_TEST_SEARCHFIXTURE_H
#define REGOPT_TEST_SEARCHFIXTURE_H

#include "Search/SearchDriver.h"
#include "llvm/ADT/STLExtras.h"

#include <atomic>

namespace regopt::search {

inline SourcePos lineAt(unsigned Line) {
  return {"/k.cu", Line * 100, Line, 1};
}

/// One block of 16 equal statements on lines 10 to 25, launched with 256
/// threads. An array with a run-time index is declared on line 5.
inline Subject straightKernel() {
  FunctionOutline Kernel{.Name = "k", .IsKernel = true, .Begin = lineAt(1)};
  Kernel.Variables.push_back({.Name = "bins",
                              .Where = lineAt(5),
                              .Declaration = lineAt(5),
                              .Bytes = 32,
                              .IsArray = true,
                              .RuntimeIndex = lineAt(11)});
  for (unsigned Line = 10; Line < 26; ++Line)
    Kernel.Gaps.push_back(
        {.Where = lineAt(Line), .Operations = 10, .Loads = 10});
  Kernel.Gaps.push_back({.Where = lineAt(26)});
  return {.Kernel = {.Name = "k"},
          .Functions = {Kernel},
          .Card = findGpu(90),
          .Codegen = {.ToolkitVersion = 1300},
          .Threads = 256,
          .MostThreads = 256};
}

inline bool has(const Candidate &Plan, Placement Home) {
  return llvm::any_of(Plan.placements(),
                      [&](const Pragma &Each) { return Each.Home == Home; });
}

/// The kernel needs 24 registers and 12 more for each statement of the longest
/// stretch between barriers. What a cap takes from that spills.
class RuleCompiler : public Compiler {
public:
  Trial compile(const Candidate &Plan, double) override {
    ++Compiles;
    unsigned Longest = 0, Last = 10;
    for (const Pragma &Cut : Plan.boundaries())
      if (Cut.Edge == Boundary::Barrier)
        Longest = std::max(Longest, Cut.Where.Line -
                                        std::exchange(Last, Cut.Where.Line));
    const unsigned Needed = 24 + 12 * std::max(Longest, 26 - Last);
    const unsigned Cap = Plan.Limit.Blocks
                             ? registersForBlocks(256, Plan.Limit.Blocks)
                         : Plan.Limit.MaxRegs ? Plan.Limit.MaxRegs
                                              : 255;
    Binary Code{.File = Plan.describe(), .Registers = std::min(Needed, Cap)};
    Code.SpillStoreBytes = 4 * (Needed - Code.Registers);
    Code.StackBytes =
        Code.SpillStoreBytes + (Plan.placements().empty() ? 32 : 0);
    Code.Estimate = 1 + Code.SpillStoreBytes / 100.0 +
                    Plan.boundaries().size() * CutCost +
                    (has(Plan, Placement::Shared)      ? 0
                     : has(Plan, Placement::Registers) ? 0.2
                                                       : ArrayCost);
    Code.CodeHash = Code.Estimate * 1e9 + Code.Registers;
    return {Plan, Code};
  }

  Trial original() { return compile({}, 0); }

  double CutCost = 0.03, ArrayCost = 1;
  std::atomic<unsigned> Compiles = 0;
};

/// The time is the estimate, unless Meddle changes the verdict.
class RuleJudge : public Judge {
public:
  llvm::Error judge(llvm::ArrayRef<Trial *> Trials, Care Effort) override {
    for (Trial *Each : Trials) {
      Each->Status = Outcome::Ok;
      Each->Cost = Each->Code.Estimate;
      if (Meddle)
        Meddle(*Each, Effort);
    }
    return llvm::Error::success();
  }

  std::function<void(Trial &, Care)> Meddle;
};

} // namespace regopt::search

#endif
