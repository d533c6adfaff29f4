// Tells the launches of the kernel that was asked for from all others: by the
// full symbol that the compiler gives it, and by its machine code.
#ifndef REGOPT_TUNE_RECOGNIZER_H
#define REGOPT_TUNE_RECOGNIZER_H

#include "Replay/Program.h"
#include "Replay/SourceBuild.h"
#include "Search/KernelFile.h"
#include "Support/Progress.h"

#include <set>

namespace regopt::tune {

class Recognizer : public replay::LaunchFilter {
public:
  /// Any of File's named kernels is wanted, or only the one that the program
  /// calls Symbol, if that is given. The references must outlive it.
  Recognizer(const search::KernelFile &File, std::string Symbol,
             const RewriteOptions &Rewriting, Progress &Shown,
             Diagnostics &Warnings)
      : File(File), Symbol(std::move(Symbol)), Rewriting(Rewriting),
        Shown(Shown), Warnings(Warnings) {}

  /// Where the GPU is known, these two spare the first launch their work.
  llvm::Error aimAt(Arch Card);
  llvm::Error compile();

  bool mayBeWanted(llvm::StringRef Launched) override;
  llvm::Expected<bool> isWanted(const replay::Sighting &Launch) override;
  std::string nearMiss() const override;

  /// The rest is about the last launch that was wanted.
  const search::KernelFile &fileForGpu() const { return *ForGpu; }
  /// An index into that file's kernels. Before any launch, the first named.
  size_t kernelIndex() const { return Index; }
  /// Whether the program is known to run this source's very machine code.
  bool vouches() const {
    return Proof == Evidence::SameCode || Proof == Evidence::PlainCode;
  }
  void warnOfEvidence() const;
  llvm::Expected<search::Binary>
  buildProbe(const search::Binary &Original) const {
    return Rewritten->buildProbe(OwnSymbol, Original);
  }

private:
  /// What shows that the program's kernel is the source's.
  enum class Evidence {
    SameCode,
    /// The same but for constants, which a device link may have changed.
    SameUnlinkedCode,
    /// The source gives that code when its directives are ignored.
    PlainCode,
    /// The driver compiled it from PTX, or did not show it.
    SymbolAlone,
  };

  llvm::Expected<std::optional<Evidence>>
  compareCode(const std::string &Own, const replay::Sighting &Launch);

  const search::KernelFile &File;
  const std::string Symbol;
  const RewriteOptions &Rewriting;
  Progress &Shown;
  Diagnostics &Warnings;

  Arch Card = 0;
  std::optional<search::KernelFile> ForGpu;
  std::optional<replay::SourceBuild> Rewritten, Plain;
  /// The symbol in Rewritten, and the index, of each named kernel by signature.
  std::map<std::string, std::pair<std::string, size_t>> Named;
  /// The kernels that were launched with other code than the source gives.
  std::set<std::string> Strangers;

  std::string OwnSymbol;
  size_t Index = 0;
  Evidence Proof = Evidence::SymbolAlone;
};

} // namespace regopt::tune

#endif
