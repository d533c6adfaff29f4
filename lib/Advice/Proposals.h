// What is worth trying for a kernel's findings. Nothing here is shown to the
// user until it has been compiled.
#ifndef REGOPT_ADVICE_PROPOSALS_H
#define REGOPT_ADVICE_PROPOSALS_H

#include "Report/Report.h"
#include "Search/Subject.h"
#include "Search/Trial.h"

namespace regopt::search {

/// What a change must achieve to count as help.
enum class Goal { Launch, LessStack, FewerSpills, MoreBlocks, FewerRegisters };

struct Proposal {
  Goal Aim = Goal::LessStack;
  Candidate Plan;
  /// For the compiler, in place of a plan.
  std::string Flag;
  std::string Summary;
  /// The indices of the findings that it answers.
  std::vector<size_t> Answers;
};

/// Ways to one end, the likeliest first. At most one of them is advised.
using Alternatives = std::vector<Proposal>;

struct Proposals {
  /// The gravest first. Any of one list can be combined with any of another.
  std::vector<Alternatives> Lists;
  /// More could be tried if the largest block were known.
  bool WantsBlockSize = false;
  /// For the user: why there is none for some variables in local memory.
  std::set<std::string> Untried;
};

/// False only if propose would find nothing, which spares a compile.
bool mayHaveProposals(const KernelReport &K);
Proposals propose(const KernelReport &K, const Subject &Kernel,
                  const Binary &Original);

} // namespace regopt::search

#endif
