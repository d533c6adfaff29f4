// Notices when code asks which target it is compiled for. A parse of code that
// never asks holds for other targets too.
#ifndef REGOPT_FRONTEND_TARGETTESTS_H
#define REGOPT_FRONTEND_TARGETTESTS_H

#include "clang/Basic/SourceLocation.h"

#include <functional>

namespace clang {
class Preprocessor;
} // namespace clang

namespace regopt {

/// Sets Seen at each such test in a place that Counts.
void watchTargetTests(clang::Preprocessor &PP, bool &Seen,
                      std::function<bool(clang::SourceLocation)> Counts);

} // namespace regopt

#endif
