// One compile of a file for one GPU, read back. With Builder, this is the one
// way from source to figures.
#ifndef REGOPT_BUILD_BUILD_H
#define REGOPT_BUILD_BUILD_H

#include "Binary/Image.h"
#include "Binary/Ptx.h"
#include "Toolchain/DeviceCode.h"

namespace regopt {

/// Why figures are not final.
constexpr const char *OnlyPtxShips = "the build ships no machine code for this "
                                     "target, and the driver will make its own";
std::string whyUnlinked(llvm::StringRef Obstacle);

struct BuildOptions {
  bool LineInfo = false;
  /// More flags for the compiler.
  Words ExtraFlags;
  /// For each tool that runs; 0 for no limit.
  double TimeoutSeconds = 0;
  /// As `--kernel` takes them. If there are any, the other kernels may be left
  /// out, which spares ptxas their cost.
  Words Filters;
  /// If set, the kernels whose symbols it refuses may be left out too.
  std::function<bool(llvm::StringRef)> Admits;
  /// The source's kernels on each target, by which Filters know their lines.
  llvm::ArrayRef<KernelSummary> Kernels;
  /// The caller will also want lines, so a selection or a large file keeps the
  /// PTX for them.
  bool LinesFollow = false;
  /// For nvcc: the PTX that the files give, so that only ptxas has to run.
  llvm::StringRef Ptx;
};

/// A copy is cheap, and shares the files.
class Build {
public:
  /// Compiles with the job's own flags, reading Files in place of what is on
  /// disk, and does not link. An error holds the compiler's words. J has to
  /// outlive the result. Prints nothing; thread-safe.
  static llvm::Expected<Build> compile(const Job &J, const CodeTarget &Target,
                                       FileContents Files,
                                       const BuildOptions &Options = {});

  /// The file's own, in the order of their symbols. Spills and stack include
  /// the callees.
  std::vector<const KernelResources *> kernels() const;
  /// Copies of them.
  std::vector<KernelResources> figures() const;
  /// The kernel that another build of the same file calls Symbol, or null.
  const KernelResources *find(llvm::StringRef Symbol) const;
  /// After a link it also holds the other files' code. A driver can load it
  /// unless it is still relocatable.
  const Image &image() const { return *Made; }
  /// As it was before the link. Null for LTO-IR.
  const Image *unlinked() const { return Compiled.get(); }
  /// The symbols of the kernels that BuildOptions::Filters left out.
  const Words &skipped() const { return Skipped; }
  /// Whether BuildOptions::LinesFollow took effect, as withLines requires.
  bool hasLinedPtx() const { return LinedPtx != nullptr; }
  /// The same kernels with -lineinfo, at the cost of ptxas alone.
  llvm::Expected<Build> withLines() const;
  /// The same kernels from other PTX. For nvcc, and for code that is not
  /// linked.
  llvm::Expected<Build> withPtx(llvm::StringRef Text) const;
  /// The PTX of this file, then that of the files that it is linked with.
  /// Compiles once more where the compiler kept none.
  llvm::Expected<std::string> ptx() const;
  llvm::Expected<std::string> ownPtx(bool WithLines = false) const;
  /// All that the compiler printed, `ptxas -v` included.
  const std::string &log() const { return Code.Log; }
  /// Why the GPU may run other figures; empty when they are final.
  const std::string &whyNotFinal() const { return NotFinal; }

  /// Holds the budgets of Kernels, as the core gives them, against the figures.
  /// Without WithAdvice it says only what the user's build would.
  Diagnostics checkBudgets(llvm::ArrayRef<KernelSummary> Kernels,
                           bool WithAdvice = true) const;

private:
  friend class Builder;

  Build(const Job &J, CodeTarget Target, FileContents Files, bool LineInfo);
  llvm::Error compileSelected(const BuildOptions &Options);
  /// Has ptxas assemble Entries of Ptx, or all of it if they are none or too
  /// many to name.
  llvm::Expected<DeviceCode> assemble(llvm::StringRef Ptx,
                                      llvm::ArrayRef<std::string> Entries,
                                      bool Quiet) const;
  /// What `ptxas -v` would have printed as it made Cubin.
  llvm::Expected<PtxasLog> figuresOfQuietRun(const std::string &Cubin) const;
  llvm::Error read();
  llvm::Error readCode();
  /// Takes the figures of its own kernels from Linked.
  void adopt(std::shared_ptr<const Image> Linked);

  const Job *J;
  CodeTarget Target;
  std::shared_ptr<const FileContents> Files;
  bool LineInfo;
  DeviceCodeOptions Step;
  DeviceCode Code;
  /// Where Code was made from this, less its lines.
  std::shared_ptr<const std::string> LinedPtx;
  Words Selected, Skipped;
  std::string NotFinal;
  Linkage Symbols;
  std::shared_ptr<const PtxasLog> Printed;
  std::shared_ptr<const Image> Compiled, Made;
  /// The symbols of its kernels, by signature.
  std::multimap<std::string, std::string> Own;
  std::vector<std::shared_ptr<const Build>> Partners;
};

/// Holds the budgets against Log, which one command printed
/// for all of Jobs on all their targets. Call it also when that failed: it
/// explains ptxas's errors.
Diagnostics checkCommand(llvm::ArrayRef<Job> Jobs,
                         const RewriteResult &Rewritten, llvm::StringRef Log);

/// For a command with no directive that failed: explains each kernel that calls
/// a function over its cap. Jobs is empty for a link.
Diagnostics explainCaps(llvm::ArrayRef<Job> Jobs, llvm::StringRef Log);

} // namespace regopt

#endif
