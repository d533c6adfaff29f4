// The `setmaxnreg` instructions in a function's inline PTX.
#ifndef REGOPT_ANALYSIS_REGISTERREQUESTS_H
#define REGOPT_ANALYSIS_REGISTERREQUESTS_H

#include "Analysis/Body.h"
#include "Analysis/Recording.h"

namespace regopt {

/// One that this pass does not compile has no count, since the facts may be
/// lent to a target that does.
std::vector<RegisterRequest> findRegisterRequests(const Body &Code,
                                                  const Recording &Tokens);

} // namespace regopt

#endif
