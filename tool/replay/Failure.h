// A stopped program never resumes, so whatever the replay cannot recover from
// is told to regopt and ends the process.
#ifndef REGOPT_TOOL_REPLAY_FAILURE_H
#define REGOPT_TOOL_REPLAY_FAILURE_H

#include "Driver.h"
#include "Replay/Protocol.h"

namespace regopt::replay {

/// From now on a failure is sent as `refused REASON` to the socket.
void reportFailuresTo(const char *Socket);
/// From now on this thread's is sent as `Verb REASON`, over Link if there is
/// one.
void reportFailuresOver(const Channel *Link, const char *Verb);
[[noreturn]] void fail(const std::string &Reason);

std::string describe(CUresult Status);
/// Fails with "cannot <Action>: ..." unless Status is success.
void require(CUresult Status, const char *Action);

} // namespace regopt::replay

#endif
