// Gives the launches of a program's runs to the kernels of its sources.
#ifndef REGOPT_SURVEY_TIMINGS_H
#define REGOPT_SURVEY_TIMINGS_H

#include "Profile/Profile.h"
#include "Survey/Measure.h"

namespace regopt {

/// Its const members are thread-safe.
class Timings {
public:
  explicit Timings(llvm::ArrayRef<profile::Profile> Profiles);

  /// Of the run that did the most work.
  Arch card() const { return Card; }
  const ProgramFiles &files() const { return Files; }
  /// Whether a kernel ran whose symbol differs from this in no more than the
  /// hashes that nvcc makes of a file's path and contents.
  bool mayHaveRun(llvm::StringRef Symbol) const;

  /// Gives K the launches that fit it best, for the time before the other files
  /// are known.
  void guess(KernelReport &K, const ObjectFacts &Object) const;
  /// Gives each launch to one kernel of Parts, and drops those that get none.
  /// Returns the kernels that none of them has, and the notes.
  Measurement assign(llvm::MutableArrayRef<Measurement> Parts) const;

  const std::vector<RunReport> &runs() const { return Runs; }

private:
  /// The launches of one build of a kernel, at one size and in one run.
  struct Entry {
    std::string Symbol;
    unsigned Registers, StaticSharedBytes;
    SizeTime Time;
  };
  using Entries = std::vector<const Entry *>;
  struct Claim;

  /// How well K fits, to be compared. None where it cannot be that kernel.
  using Likeness = std::tuple<bool, bool, bool, bool, int>;
  static std::optional<Likeness> likeness(const Entry &E, const KernelReport &K,
                                          const ObjectFacts &Object);
  /// Returns those of Namesakes that it gives to none of Claims.
  static Entries distribute(llvm::ArrayRef<Entry> Namesakes,
                            llvm::MutableArrayRef<Claim> Claims);
  /// Sets K.Ran, and works out K's figures for the heaviest launch.
  void apply(const Entries &Launches, KernelReport &K) const;
  std::vector<KernelReport> withoutSource(const Entries &Launches) const;

  /// By signature, the heaviest first.
  std::map<std::string, std::vector<Entry>> Launched;
  std::vector<RunReport> Runs;
  Words Gaps;
  double Milliseconds = 0;
  Arch Card = 0;
  ProgramFiles Files;
};

} // namespace regopt

#endif
