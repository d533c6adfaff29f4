// Where `when` holds in some instantiations of a function and not in others,
// each kind gets its own copy of the statements:
//
//   { A }  ->  { if constexpr (D == 128) { A } else { A } }
//
// A directive then applies to all instances of its copy or to none, and the
// copy with none is the text that the user wrote.
#ifndef REGOPT_REWRITE_CONDITIONALS_H
#define REGOPT_REWRITE_CONDITIONALS_H

#include "Emit/Edit.h"
#include "Rewrite/Pipeline.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace regopt {

/// For the outermost such functions. A lambda inside waits for the next round.
Edits copyConditionals(const Parses &Parsed, llvm::vfs::FileSystem &Files,
                       Diagnostics &Diags);

} // namespace regopt

#endif
