// Tells the launches of the kernel that was asked for from all others: by the
// full symbol that the compiler gives it, and by its machine code.
#ifndef REGOPT_TOOL_RECOGNIZER_H
#define REGOPT_TOOL_RECOGNIZER_H

#include "Replay/Program.h"
#include "Replay/SourceBuild.h"
#include "Searching.h"

#include <set>

namespace regopt {

class Recognizer : public replay::LaunchFilter {
public:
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

  Recognizer(const SearchCommand &Command, const KernelFile &File)
      : Command(Command), File(File) {}

  bool mayBeWanted(llvm::StringRef Symbol) override;
  llvm::Expected<bool> isWanted(const replay::Sighting &Launch) override;
  std::string nearMiss() const override;

  /// The rest is about the last launch that was wanted.
  const KernelFile &fileForGpu() const { return *ForGpu; }
  /// An index into that file's kernels.
  size_t kernelIndex() const { return Index; }
  Evidence evidence() const { return Shown; }
  llvm::Expected<search::Binary> buildProbe(unsigned Registers) const {
    return Rewritten->buildProbe(OwnSymbol, Registers);
  }

private:
  llvm::Error prepare(Arch Card);
  llvm::Expected<std::optional<Evidence>>
  compareCode(const std::string &Symbol, const replay::Sighting &Launch);

  const SearchCommand &Command;
  const KernelFile &File;
  Arch Card = 0;
  std::optional<KernelFile> ForGpu;
  std::optional<replay::SourceBuild> Rewritten, Plain;
  /// The symbol in Rewritten, and the index, of each named kernel by signature.
  std::map<std::string, std::pair<std::string, size_t>> Named;
  /// The kernels that were launched with other code than the source gives.
  std::set<std::string> Strangers;

  std::string OwnSymbol;
  size_t Index = 0;
  Evidence Shown = Evidence::SymbolAlone;
};

} // namespace regopt

#endif
