// The ways in which a thread can tell that it is not alone. What is not known
// to be harmless counts as one.
#ifndef REGOPT_ANALYSIS_COOPERATION_H
#define REGOPT_ANALYSIS_COOPERATION_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// A phrase such as "'step' calls '__syncthreads'", or empty for none: how some
/// of a function's statements, or what they run, may work together with other
/// threads of the warp or the block.
std::string findCooperation(const Body &In,
                            llvm::ArrayRef<const clang::Stmt *> Nodes,
                            ParsedUnit &Whole);

/// The same for a whole kernel. It also finds shared memory, and each use of a
/// built-in index but as part of a global one.
std::string findUseOfBlock(const Body &Kernel, ParsedUnit &Whole);

/// What the calls among Nodes may run, and the destructors of In.
CallGraph::Set reachedBy(const Body &In,
                         llvm::ArrayRef<const clang::Stmt *> Nodes,
                         ParsedUnit &Whole);

} // namespace regopt

#endif
