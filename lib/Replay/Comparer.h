// Decides whether memory that is not bit for bit the expected result will do.
// Two things may be forgiven: rounding in what is proven floating-point, and
// the order of a queue whose order the program's own kernel varies too. It runs
// in the user's program, and so uses nothing of LLVM's.
#ifndef REGOPT_REPLAY_COMPARER_H
#define REGOPT_REPLAY_COMPARER_H

#include "Replay/Queues.h"

#include <string>

namespace regopt::replay {

/// The memory that a run has just left, beside what was expected.
class Outputs {
public:
  virtual ~Outputs() = default;
  /// In all of the program's memory.
  virtual uint64_t differingBytes() = 0;
  /// Runs forgiveNumber on each word. Returns the worst error of each site.
  virtual std::vector<double>
  forgiveNumbers(const Window &In, const std::vector<double> &Allowed) = 0;
  /// Puts cells where the next two can read them, in place of the queue's last.
  virtual void keepQueue(size_t Id, const std::vector<Cell> &Cells) = 0;
  virtual Tally tallyQueue(size_t Id) = 0;
  virtual void forgiveQueue(size_t Id) = 0;
};

/// What the probe found. Where it could not run, this is empty.
struct Survey {
  /// In ascending order.
  std::vector<Window> Windows;
  std::vector<TicketStore> Log;
};

class Comparer {
public:
  Comparer(Outputs &Memory, Survey Found)
      : Memory(Memory), Windows(std::move(Found.Windows)),
        Log(std::move(Found.Log)) {}

  /// After a rerun of the program's own kernel, allows for how that differs.
  /// Returns what cannot be allowed for, or nothing.
  std::string learn(double Tolerance);
  /// After a candidate's run: why it is wrong, or nothing.
  std::string objection(double Tolerance);

  /// What learn has allowed for, in words. Empty when the kernel never varied.
  std::string allowances() const;
  /// It grows whenever learn allows more.
  unsigned lessons() const { return Lessons; }

private:
  struct KnownQueue {
    Queue Stores;
    /// The strictest that all reruns have met; Readings when none is left.
    unsigned Reading = 0;
    bool Varies = false;

    bool isUnordered() const { return Varies && Reading < Readings; }
  };

  void learnQueue(size_t Id);
  std::vector<double> forgiveNumbers(const std::vector<double> &Allowed);
  std::string describeRest(const std::vector<double> &Errors,
                           const std::vector<double> &Allowed);

  Outputs &Memory;
  const std::vector<Window> Windows;
  /// It becomes Queues when the kernel first varies.
  std::vector<TicketStore> Log;
  std::vector<KnownQueue> Queues;
  /// The worst error of the program's kernel against itself, by site.
  std::vector<double> Noise = std::vector<double>(Sites);
  unsigned Lessons = 0;
};

} // namespace regopt::replay

#endif
