// Judges candidates by running them: first for their result, then for time.
#ifndef REGOPT_SEARCH_MEASURER_H
#define REGOPT_SEARCH_MEASURER_H

#include "Search/DerivedLaunches.h"

#include <cmath>

namespace regopt::search {

struct Run {
  /// Built when the user interrupted.
  Outcome Status = Outcome::Ok;
  std::string Reason;
  double Milliseconds = 0;
  /// How the comparison allows for a kernel that differs from its own rerun,
  /// and a count that grows whenever it allows more.
  std::string Allowances;
  unsigned Lessons = 0;
};

/// One launch that can be repeated with any kernel, each time on the memory as
/// it was. It recovers by itself from a fault or a hang.
class Rig {
public:
  virtual ~Rig() = default;
  /// Null stands for the program's own kernel. How that differs from its first
  /// run is allowed from then on, and it Differs when that cannot be done.
  virtual llvm::Expected<Run> check(const Binary *Code, double Tolerance) = 0;
  virtual llvm::Expected<Run> time(const Binary &Code) = 0;
  /// False from when the program has ended until the next check or timing,
  /// which starts it again with nothing allowed.
  virtual bool isRunning() const = 0;
  /// Between these two, other searches keep off the GPU.
  virtual void reserve() {}
  virtual void release() {}
};

class Measurer : public Judge {
public:
  /// Tolerance is the relative error allowed in floating-point values. Unless
  /// IsVouchedFor, only its results show that Original is the program's kernel,
  /// and so it gets none. Without Derived, all get the program's own launch.
  Measurer(Rig &Launch, Binary Original, double Tolerance, bool IsVouchedFor,
           DerivedLaunches *Derived = nullptr)
      : Launch(Launch), Original(std::move(Original)), Tolerance(Tolerance),
        IsVouchedFor(IsVouchedFor), Derived(Derived) {}

  llvm::Error judge(llvm::ArrayRef<Trial *> Trials, Care Effort) override;

  /// A quick look leaves unjudged those that this has no time for.
  std::function<double()> SecondsLeft = [] { return HUGE_VAL; };

  /// How the comparison allows for a kernel that differs from its own rerun,
  /// or empty.
  const std::string &allowances() const { return LastRerun.Allowances; }

private:
  struct Lane {
    Trial *Runner;
    std::vector<double> Samples;
  };

  llvm::Error learnVariation(unsigned Reruns);
  llvm::Error verify(Trial &Each);
  llvm::Expected<bool> takeTurns(llvm::MutableArrayRef<Lane> Lanes,
                                 Care Effort);
  llvm::Error race(llvm::ArrayRef<Trial *> Trials, Care Effort);
  void record(Trial &Each, const Run &Result);
  void noticeEnd();

  Rig &Launch;
  const Binary Original;
  const double Tolerance;
  const bool IsVouchedFor;
  DerivedLaunches *const Derived;
  Run LastRerun;
  bool KnowsVariation = false;
  /// The original's time, to which each later batch is scaled.
  double Reference = 0;
};

} // namespace regopt::search

#endif
