// The order in which one function's statements can run, from Clang's graph.
#ifndef REGOPT_ANALYSIS_CONTROLFLOW_H
#define REGOPT_ANALYSIS_CONTROLFLOW_H

#include "Analysis/Body.h"

namespace regopt {

struct ControlFlow {
  struct Step {
    const clang::Stmt *Statement;
    /// The statement starts here. Its parts follow, and then itself.
    bool OnlyStarts = false;
  };
  struct Block {
    std::vector<Step> Steps;
    /// Indices into Blocks.
    llvm::SmallVector<unsigned, 2> Before, After;
    bool IsExit = false;
  };

  explicit ControlFlow(const Body &Code);

  /// False for a template, and for code that could not be parsed.
  bool isKnown() const { return !Blocks.empty(); }
  /// Whether each path to Later is known to run one of Earlier first.
  bool alwaysPrecedes(const llvm::DenseSet<const clang::Stmt *> &Earlier,
                      const clang::Stmt &Later) const;

  /// Those that can be reached, in reverse post-order from the entry.
  std::vector<Block> Blocks;
};

} // namespace regopt

#endif
