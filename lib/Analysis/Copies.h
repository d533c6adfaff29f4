// Statements that are written twice, for `when` and for `specialize`.
#ifndef REGOPT_ANALYSIS_COPIES_H
#define REGOPT_ANALYSIS_COPIES_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// The text of Block between two tokens, of which After may be a directive's.
/// With From, it starts at that directive instead.
CopiedText describeCopy(const FunctionModel &Model, const clang::Stmt &Block,
                        TokenIndex Before, const RecordedDirective *From,
                        TokenIndex After);

/// The token that a function's own statements follow: its opening brace, or the
/// end of a directive that has to stay first.
TokenIndex startOfStatements(const Body &Code, const Recording &Tokens);

} // namespace regopt

#endif
