#include "Search/CandidateCompiler.h"

#include "Binary/Cubin.h"
#include "Binary/Symbols.h"
#include "Search/Flow.h"
#include "Search/RelatedFiles.h"
#include "Search/Search.h"
#include "Support/Parallel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace regopt::search {

CandidateCompiler::CandidateCompiler(const Subject &Kernel,
                                     RewriteOptions Rewriting, bool MarkArch,
                                     unsigned Jobs)
    : Kernel(Kernel), Home(Kernel.Related->home()),
      Rewriting(std::move(Rewriting)),
      Style{Kernel.Functions.front().KernelDirectiveAt,
            Kernel.Kernel.Threads ? 0 : Kernel.largestBlock(),
            MarkArch ? Home.Target.Target : 0, Kernel.MinBlocksText,
            Kernel.Functions},
      Jobs(Jobs), Program(Kernel.Linkable, this->Rewriting, Jobs) {}

Expected<Trial> CandidateCompiler::start(double TimeoutSeconds) {
  if (Error E = ScratchDir::create().moveInto(Folder))
    return E;
  Words Files = {Kernel.MinBlocksText.Begin.File};
  for (const FunctionOutline &Function : Kernel.Functions)
    Files.push_back(Function.Begin.File);
  for (const std::string &File : Files)
    if (!File.empty() && !Sources.count(File))
      if (Error E = readFile(File).moveInto(Sources[File]))
        return E;

  OwnFile.emplace(Home, Sources, Program, Kernel.Linkable.size() < 2,
                  Rewriting);
  const Deadline Watch;
  std::vector<Pragma> Refused;
  Expected<CompiledFile> Built =
      OwnFile->compile({}, {}, TimeoutSeconds, Refused);
  if (!Built)
    return Built.takeError();
  OriginalSeconds = Watch.elapsed();
  WhyUnlinked = Built->WhyUnlinked;
  Check.emplace(Kernel, Home, *Built);
  Trial Original;
  if (Error E = describe(*Built).moveInto(Original.Code))
    return E;
  return Original;
}

Expected<Binary> CandidateCompiler::describe(const CompiledFile &Built) {
  auto Found = Built.Kernels.find(Check->subjectKey());
  if (Found == Built.Kernels.end())
    return createStringError("the compiler made no code for '" + Kernel.Label +
                             "'");
  const auto &[Symbol, Used, Code, Regions] = Found->second;
  const LaunchDemands &Demands = Check->demandsOf(Found->first);
  Binary Result{.File = Folder->file(Twine(Made++) + ".cubin"),
                .Symbol = Symbol,
                .Registers = Used.Registers,
                .SharedBytes = Used.SharedBytes,
                .StackBytes = Used.StackBytes,
                .SpillStoreBytes = Used.SpillStoreBytes,
                .SpillLoadBytes = Used.SpillLoadBytes,
                .MaxThreads = Used.MaxThreads,
                .Unreplayable = Demands.Unreplayable.str(),
                .HasDynamicShared = Demands.ReadsDynamicShared,
                .MovesRegisters = Demands.MovesRegisters};
  if (Result.Unreplayable.empty() && !Built.WhyUnlinked.empty())
    Result.Unreplayable =
        "its file needs device code or variables of other files";
  if (Kernel.Codegen.Relocatable && !Built.Ptx.empty())
    Result.LinkedPtx = std::make_shared<std::string>(Built.Ptx);
  if (Error E = writeFile(Result.File, Built.Cubin))
    return E;

  // Other kernels' code is left out; functions compiled apart are not.
  std::string Identity =
      utostr(Used.Registers) + ' ' + utostr(Used.SharedBytes) + Code;
  for (const std::string &Function : make_second_range(Built.Functions))
    Identity += Function;
  if (Kernel.HasDerivedLaunch)
    Identity += utostr(Used.MaxThreads.value_or(0));
  Result.CodeHash = xxh3_64bits(Identity);

  ResidentCode OnSm{decode(Code, Home.Target.Target), Used.StackBytes,
                    Used.SharedBytes + Kernel.DynamicSharedBytes.value_or(0)};
  for (unsigned Offset : Regions)
    alwaysCall(OnSm.Code, Offset / (Code.size() / OnSm.Code.size()));
  OnSm.Fit = computeOccupancy(*Kernel.Card,
                              {Used.Registers,
                               Kernel.Threads.value_or(Subject::UsualThreads),
                               OnSm.SharedBytes, Used.Barriers})
                 .value_or(Occupancy{1, 1, 1});
  // An original that does not fit is for the search to mend.
  if (AsWritten && !OnSm.Fit.Blocks)
    return createStringError("a block would not fit on an SM");
  if (!AsWritten)
    AsWritten = OnSm;
  Result.Occupancy = OnSm.Fit.fraction();
  Result.Estimate = relativeTime(OnSm, *AsWritten, *Kernel.Card);
  return Result;
}

/// Files that were not read may hold instantiations of the kernel whose figures
/// nobody has seen. Only launch bounds keep their blocks within the registers.
void CandidateCompiler::checkUnreadFiles(Trial &Built) const {
  const std::string Why =
      Kernel.Related->whyUnchecked(Kernel.Functions.front());
  if (Why.empty() || !Built.Plan.size() || Built.Code.MaxThreads)
    return;
  Built.Status = Outcome::Unsafe;
  Built.Reason = "the kernel has no launch bounds, and " + Why;
}

Trial CandidateCompiler::compileWithFlags(const Candidate &Plan,
                                          const Words &Flags,
                                          double TimeoutSeconds) {
  std::vector<Pragma> Refused;
  Expected<CompiledFile> Built = OwnFile->compile(
      applyCandidate(Plan, Style, Sources), Flags,
      std::isinf(TimeoutSeconds) ? 0 : TimeoutSeconds, Refused);
  if (!Built && !Refused.empty() && Refused.size() < Plan.pragmas().size()) {
    consumeError(Built.takeError());
    return compileWithFlags(Plan.without(Refused), Flags, TimeoutSeconds);
  }
  Trial Result{Plan};
  if (Error E =
          Built ? describe(*Built).moveInto(Result.Code) : Built.takeError())
    return {Plan, {}, Outcome::Failed, toString(std::move(E))};
  if (Flags.empty()) {
    Check->check(*Built, Result);
    checkUnreadFiles(Result);
  }
  return Result;
}

Trial CandidateCompiler::compile(const Candidate &Plan, double TimeoutSeconds) {
  // Unrolling can make a compile take without end, and nobody wants that build.
  return compileWithFlags(Plan, {},
                          std::min(TimeoutSeconds, 120 + 20 * OriginalSeconds));
}

/// Whether a kernel of File runs a function that the candidate edits.
bool CandidateCompiler::reaches(const Candidate &Plan,
                                const ParsedFile &File) const {
  std::vector<SourcePos> Edits;
  for (const Pragma &Each : Plan.pragmas())
    Edits.push_back(Each.Where);
  if (Plan.Limit != Budget() || (Style.Threads && Plan.needsBlockSize()))
    Edits.push_back(Style.Kernel);
  return any_of(File.Parsed.Outlines, [&](const FunctionOutline &Function) {
    return any_of(Edits, [&](const SourcePos &At) {
      return !(At < Function.Begin || Function.End < At);
    });
  });
}

void CandidateCompiler::checkOtherFiles(Trial &Finalist) {
  const ArrayRef<ParsedFile> Files = Kernel.Related->files().drop_front();
  std::vector<Trial> Findings(Files.size());
  forEachInParallel(Files.size(), Jobs, [&](size_t I) {
    if (!reaches(Finalist.Plan, Files[I]))
      return;
    const FileCompiler Other(Files[I], Sources, Program,
                             Kernel.Linkable.size() < 2, Rewriting);
    std::vector<Pragma> Refused;
    CompiledFile Before, After;
    Error Fault = Other.compile({}, {}, 0, Refused).moveInto(Before);
    if (!Fault)
      Fault = Other
                  .compile(applyCandidate(Finalist.Plan, Style, Sources), {}, 0,
                           Refused)
                  .moveInto(After);
    if (!Fault)
      return PatchCheck(Kernel, Files[I], std::move(Before))
          .check(After, Findings[I]);
    Findings[I].Status = Outcome::Unsafe;
    Findings[I].Reason = "in '" + displayPath(Files[I].Build.realFile()) +
                         "': " + toString(std::move(Fault));
  });
  for (const Trial &Each : Findings) {
    append_range(Finalist.Others, Each.Others);
    Finalist.NeedsThreads |= Each.NeedsThreads;
    Finalist.NeedsShared |= Each.NeedsShared;
    if (Each.Status != Outcome::Built) {
      Finalist.Status = Each.Status;
      Finalist.Reason = Each.Reason;
    }
  }
}

Error CandidateCompiler::checkTogether(const FileContents &,
                                       const FileContents &Patched,
                                       const Trial &Winner,
                                       double TimeoutSeconds) {
  std::vector<Pragma> Refused;
  Expected<CompiledFile> Built =
      OwnFile->compile({Patched}, {}, TimeoutSeconds, Refused);
  Expected<Binary> Code = Built ? describe(*Built) : Built.takeError();
  if (!Code)
    return Code.takeError();
  return Code->CodeHash == Winner.Code.CodeHash
             ? Error::success()
             : createStringError("'" + Kernel.Label +
                                 "' gets other machine code");
}

Expected<Trial> CandidateCompiler::adopt(const std::string &CubinFile) const {
  Expected<std::string> Bytes = readFile(CubinFile);
  if (!Bytes)
    return Bytes.takeError();
  Expected<Cubin> Image = readCubin(*Bytes);
  if (!Image)
    return createStringError("'" + CubinFile +
                             "': " + toString(Image.takeError()));
  std::vector<KernelResources> Compiled;
  for (const auto &[Symbol, Function] : Image->Functions)
    if (Function.IsKernel)
      Compiled.push_back({Symbol, Kernel.Kernel.Target});
  for (auto [Each, Source] :
       zip(Compiled,
           matchKernels(Compiled, Kernel.Related->home().Parsed.Kernels)))
    if (Source && Source->Mangled == Kernel.Kernel.Mangled)
      return Trial{
          {}, {absolutePath(CubinFile), Each.Mangled, xxh3_64bits(*Bytes)}};
  return createStringError("'" + CubinFile + "' has no kernel '" +
                           Kernel.Label + "'");
}

} // namespace regopt::search
