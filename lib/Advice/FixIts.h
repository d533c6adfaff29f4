// Edits of the source, in the forms that a report shows them in.
#ifndef REGOPT_ADVICE_FIXITS_H
#define REGOPT_ADVICE_FIXITS_H

#include "Model/Reshaping.h"
#include "Report/Report.h"

namespace regopt {

/// Sets the edits and the preview. Edits are in order, and Sources has their
/// files.
void setEdits(Advice &Change, const TextEdits &Edits,
              const FileContents &Sources);

/// The files that change under all the advice. What several kernels share is
/// applied once.
FileContents applyAdvice(llvm::ArrayRef<const Advice *> All,
                         const FileContents &Sources);

} // namespace regopt

#endif
