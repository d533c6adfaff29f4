// Recognises `swap`, compare-and-exchange and their kin by what they do. Such a
// function only moves values between two of its arguments. Given one object
// twice it changes nothing, and so it may be given two copies instead.
#ifndef REGOPT_ANALYSIS_EXCHANGES_H
#define REGOPT_ANALYSIS_EXCHANGES_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// Two of Call's arguments must be A and B, the same member of each, or the
/// addresses of those.
bool onlyExchanges(ParsedUnit &Whole, const Invocation &Call,
                   const clang::Expr &A, const clang::Expr &B);

} // namespace regopt

#endif
