// nvcc preprocesses before it parses, so a macro may expand to a `#pragma`
// line. CUTLASS unrolls its loops that way.
#ifndef REGOPT_FRONTEND_PRAGMAMACROS_H
#define REGOPT_FRONTEND_PRAGMAMACROS_H

namespace clang {
class Preprocessor;
} // namespace clang

namespace regopt {

/// Makes PP read `#define M #pragma text` as `#define M _Pragma("text")`.
void acceptPragmaMacros(clang::Preprocessor &PP);

} // namespace regopt

#endif
