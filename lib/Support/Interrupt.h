// Ctrl-C and its kin, put off until children and scratch files are gone.
#ifndef REGOPT_SUPPORT_INTERRUPT_H
#define REGOPT_SUPPORT_INTERRUPT_H

namespace regopt {

/// Catches SIGINT, SIGTERM, SIGHUP, SIGQUIT and SIGPIPE. They still end the
/// program at once unless a DeferInterrupts is alive.
void installInterruptHandlers();

/// While one lives, a signal is only recorded. runProcess then stops its child
/// and starts no other, so callers unwind by their ordinary error paths.
class DeferInterrupts {
public:
  DeferInterrupts();
  ~DeferInterrupts();
  DeferInterrupts(const DeferInterrupts &) : DeferInterrupts() {}
  DeferInterrupts &operator=(const DeferInterrupts &) = default;
};

/// The recorded signal, or 0.
int pendingInterrupt();
/// For a command that takes Ctrl-C to mean "finish up" and goes on.
void clearInterrupt();
/// Ends the program by the recorded signal, if there is one.
void deliverInterrupt();

} // namespace regopt

#endif
