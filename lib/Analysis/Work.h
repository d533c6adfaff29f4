// How much a statement computes and reads, as far as its source tells.
#ifndef REGOPT_ANALYSIS_WORK_H
#define REGOPT_ANALYSIS_WORK_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

struct Work {
  unsigned Operations = 0, Loads = 0;

  /// Stops at a limit, since nested calls multiply.
  void add(const Work &More);
};

/// A call counts with the body of the user's function, which nvcc will inline.
/// A loop counts once.
class WorkCounter {
public:
  explicit WorkCounter(ParsedUnit &Whole) : Whole(Whole) {}

  Work workOf(const clang::Stmt *S);

private:
  Work workOfCallee(const clang::CallExpr &Call);

  ParsedUnit &Whole;
  llvm::DenseMap<const Body *, Work> Bodies;
};

} // namespace regopt

#endif
