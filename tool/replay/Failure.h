// A stopped program never resumes, so whatever the replay cannot recover from
// is told to regopt and ends the process.
#ifndef REGOPT_TOOL_REPLAY_FAILURE_H
#define REGOPT_TOOL_REPLAY_FAILURE_H

#include "Replay/Protocol.h"

#include <cuda.h>

namespace regopt::replay {

/// From now on a failure is sent over Link as `Verb REASON`.
void reportFailuresAs(const char *Verb, const Channel &Link);
[[noreturn]] void fail(const std::string &Reason);

std::string describe(CUresult Status);
/// Fails with "cannot <Action>: ..." unless Status is success.
void require(CUresult Status, const char *Action);

} // namespace regopt::replay

#endif
