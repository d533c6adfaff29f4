#include "Support/Interrupt.h"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace regopt {
namespace {

std::atomic<int> Deferrals;
std::atomic<int> Pending;

void dieBy(int Signal) {
  std::signal(Signal, SIG_DFL);
  std::raise(Signal);
}

void onSignal(int Signal) {
  Pending = Signal;
  if (Deferrals == 0)
    dieBy(Signal);
}

} // namespace

void installInterruptHandlers() {
  for (int Signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    struct sigaction Action = {};
    sigaction(Signal, nullptr, &Action);
    // nohup and background jobs ask for a signal to be ignored.
    if (Action.sa_handler == SIG_IGN)
      continue;
    Action = {};
    Action.sa_handler = onSignal;
    Action.sa_flags = SA_RESTART;
    sigaction(Signal, &Action, nullptr);
  }
}

DeferInterrupts::DeferInterrupts() { ++Deferrals; }
DeferInterrupts::~DeferInterrupts() { --Deferrals; }

int pendingInterrupt() { return Pending; }
void clearInterrupt() { Pending = 0; }

void deliverInterrupt() {
  if (int Signal = Pending)
    dieBy(Signal);
}

} // namespace regopt
