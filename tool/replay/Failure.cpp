#include "Failure.h"

namespace regopt::replay {

static sockaddr_un Regopt;
static thread_local const char *FailureVerb = "refused";
static thread_local const Channel *FailureLink;

void reportFailuresTo(const char *Socket) {
  Regopt = socketAddress(Socket).value_or(sockaddr_un{});
}

void reportFailuresOver(const Channel *Link, const char *Verb) {
  FailureLink = Link;
  FailureVerb = Verb;
}

void fail(const std::string &Reason) {
  if (FailureLink)
    FailureLink->send({FailureVerb, Reason});
  else
    Channel::connectTo(Regopt.sun_path).send({FailureVerb, Reason});
  _exit(1);
}

std::string describe(CUresult Status) {
  if (Status == CUDA_ERROR_OUT_OF_MEMORY)
    return "too little GPU memory";
  const char *Text = nullptr;
  cuGetErrorString(Status, &Text);
  return Text ? Text : "CUDA error " + std::to_string(Status);
}

void require(CUresult Status, const char *Action) {
  if (Status != CUDA_SUCCESS)
    fail(std::string("cannot ") + Action + ": " + describe(Status));
}

} // namespace regopt::replay
