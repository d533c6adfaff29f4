// Holds each kernel of one file, as a candidate builds it, against the same
// kernel as it is written: what changes, and whether its launches still work.
#ifndef REGOPT_SEARCH_PATCHCHECK_H
#define REGOPT_SEARCH_PATCHCHECK_H

#include "Binary/LaunchDemands.h"
#include "Search/FileCompiler.h"
#include "Search/Subject.h"

namespace regopt::search {

/// Drops the candidate if its compile warns of something new, and says whether.
bool refuseNewWarning(const CompiledFile &Before, const CompiledFile &After,
                      Trial &Result);

class PatchCheck {
public:
  /// File is one of the subject's project, and both must outlive this.
  PatchCheck(const Subject &Kernel, const ParsedFile &File,
             CompiledFile AsWritten);

  const CompiledFile &asWritten() const { return AsWritten; }
  /// The subject's key in CompiledFile::Kernels; empty if the file lacks it.
  const std::string &subjectKey() const { return SubjectKey; }
  const LaunchDemands &demandsOf(const std::string &Key) const {
    return Kernels.at(Key).Demands;
  }
  /// Patched has Result's plan. Lists the other kernels that change in Result,
  /// and marks it unsafe, or safe on the user's word alone, where a launch
  /// could fail. No directive may change a sibling, and no warning be new.
  void check(const CompiledFile &Patched, Trial &Result) const;
  /// Only the subject's launches, for a compile that may lack the others.
  void checkSubject(const CompiledFile &Patched, Trial &Result) const;

private:
  struct Original {
    std::string Label;
    LaunchDemands Demands;
    Kinship Kin = Kinship::None;
    FileLaunches Launches{std::nullopt, std::nullopt};
  };

  bool changes(const std::string &Key, const CompiledFile &Patched) const;
  void checkLaunches(const Original &Each, const KernelFigures &Before,
                     const KernelFigures &After, Trial &Result) const;

  const Subject &Kernel;
  const ParsedFile &File;
  const CompiledFile AsWritten;
  std::map<std::string, Original> Kernels;
  std::string SubjectKey;
};

} // namespace regopt::search

#endif
