// The floating-point operations whose bits depend on what the compiler can see
// of their operands.
#ifndef REGOPT_ANALYSIS_ROUNDING_H
#define REGOPT_ANALYSIS_ROUNDING_H

#include "Analysis/CallGraph.h"

namespace regopt {

class Rounding {
public:
  explicit Rounding(ParsedUnit &Whole);

  /// By itself or in a callee.
  bool isInexact(const clang::CallExpr &Call) const;
  bool reachesInexact(const Body &Code) const { return Above.contains(&Code); }
  /// Whether any kernel that runs Code has one.
  bool runsWithInexact(const Body &Code) const {
    return Beside.contains(&Code);
  }

private:
  bool isInexactItself(const clang::Stmt &S) const;

  ParsedUnit &Whole;
  CallGraph::Set Above, Beside;
};

} // namespace regopt

#endif
