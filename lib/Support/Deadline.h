// The time that a job may take.
#ifndef REGOPT_SUPPORT_DEADLINE_H
#define REGOPT_SUPPORT_DEADLINE_H

#include <chrono>
#include <cmath>

namespace regopt {

/// It starts when it is made. Ctrl-C ends it.
class Deadline {
public:
  explicit Deadline(double Seconds = HUGE_VAL) : Limit(Seconds) {}
  virtual ~Deadline() = default;

  virtual double elapsed() const;
  /// Until that share of the time is spent.
  double secondsLeft(double Share = 1) const;
  /// The time left as a ProcessSpec takes it, where 0 is no limit.
  double timeout() const;
  /// Counted from its start.
  void limitTo(double Seconds) { Limit = Seconds; }

  /// For work without which all that went before is lost: a little later than
  /// Time, and no earlier than 20 seconds from its start.
  friend Deadline lastMomentOf(const Deadline &Time);

private:
  double Limit;
  std::chrono::steady_clock::time_point Start =
      std::chrono::steady_clock::now();
};

} // namespace regopt

#endif
