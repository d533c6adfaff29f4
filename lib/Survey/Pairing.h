// Which line of a baseline stands for which kernel of a build.
#ifndef REGOPT_SURVEY_PAIRING_H
#define REGOPT_SURVEY_PAIRING_H

#include "Report/Baseline.h"

namespace regopt {

/// For each of New, its entry in Old or null. A kernel that moved to another
/// file, changed its parameters or gained a suffix on its target is still
/// paired, when only one entry fits. A lambda is followed by its text, its rank
/// and its figures, since its number changes with the lambdas before it.
std::vector<const BaselineEntry *>
pairEntries(llvm::ArrayRef<const BaselineEntry *> Old,
            llvm::ArrayRef<BaselineEntry> New);

} // namespace regopt

#endif
