#include "Search/KernelFile.h"

#include "Binary/Symbols.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {

Error firstErrorOf(const ParsedFile &File) {
  return firstErrorOf(File.Parsed.Diags);
}

static Expected<Job> replanFor(const Job &Build, Arch Card) {
  if (Build.isBuiltByClang())
    return createStringError("'" + Build.Source.File + "' is not built for " +
                             archName(Card));
  Words Argv = {Build.Tools.Nvcc, "-arch=" + archName(Card)};
  append_range(Argv, Build.Settings);
  Expected<NvccCommand> Nvcc = NvccCommand::parse(Argv, Build.Source.Directory);
  if (!Nvcc)
    return Nvcc.takeError();
  Expected<std::vector<Job>> Jobs = planJobs(*Nvcc, Build.Source.File);
  if (!Jobs)
    return Jobs.takeError();
  return std::move(Jobs->front());
}

Expected<KernelFile> KernelFile::retarget(Arch Card,
                                          const RewriteOptions &Rewriting,
                                          Diagnostics &Warnings) const {
  const CodeTarget *Own = targetFor(Build, Card);
  if (Own && Own->Real == Target.Real)
    return *this;
  Expected<Job> ForCard = Own ? Build : replanFor(Build, Card);
  if (!ForCard)
    return ForCard.takeError();
  if (!Own)
    Warnings
        .warning({}, "the flags make no code for " + archName(Card) +
                         ", so the patch has no effect until the build does")
        .advise("add -arch=" + archName(Card));

  KernelFile New(parseFile(*ForCard, Card, Rewriting));
  if (Error E = firstErrorOf(New))
    return createStringError("for " + archName(Card) + ": " +
                             toString(std::move(E)));
  for (auto [Index, Each] : enumerate(New.Parsed.Kernels))
    if (any_of(Named, [&](size_t Old) {
          return Parsed.Kernels[Old].Mangled == Each.Mangled;
        }))
      New.Named.push_back(Index);
  if (New.Named.empty())
    return createStringError("there is no kernel '" + Names[Named[0]].Label +
                             "' for " + archName(Card));
  return New;
}

std::optional<size_t> KernelFile::kernelOf(const std::string &Symbol) const {
  if (Parsed.Kernels.empty())
    return std::nullopt;
  const KernelSummary *Source =
      matchKernels(KernelResources{Symbol, Parsed.Kernels.front().Target},
                   Parsed.Kernels)[0];
  if (!Source)
    return std::nullopt;
  return Source - Parsed.Kernels.data();
}

Expected<Subject> Request::subject(const ParsedFile &File, size_t Kernel,
                                   ArrayRef<Geometry> Seen) const {
  Expected<Subject> Result =
      Subject::describe(File, Kernel, Project, Stated, Seen);
  if (Result) {
    Result->MaxRegisters = MaxRegisters;
    Result->Linkable = Linkable;
  }
  return Result;
}

} // namespace regopt::search
