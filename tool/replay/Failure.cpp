#include "Failure.h"

namespace regopt::replay {

static const char *FailureVerb;
static const Channel *FailureLink;

void reportFailuresAs(const char *Verb, const Channel &Link) {
  FailureVerb = Verb;
  FailureLink = &Link;
}

void fail(const std::string &Reason) {
  FailureLink->send({FailureVerb, Reason});
  _exit(1);
}

std::string describe(CUresult Status) {
  const char *Text = nullptr;
  cuGetErrorString(Status, &Text);
  return Text ? Text : "CUDA error " + std::to_string(Status);
}

void require(CUresult Status, const char *Action) {
  if (Status != CUDA_SUCCESS)
    fail(std::string("cannot ") + Action + ": " + describe(Status));
}

} // namespace regopt::replay
