// Judges candidates by running them: first for their result, then for time.
#ifndef REGOPT_SEARCH_MEASURER_H
#define REGOPT_SEARCH_MEASURER_H

#include "Search/Trial.h"

namespace regopt::search {

/// How one of the program's buffers differs from what its own kernel left.
struct BufferDifference {
  unsigned Buffer = 0;
  uint64_t Bytes = 0;
  /// Relative, as floating point. Infinite where rounding cannot explain it.
  double Error = 0;
};

struct Run {
  /// Ok, Failed, Faulted or Hung; Built when the user interrupted.
  Outcome Status = Outcome::Ok;
  std::string Reason;
  std::vector<BufferDifference> Differences;
  double Milliseconds = 0;
};

/// One launch that can be repeated with any kernel, each time on the memory as
/// it was. It recovers by itself from a fault or a hang.
class Rig {
public:
  virtual ~Rig() = default;
  /// Null stands for the program's own kernel.
  virtual llvm::Expected<Run> check(const Binary *Code) = 0;
  virtual llvm::Expected<Run> time(const Binary &Code) = 0;
  /// Between these two, other searches keep off the GPU.
  virtual void reserve() {}
  virtual void release() {}
};

class Measurer : public Judge {
public:
  /// Tolerance is the relative error allowed; none asks for the same bits.
  Measurer(Rig &Launch, Binary Original, std::optional<double> Tolerance)
      : Launch(Launch), Original(std::move(Original)), Tolerance(Tolerance) {}

  llvm::Error judge(llvm::ArrayRef<Trial *> Trials, Care Effort) override;

  /// What the user should know when the kernel differs from its own rerun.
  std::optional<std::string> variationWarning() const;

private:
  struct Lane {
    Trial *Runner;
    std::vector<double> Samples;
  };

  llvm::Error learnVariation(unsigned Reruns);
  /// Why the differences rule a candidate out, or empty.
  std::string objection(llvm::ArrayRef<BufferDifference> Differences) const;
  llvm::Error verify(Trial &Each);
  llvm::Expected<bool> takeTurns(llvm::MutableArrayRef<Lane> Lanes,
                                 Care Effort);
  llvm::Error race(llvm::ArrayRef<Trial *> Trials, Care Effort);
  void record(Trial &Each, const Run &Result);

  Rig &Launch;
  const Binary Original;
  const std::optional<double> Tolerance;
  /// The worst error of the program's kernel against itself, by buffer.
  std::map<unsigned, double> Variation;
  bool KnowsVariation = false;
  /// The original's time, to which each later batch is scaled.
  double Reference = 0;
};

} // namespace regopt::search

#endif
