// Compiles the proposals for one kernel, and keeps those that help.
#ifndef REGOPT_ADVICE_KERNELADVISOR_H
#define REGOPT_ADVICE_KERNELADVISOR_H

#include "Advice/Proposals.h"
#include "Search/CandidateCompiler.h"

namespace regopt::search {

class KernelAdvisor {
public:
  /// K gets the advice, and must outlive this.
  KernelAdvisor(KernelReport &K, Subject Kernel,
                const RewriteOptions &Rewriting, unsigned Jobs);

  llvm::Error run();
  const KernelReport &report() const { return K; }
  const FileContents &sources() const { return Candidates.sources(); }
  /// Whether the kernel's advice has its effect also when the files of Written
  /// have become Patched.
  bool holdsIn(const FileContents &Written, const FileContents &Patched) const;
  void withdraw(const std::string &Why);

private:
  struct Tried {
    Proposal Idea;
    Trial Result;
  };

  std::vector<Tried> tryAll(llvm::ArrayRef<Alternatives> Lists);
  /// Compiles it by the fast path. Missing unless it is fit.
  std::optional<Trial> tryOne(const Proposal &Idea);
  void combine(std::vector<Tried> &Kept);
  /// It helps, and is safe for every launch.
  bool isFit(Goal Aim, const Trial &Result);
  /// The same in the whole file, and in the other files that it bears on.
  bool holdsInBuild(Goal Aim, Trial &Result);
  bool helps(Goal Aim, const Trial &New) const;
  Figures figuresOf(const Binary &Code) const;
  Advice adviceOf(const Trial &Result) const;

  KernelReport &K;
  const Subject Kernel;
  const unsigned Jobs;
  CandidateCompiler Candidates;
  /// The build with all the advice.
  Trial Whole;
  std::atomic<bool> WantsBlockSize = false;
  std::atomic<unsigned> Compiled = 0;
};

} // namespace regopt::search

#endif
