// Turns candidates into cubins, and keeps back those that could break a launch.
#ifndef REGOPT_SEARCH_CANDIDATECOMPILER_H
#define REGOPT_SEARCH_CANDIDATECOMPILER_H

#include "Search/CapShortcut.h"
#include "Search/Estimate.h"
#include "Search/ExcerptCompiler.h"
#include "Search/PatchCheck.h"
#include "Support/Scratch.h"

namespace regopt::search {

/// After start, several threads may use it at once. A timeout of 0 is none.
class CandidateCompiler : public Compiler {
public:
  /// Kernel must outlive it. MarkArch confines each directive to the target.
  CandidateCompiler(const Subject &Kernel, RewriteOptions Rewriting,
                    bool MarkArch, unsigned Jobs);

  /// Reads the sources and compiles them as they are. Call it first.
  llvm::Expected<Trial> start(double TimeoutSeconds = 0);

  Trial compile(const Candidate &Plan, double TimeoutSeconds) override;
  void endRound() override;
  /// Also gives it the build of the whole file. If that has other code than was
  /// judged, its status goes back to Built.
  void checkOtherFiles(Trial &Finalist) override;
  /// With the patches of several kernels in force, the file has to compile,
  /// draw no new warning, and give this kernel the winner's machine code.
  /// Written has the text of each file of Patched as it was.
  llvm::Error checkTogether(const FileContents &Written,
                            const FileContents &Patched, const Trial &Winner,
                            double TimeoutSeconds) const;
  /// With flags it is a rival, whose launches are not checked.
  Trial compileWithFlags(const Candidate &Plan, const Words &Flags,
                         double TimeoutSeconds);
  /// A build of the kernel that was made elsewhere.
  llvm::Expected<Trial> adopt(const std::string &CubinFile) const;

  /// A file that the candidates rest on and that has changed since, or empty.
  std::string changedFile() const;
  /// As start read them.
  const FileContents &sources() const { return Context.Sources; }
  const std::string &whyUnlinked() const { return original().WhyUnlinked; }
  /// Of the file as it is written, and then of those that it is linked with.
  const std::string &originalPtx() const { return original().Ptx; }
  const PatchStyle &style() const { return Style; }
  /// About how long the whole file takes to rewrite and compile.
  double wholeSeconds() const { return Home.Seconds + original().Seconds; }
  /// Whether candidates are compiled in an excerpt of the file.
  bool usesExcerpt() const { return TrustsExcerpt; }

private:
  const CompiledFile &original() const { return Check->asWritten(); }
  llvm::Expected<Binary> compileAsWritten(const Deadline &Time);
  bool isCrowded() const;
  /// Unrolling can make a compile take without end, and nobody wants that.
  double patience() const { return 120 + 20 * wholeSeconds(); }
  /// In the excerpt, where that will do.
  Trial compileWithin(const Candidate &Plan, const Deadline &Time);
  /// Without the pragmas that the rewriter refuses.
  Trial build(const Candidate &Plan, CompileRequest Request, bool InExcerpt);
  /// As build, and with ptxas alone where that will do.
  Trial buildQuickly(const Candidate &Plan, const Deadline &Time,
                     bool InExcerpt);
  llvm::Expected<Binary> describe(const CompiledFile &Built);
  Trial trialOf(const Candidate &Plan, const CompiledFile &Built);
  void checkUnreadFiles(Trial &Built) const;

  void takeWholeBuild(Trial &Finalist, Trial Whole);
  bool reaches(const Candidate &Plan, const ParsedFile &File) const;
  bool reaches(const Candidate &Plan, const CodeTarget &Target) const;
  Trial checkFile(const Candidate &Plan, size_t Index) const;
  Trial checkTarget(const Candidate &Plan, size_t Index) const;

  const Subject &Kernel;
  const ParsedFile &Home;
  const PatchStyle Style;
  const unsigned Jobs;
  Builder Program;
  FileContents Sources;
  const CompileContext Context;
  /// For each of the related files, the home first, and for each of its
  /// targets.
  std::vector<FileCompiler> Files, Targets;

  std::shared_ptr<ScratchDir> Folder;
  std::optional<PatchCheck> Check;
  std::optional<ResidentCode> AsWritten;
  std::unique_ptr<ExcerptCompiler> Excerpt;
  std::atomic<bool> TrustsExcerpt = false, HasDoubtedExcerpt = false;
  /// For the whole file, and for the excerpt.
  std::array<CapShortcut, 2> Shortcuts;
  /// Numbers the cubins in Folder.
  std::atomic<unsigned> Made = 0;
};

} // namespace regopt::search

#endif
