// What `suggest` and `tune` share: finding the kernel, showing progress and
// handing over the patch.
#ifndef REGOPT_TOOL_SEARCHING_H
#define REGOPT_TOOL_SEARCHING_H

#include "Binary/KernelNames.h"
#include "Input.h"
#include "Options.h"
#include "Search/CandidateCompiler.h"
#include "Search/SearchDriver.h"

namespace regopt {

/// One file as it is built for one GPU, with the kernels that were asked for.
struct KernelFile : search::ParsedFile {
  /// One for each of Parsed.Kernels.
  std::vector<KernelName> Names;
  /// Indices into Parsed.Kernels; never empty.
  std::vector<size_t> Named;
  /// For the other files that a patch bears on.
  Input Loaded;
};

/// One line on a terminal, which it clears at its end. Silent elsewhere.
class ProgressLine {
public:
  ~ProgressLine() { show(""); }
  void show(const llvm::Twine &Text);
  /// For SearchDriver::OnProgress. A measured cost is shown in milliseconds.
  std::function<void(unsigned, const search::Trial *)>
  reporter(bool IsMeasured);

private:
  Deadline Watch;
};

/// Members that return a status or nothing have printed their own errors.
class SearchCommand : public Command {
public:
  SearchCommand(const CommandHelp &Help, int (*Run)());

  /// Checks the options, loads the input and finds the file with the kernel.
  /// It takes the newest of the file's targets, or the one for Wanted.
  std::optional<KernelFile> load(std::optional<Arch> Wanted, int &Status) const;
  /// The same file for the GPU. It is built for that even if its flags do not.
  std::optional<KernelFile> retarget(const KernelFile &Old, Arch Card) const;
  /// One of the file's kernels, under the user's options. Seen is the launch
  /// that a run stopped at. It prints nothing.
  llvm::Expected<search::Subject> subject(const KernelFile &File, size_t Index,
                                          search::LaunchSize Seen = {}) const;

  const std::string &kernelName() const { return Kernel; }
  unsigned jobs() const { return Inputs.threads(); }
  std::optional<unsigned> maxRegisters() const;
  /// It starts now.
  Deadline deadline() const;

  /// Prints the verdict, and prints or applies its patch. GpuName is empty
  /// when nothing was measured.
  int deliver(const search::Subject &Subject,
              const search::CandidateCompiler &Candidates,
              const search::Verdict &Result, const std::string &GpuName) const;

private:
  int checkOptions() const;
  KernelFile survey(const Job &Build, std::optional<Arch> Wanted) const;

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

} // namespace regopt

#endif
