// What `suggest` and `tune` share: their options, finding the kernel, and
// handing over the patch.
#ifndef REGOPT_TOOL_SEARCHING_H
#define REGOPT_TOOL_SEARCHING_H

#include "Input.h"
#include "Options.h"
#include "Search/KernelFile.h"
#include "Search/Patch.h"
#include "Support/Progress.h"

namespace regopt {

/// Members that return a status or nothing have printed their own errors.
class SearchCommand : public Command {
public:
  SearchCommand(const CommandHelp &Help, int (*Run)());

  int checkOptions() const;
  /// The file with the kernel that `--kernel` names. It takes the newest of the
  /// file's targets, or the one for Wanted.
  std::optional<search::KernelFile> findKernel(const Input &In,
                                               std::optional<Arch> Wanted,
                                               Progress &Shown,
                                               int &Status) const;
  /// In must outlive it.
  search::Request request(const Input &In) const;

  const InputOptions &inputs() const { return Inputs; }
  const std::string &kernelName() const { return Kernel; }
  bool isText() const { return Formats.choose() == Format::Text; }
  bool isInPlace() const { return InPlace; }
  /// It counts from the command's start.
  Deadline deadline() const;
  double sinceStart() const { return SinceStart.elapsed(); }

  /// What `-i` is to do.
  enum Delivery { Print, Apply, IsApplied };
  /// Prints the patch, or applies it and names the files.
  int handOver(const search::Patch &Change, Delivery Way) const;

private:
  InputOptions Inputs;
  llvm::cl::opt<std::string> Kernel;
  FormatOption Formats;
  NumberOption<> MaxRegs;
  NumberOption<NumberKind::Threads> Threads;
  NumberOption<NumberKind::Bytes> Shared;
  llvm::cl::opt<double> TimeLimit;
  llvm::cl::opt<bool> InPlace;
  Deadline SinceStart;
};

/// For a search in which nothing met `--maxregs`. Returns ExitFailure.
int reportNoWinner(const search::Finding &Found);

} // namespace regopt

#endif
