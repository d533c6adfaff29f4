// An element that is reached through selects is a copy until its statement
// ends. This finds the statements in which that would show.
#ifndef REGOPT_ANALYSIS_ELEMENTCOPIES_H
#define REGOPT_ANALYSIS_ELEMENTCOPIES_H

#include "Analysis/Locals.h"

namespace regopt {

struct ElementUse {
  const Body *In;
  const Use *Of;
  const clang::Expr *Element;
  PlacedUse::KindType Kind;
};

struct CopyClash {
  const Use *Copy;
  const clang::Stmt *Other;
};

/// Together are one array's uses in one full expression. Captured says that
/// some lambda has the array by reference.
std::optional<CopyClash> findCopyClash(llvm::ArrayRef<ElementUse> Together,
                                       bool Captured);

} // namespace regopt

#endif
