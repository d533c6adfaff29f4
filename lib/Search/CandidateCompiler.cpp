#include "Search/CandidateCompiler.h"

#include "Binary/Cubin.h"
#include "Binary/Symbols.h"
#include "Build/LaunchNeeds.h"
#include "Search/Flow.h"
#include "Search/RelatedFiles.h"
#include "Search/Search.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace regopt::search {

/// Where it is unknown, a candidate that states it is only for the summary.
static std::optional<unsigned> dynamicSharedToState(const Subject &Kernel) {
  if (!Kernel.Kernel.Launches.HasUnreadSharedSize)
    return std::nullopt;
  return Kernel.MostSharedBytes.value_or(Kernel.DynamicSharedBytes.value_or(0));
}

CandidateCompiler::CandidateCompiler(const Subject &Kernel,
                                     RewriteOptions Rewriting, bool MarkArch,
                                     unsigned Jobs)
    : Kernel(Kernel), Home(Kernel.Related->home()),
      Style{Kernel.Functions.front().KernelDirectiveAt,
            Kernel.Kernel.Threads ? 0 : Kernel.largestBlock(),
            MarkArch ? Home.Target.Target : 0,
            Kernel.MinBlocksText,
            Kernel.Functions,
            Kernel.Functions.front().Launches,
            dynamicSharedToState(Kernel)},
      Jobs(Jobs), Program(Kernel.Linkable, Rewriting, Jobs),
      Context{Sources, Program, Kernel.Linkable.size() < 2,
              std::move(Rewriting)} {
  for (const ParsedFile &Each : Kernel.Related->files())
    Files.emplace_back(Each.Build, Each.Target, Context);
  for (const CodeTarget &Each : Home.Build.Targets)
    Targets.emplace_back(Home.Build, Each, Context);
}

Expected<Trial> CandidateCompiler::start(double TimeoutSeconds) {
  const Deadline Time(TimeoutSeconds ? TimeoutSeconds : HUGE_VAL);
  if (Error E = ScratchDir::create().moveInto(Folder))
    return E;
  Words Edited = {Kernel.MinBlocksText.Begin.File};
  for (const FunctionOutline &Function : Kernel.Functions)
    Edited.push_back(Function.Begin.File);
  for (const SourcePos &Launch : Style.Launches)
    Edited.push_back(Launch.File);
  for (const std::string &File : Edited)
    if (!File.empty() && !Sources.count(File))
      if (Error E = readFile(File).moveInto(Sources[File]))
        return E;

  // The excerpt is made meanwhile.
  Trial Original;
  const std::shared_future<std::string> Fault =
      std::async(std::launch::async, [&] {
        return toString(compileAsWritten(Time).moveInto(Original.Code));
      });
  auto IsSameIn = [&](const CompiledFile &Part) {
    if (!Fault.get().empty())
      return true;
    const CompiledKernel &Whole = original().Kernels.at(Check->subjectKey());
    const auto Own = Part.Kernels.find(Check->subjectKey());
    return Own != Part.Kernels.end() &&
           Own->second.CodeHash == Whole.CodeHash &&
           Own->second.Figures == Whole.Figures;
  };
  // In a small file it would cost more than it saves. Without one, the whole
  // file does the same work more slowly.
  if (SharedWork &Work = *Files.front().work();
      Work.allowsExcerpts() &&
      (Work.hasHeavyHeaders() || (Fault.get().empty() && isCrowded())))
    consumeError(
        ExcerptCompiler::create({Home, Kernel.Kernel.Mangled, IsSameIn, Style},
                                Context, Time)
            .moveInto(Excerpt));
  TrustsExcerpt = Excerpt != nullptr;
  if (!Fault.get().empty())
    return createStringError(Fault.get());
  return Original;
}

Expected<Binary> CandidateCompiler::compileAsWritten(const Deadline &Time) {
  Expected<CompiledFile> Built =
      Files.front().asWritten(Home.Parsed, Time.timeout());
  if (!Built)
    return Built.takeError();
  Check.emplace(Kernel, Home, std::move(*Built));
  return describe(original());
}

std::string CandidateCompiler::changedFile() const {
  for (const auto &[File, Text] : Sources)
    if (expectedToOptional(readFile(File)) != Text)
      return File;
  for (const FileCompiler &Each : Files)
    if (std::string File = Each.work()->changedFile(); !File.empty())
      return File;
  return "";
}

bool CandidateCompiler::isCrowded() const {
  // Either takes about half as long as an empty file.
  constexpr size_t MostKernels = 8, MostOtherBytes = 32 << 10;
  size_t OtherBytes = 0;
  for (const auto &[Key, Each] : original().Kernels)
    OtherBytes += Key == Check->subjectKey() ? 0 : Each.Code.size();
  return original().Kernels.size() > MostKernels || OtherBytes > MostOtherBytes;
}

Expected<Binary> CandidateCompiler::describe(const CompiledFile &Built) {
  auto Found = Built.Kernels.find(Check->subjectKey());
  if (Found == Built.Kernels.end())
    return createStringError("the compiler made no code for '" + Kernel.Label +
                             "'");
  const auto &[Symbol, Used, Code, Regions, CodeHash] = Found->second;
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
                .MovesRegisters = Demands.MovesRegisters,
                .HasCalls = !Demands.Callees.empty()};
  if (Result.Unreplayable.empty() && !Built.WhyUnlinked.empty())
    Result.Unreplayable =
        "its file needs device code or variables of other files";
  if (Kernel.Codegen.Relocatable && !Built.Ptx.empty())
    Result.LinkedPtx = std::make_shared<std::string>(Built.Ptx);
  if (Error E = writeFile(Result.File, Built.Cubin))
    return E;

  Result.CodeHash = CodeHash;
  if (Kernel.HasDerivedLaunch)
    Result.CodeHash += Used.MaxThreads.value_or(0);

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

static void takeBlockSize(Trial &Built, const Subject &Kernel) {
  Binary &Code = Built.Code;
  for (const Pragma &Launch : Built.Plan.ofKind(Pragma::Launch)) {
    Code.CodeHash += Code.BlockThreads = Launch.Count;
    Code.Occupancy =
        computeOccupancy(
            *Kernel.Card,
            {Code.Registers, Launch.Count,
             Code.SharedBytes + Kernel.DynamicSharedBytes.value_or(0)})
            .value_or(Occupancy{1, 1, 1})
            .fraction();
  }
}

Trial CandidateCompiler::trialOf(const Candidate &Plan,
                                 const CompiledFile &Built) {
  Expected<Binary> Code = describe(Built);
  if (!Code)
    return {Plan, {}, Outcome::Failed, toString(Code.takeError())};
  Trial Result{Plan, std::move(*Code)};
  takeBlockSize(Result, Kernel);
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

Trial CandidateCompiler::build(const Candidate &Plan, CompileRequest Request,
                               bool InExcerpt) {
  std::vector<Pragma> Refused;
  Request.Refused = &Refused;
  Expected<CompiledFile> Built =
      InExcerpt ? Excerpt->compile(Plan, Request)
                : Files.front().compile(applyCandidate(Plan, Style, Sources),
                                        Request);
  if (!Built && !Refused.empty() && Refused.size() < Plan.pragmas().size()) {
    consumeError(Built.takeError());
    Request.Ptx.clear();
    return build(Plan.without(Refused), Request, InExcerpt);
  }
  if (!Built)
    return {Plan, {}, Outcome::Failed, toString(Built.takeError())};
  Trial Result = trialOf(Plan, *Built);
  if (Result.Status != Outcome::Built || !Request.Flags.empty())
    return Result;
  Result.Code.HasBorrowedPtx = !Request.Ptx.empty();
  if (Request.KeepsPtx)
    Shortcuts[InExcerpt].learn(Plan, Result.Code.Symbol, Built->Ptx);
  if (!InExcerpt)
    Check->check(*Built, Result);
  else if (!refuseNewWarning(Excerpt->asWritten(), *Built, Result))
    Check->checkSubject(*Built, Result);
  checkUnreadFiles(Result);
  return Result;
}

Trial CandidateCompiler::buildQuickly(const Candidate &Plan,
                                      const Deadline &Time, bool InExcerpt) {
  CompileRequest Request{.TimeoutSeconds = Time.timeout(),
                         .Ptx = Shortcuts[InExcerpt].ptxFor(Plan)};
  Request.KeepsPtx = Request.Ptx.empty() && Plan.Limit.isCap() &&
                     Files.front().work()->allowsExcerpts();
  return build(Plan, std::move(Request), InExcerpt);
}

void CandidateCompiler::endRound() {
  for (CapShortcut &Each : Shortcuts)
    Each.endRound();
}

Trial CandidateCompiler::compileWithFlags(const Candidate &Plan,
                                          const Words &Flags,
                                          double TimeoutSeconds) {
  return build(Plan, {Flags, std::isinf(TimeoutSeconds) ? 0 : TimeoutSeconds},
               /*InExcerpt=*/false);
}

Trial CandidateCompiler::compile(const Candidate &Plan, double TimeoutSeconds) {
  if (Plan == Candidate())
    return trialOf(Plan, original());
  // It changes only the host's code.
  if (const std::vector<Pragma> Launch = Plan.ofKind(Pragma::Launch);
      !Launch.empty()) {
    Trial Result = compile(Plan.without(Launch), TimeoutSeconds);
    Result.Plan = Result.Plan.with(Launch);
    takeBlockSize(Result, Kernel);
    return Result;
  }
  // Launch bounds would lift the flag's cap, and draw a warning.
  if (const auto Flag = Kernel.Codegen.MaxRegCount;
      Flag && Style.Threads && !Kernel.Kernel.Cap && Plan.needsBlockSize() &&
      !Plan.Limit.isCap())
    return compile(Plan.with(Budget{.MaxRegs = std::max(*Flag, MinRegisterCap),
                                    .SpillShared = Plan.Limit.SpillShared}),
                   TimeoutSeconds);
  const Deadline Time(std::min(TimeoutSeconds, patience()));
  Trial Result = compileWithin(Plan, Time);
  // A build does not know of the other files or of the user's word, and takes
  // back more registers unless a cap shows that they are meant.
  if (Result.Status != Outcome::Built || Result.isWithheld() ||
      Kernel.Kernel.Cap || Plan.Limit.isCap() || Result.Code.MaxThreads)
    return Result;
  const unsigned Now = Result.Code.Registers;
  const std::optional<Loss> Lost = lossOfBlock(
      blockNeedOf(Kernel.Kernel), *Kernel.Card, Home.Target.Real,
      original().Kernels.at(Check->subjectKey()).Figures.Registers, Now);
  if (!Lost)
    return Result;
  const unsigned Cap =
      std::max(Lost->Registers,
               registersForBlocks(largestBlock(*Kernel.Card, {Now}), 1));
  return compileWithin(Result.Plan.with(Budget{.MaxRegs = Cap}), Time);
}

Trial CandidateCompiler::compileWithin(const Candidate &Plan,
                                       const Deadline &Time) {
  if (!TrustsExcerpt || !Excerpt->covers(Plan))
    return buildQuickly(Plan, Time, /*InExcerpt=*/false);
  Trial Result = buildQuickly(Plan, Time, /*InExcerpt=*/true);
  // The added code may need a declaration that the excerpt lacks. The whole
  // file is asked once.
  if (Result.Status != Outcome::Failed ||
      !StringRef(Result.Reason).contains("): error") ||
      HasDoubtedExcerpt.exchange(true))
    return Result;
  Result = build(Plan, {{}, Time.timeout()}, /*InExcerpt=*/false);
  if (Result.Status != Outcome::Failed)
    TrustsExcerpt = false;
  return Result;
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
