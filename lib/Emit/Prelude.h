// The declarations that rewritten code carries at its top, so that it needs no
// header. Their source is in Prelude/.
#ifndef REGOPT_EMIT_PRELUDE_H
#define REGOPT_EMIT_PRELUDE_H

#include "Emit/Edit.h"
#include "llvm/ADT/StringRef.h"

namespace regopt {

/// The parts that File, a file's text, does not have yet. They are shielded
/// from the user's MacroNames. Empty when nothing is missing.
std::string prelude(const std::set<Support> &Parts, llvm::StringRef File,
                    const std::set<std::string> &MacroNames);

} // namespace regopt

#endif
