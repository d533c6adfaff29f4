#include "Support/Deadline.h"

#include "Support/Interrupt.h"

#include <algorithm>

namespace regopt {

double Deadline::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
      .count();
}

double Deadline::secondsLeft(double Share) const {
  return pendingInterrupt() ? 0 : std::max(0.0, Limit * Share - elapsed());
}

double Deadline::timeout() const {
  return std::isinf(Limit) ? 0 : std::max(secondsLeft(), 1e-3);
}

Deadline lastMomentOf(const Deadline &Time) {
  Deadline Later = Time;
  Later.Limit = std::max(1.08 * Time.Limit, 20.0);
  return Later;
}

} // namespace regopt
