// Turns candidates into cubins, and keeps back those that could break a launch.
#ifndef REGOPT_SEARCH_CANDIDATECOMPILER_H
#define REGOPT_SEARCH_CANDIDATECOMPILER_H

#include "Search/Estimate.h"
#include "Search/PatchCheck.h"
#include "Support/Scratch.h"

namespace regopt::search {

class CandidateCompiler : public Compiler {
public:
  /// Kernel must outlive it. MarkArch confines each directive to the target.
  CandidateCompiler(const Subject &Kernel, RewriteOptions Rewriting,
                    bool MarkArch, unsigned Jobs);

  /// Reads the sources and compiles them as they are. Call it first.
  llvm::Expected<Trial> start(double TimeoutSeconds = 0);
  /// About how long a compile of the whole file takes.
  double wholeSeconds() const { return OriginalSeconds; }

  Trial compile(const Candidate &Plan, double TimeoutSeconds) override;
  void checkOtherFiles(Trial &Finalist) override;
  /// Whether the kernel keeps the winner's code in a patch for several kernels.
  /// Read has each of the patch's files as it is written.
  llvm::Error checkTogether(const FileContents &Read,
                            const FileContents &Patched, const Trial &Winner,
                            double TimeoutSeconds);
  /// With flags it is a rival, whose launches are not checked.
  Trial compileWithFlags(const Candidate &Plan, const Words &Flags,
                         double TimeoutSeconds);
  /// A build of the kernel that was made elsewhere.
  llvm::Expected<Trial> adopt(const std::string &CubinFile) const;

  /// As start read them.
  const FileContents &sources() const { return Sources; }
  const std::string &whyUnlinked() const { return WhyUnlinked; }
  const PatchStyle &style() const { return Style; }

private:
  llvm::Expected<Binary> describe(const CompiledFile &Built);
  bool reaches(const Candidate &Plan, const ParsedFile &File) const;
  void checkUnreadFiles(Trial &Built) const;

  const Subject &Kernel;
  const ParsedFile &Home;
  const RewriteOptions Rewriting;
  const PatchStyle Style;
  const unsigned Jobs;
  Builder Program;
  std::shared_ptr<ScratchDir> Folder;

  FileContents Sources;
  std::optional<FileCompiler> OwnFile;
  std::string WhyUnlinked;
  std::optional<PatchCheck> Check;
  std::optional<ResidentCode> AsWritten;
  double OriginalSeconds = 0;
  /// Numbers the cubins in Folder.
  std::atomic<unsigned> Made = 0;
};

} // namespace regopt::search

#endif
