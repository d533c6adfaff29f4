// An element that is reached through selects is a copy until its statement
// ends. This finds the statements in which that would show.
#ifndef REGOPT_ANALYSIS_ELEMENTCOPIES_H
#define REGOPT_ANALYSIS_ELEMENTCOPIES_H

#include "Analysis/PlacedUses.h"

namespace regopt {

struct ElementUse : Access {
  /// To the array, also where the mention is of a pointer or reference to it.
  Effects Does;
  PlacedUse::KindType Kind;
};

struct CopyClash {
  TokenIndex Copy;
  const clang::Stmt *Other;
};

/// Together are the array's uses in one full expression.
std::optional<CopyClash> findCopyClash(const Local &Array,
                                       llvm::ArrayRef<ElementUse> Together);

} // namespace regopt

#endif
