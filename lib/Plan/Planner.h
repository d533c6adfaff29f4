// From facts to a plan for one target, or to refusals with their reasons.
#ifndef REGOPT_PLAN_PLANNER_H
#define REGOPT_PLAN_PLANNER_H

#include "Model/Plan.h"
#include "Plan/Merge.h"

namespace regopt {

/// Stands for the GPUs that are newer than any in the table.
constexpr Arch FutureTarget = 9999;

/// Whether `arch` names one of the GPUs that get the code of that pass.
bool appliesToPass(const Directive &D, Arch Target,
                   const CodegenOptions &Codegen);

/// Whether the mark's `when` leaves out an instantiation of its function, so
/// that no edit may change them all.
bool leavesSomeOut(const MarkFacts &Mark, bool LacksInstantiations);

/// With Ignore, no directive applies. The plan points into Known.
Plan makePlan(const MergedFacts &Known, Arch Target,
              const CodegenOptions &Codegen, bool Ignore,
              bool LacksInstantiations = false);

} // namespace regopt

#endif
