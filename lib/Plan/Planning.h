// The steps of makePlan, in the order they run, and what they share.
#ifndef REGOPT_PLAN_PLANNING_H
#define REGOPT_PLAN_PLANNING_H

#include "Plan/Planner.h"
#include "Target/Gpu.h"
#include "llvm/ADT/STLExtras.h"

namespace regopt {

struct PlannedKernel {
  const KernelFacts *Facts;
  KernelSummary Summary;
  /// The block size as the kernel's own body can write it, or empty.
  std::string ThreadsInBody;
  /// Its text also serves kernels with other bounds, or is a library's.
  bool SharesItsEntry = false;
};

struct Planning {
  const MergedFacts &Known;
  /// That of the pass, as `__CUDA_ARCH__` has it.
  Arch Target;
  PassGpus Serves;
  /// The limits of those in Serves.Assembled that the table has. May be empty.
  std::vector<Gpu> Gpus;
  const CodegenOptions &Codegen;
  bool Ignore;
  /// See RewriteOptions.
  bool LacksInstantiations;
  Plan Result;
  /// The marks that apply to this target. An `end` follows its `begin`.
  std::map<SourcePos, const MarkFacts *> Active;
  std::vector<PlannedKernel> Kernels;
  /// For each mark, the lowest cap that regopt adds to a kernel that reaches
  /// it.
  std::map<SourcePos, unsigned> CallersCaps;
  /// The marks that take shared memory.
  std::set<SourcePos> Sharing;

  bool applies(const Directive &D) const {
    return !Ignore && appliesToPass(D, Target, Codegen);
  }
  const MarkFacts &endOf(const MarkFacts &Begin) const {
    return Known.Marks.at(Begin.Region->End);
  }
};

/// Returns whether the mark does anything, and warns of what it does not.
bool planShape(Planning &P, const MarkFacts &Mark);
void planBudgets(Planning &P);
void planCalls(Planning &P);
void planSharedMemory(Planning &P);
void planBoundaries(Planning &P);

/// Whether naming Value at a place costs no trip through memory: the place is
/// in no call, or in one that has the value.
bool isAtHand(const Crossing &Value, const CallPlan *Around);
/// The innermost call around a directive, or null.
const CallPlan *callAround(const Planning &P, const MarkFacts &Mark);

} // namespace regopt

#endif
