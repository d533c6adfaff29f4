// The part of CandidateCompiler that holds a finalist against the real build:
// its whole file, the other files that it bears on, and the other targets.
#include "Binary/CodeIdentity.h"
#include "Binary/Cubin.h"
#include "Search/CandidateCompiler.h"
#include "Search/RelatedFiles.h"
#include "Support/Parallel.h"

using namespace llvm;

namespace regopt::search {

/// Empty if it cannot be read.
static std::string codeOf(const Binary &Build) {
  Expected<std::string> Bytes = readFile(Build.File);
  std::optional<Cubin> Image =
      expectedToOptional(Bytes ? readCubin(*Bytes) : Bytes.takeError());
  return Image ? Image->Functions[Build.Symbol].Code : "";
}

void CandidateCompiler::takeWholeBuild(Trial &Finalist, Trial Whole) {
  if (Whole.Plan != Finalist.Plan) {
    Whole.Status = Outcome::Failed;
    Whole.Reason = "in the whole file, a directive draws a warning or an error";
  }
  Finalist.Others = std::move(Whole.Others);
  Finalist.NeedsThreads = Whole.NeedsThreads;
  Finalist.NeedsShared = Whole.NeedsShared;
  if (Whole.Status == Outcome::Built &&
      Whole.Code.CodeHash == Finalist.Code.CodeHash) {
    Finalist.Code.File = Whole.Code.File;
    Finalist.Code.Symbol = Whole.Code.Symbol;
    return;
  }
  Finalist.Status = Whole.Status;
  Finalist.Reason = Whole.Reason;
  if (Whole.Status != Outcome::Built)
    return;
  // New lines move a `__LINE__` further in the whole file.
  if (differsBeyondConstants(codeOf(Finalist.Code), codeOf(Whole.Code))) {
    if (Finalist.Code.HasBorrowedPtx)
      for (CapShortcut &Each : Shortcuts)
        Each.distrust();
    else
      TrustsExcerpt = false;
  }
  Finalist.Code = std::move(Whole.Code);
}

/// No `arch` confines such an edit, and it may lie outside any device function.
static bool editsForAll(const Candidate &Plan) {
  return !Plan.ofKind(Pragma::Launch).empty() ||
         !Plan.ofKind(Pragma::Text).empty();
}

/// Whether File may have a launch, or a kernel runs a function, that the
/// candidate edits.
bool CandidateCompiler::reaches(const Candidate &Plan,
                                const ParsedFile &File) const {
  std::vector<SourcePos> Edits;
  for (const Pragma &Each : Plan.pragmas())
    Edits.push_back(Each.Where);
  if (Plan.Limit != Budget() || !Style.toState(Plan).empty())
    Edits.push_back(Style.Kernel);
  return editsForAll(Plan) ||
         any_of(File.Parsed.Outlines, [&](const FunctionOutline &Function) {
           return any_of(Edits, [&](const SourcePos &At) {
             return !(At < Function.Begin || Function.End < At);
           });
         });
}

/// Whether the patch takes effect on another of the home's targets.
bool CandidateCompiler::reaches(const Candidate &Plan,
                                const CodeTarget &Target) const {
  const CodeTarget &Own = Home.Target;
  return (Target.Virtual != Own.Virtual || Target.Real != Own.Real) &&
         (!Style.Only || editsForAll(Plan) || Kernel.isLoosenedBy(Plan.Limit) ||
          Target.Target == Own.Target || Target.PassTarget == Own.PassTarget);
}

Trial CandidateCompiler::checkFile(const Candidate &Plan, size_t Index) const {
  const ParsedFile &File = Kernel.Related->files()[Index];
  Trial Finding{Plan};
  CompiledFile Before, After;
  Error Fault = Files[Index].asWritten(File.Parsed, 0).moveInto(Before);
  if (!Fault)
    Fault = Files[Index]
                .compile(applyCandidate(Plan, Style, Sources), {})
                .moveInto(After);
  if (Fault)
    return {.Status = Outcome::Unsafe,
            .Reason = "in '" + displayPath(File.Build.realFile()) +
                      "': " + toString(std::move(Fault))};
  PatchCheck(Kernel, File, std::move(Before)).check(After, Finding);
  return Finding;
}

/// Plain CUDA changes every target, and no build checks its launches.
static void refuseGrowth(const CompiledFile &Before, const CompiledFile &After,
                         Trial &Result) {
  constexpr unsigned FitAnyBlock = RegistersPerSm / MaxThreadsPerBlock;
  for (const auto &[Key, New] : After.Kernels)
    if (const auto Old = Before.Kernels.find(Key);
        Old != Before.Kernels.end() && !New.Figures.MaxThreads &&
        New.Figures.Registers >
            std::max(Old->second.Figures.Registers, FitAnyBlock))
      Result = {.Status = Outcome::Unsafe,
                .Reason = "a kernel would take more registers"};
}

Trial CandidateCompiler::checkTarget(const Candidate &Plan,
                                     size_t Index) const {
  CompiledFile Built[2];
  std::string Faults[2];
  forEachInParallel(2, Jobs, [&](size_t IsPatched) {
    if (Error E = Targets[Index]
                      .compile(IsPatched ? applyCandidate(Plan, Style, Sources)
                                         : PatchedSource(),
                               {.IsShared = !IsPatched})
                      .moveInto(Built[IsPatched]))
      Faults[IsPatched] = toString(std::move(E));
  });
  Trial Finding;
  if (!Faults[1].empty())
    Finding = {.Status = Outcome::Failed, .Reason = Faults[1]};
  else if (!refuseNewWarning(Built[0], Built[1], Finding) &&
           !Plan.ofKind(Pragma::Text).empty())
    refuseGrowth(Built[0], Built[1], Finding);
  Finding.Reason.insert(0, "for " + Home.Build.Targets[Index].Real + ": ");
  return Finding;
}

void CandidateCompiler::checkOtherFiles(Trial &Finalist) {
  const Candidate &Plan = Finalist.Plan;
  if (!Plan.size())
    return;
  const bool TookShortcut =
      Excerpt || Finalist.Code.HasBorrowedPtx || Finalist.Code.BlockThreads;
  std::vector<Trial> Findings(Files.size() + Targets.size());
  forEachInParallel(Findings.size(), Jobs, [&](size_t I) {
    if (I >= Files.size()) {
      if (reaches(Plan, Home.Build.Targets[I - Files.size()]))
        Findings[I] = checkTarget(Plan, I - Files.size());
    } else if (I) {
      if (reaches(Plan, Kernel.Related->files()[I]))
        Findings[I] = checkFile(Plan, I);
    } else if (TookShortcut) {
      Findings[I] =
          build(Plan, {.TimeoutSeconds = patience(), .IsShared = true},
                /*InExcerpt=*/false);
    }
  });
  if (TookShortcut)
    takeWholeBuild(Finalist, std::move(Findings.front()));
  for (const Trial &Each : drop_begin(Findings)) {
    append_range(Finalist.Others, Each.Others);
    Finalist.NeedsThreads |= Each.NeedsThreads;
    Finalist.NeedsShared |= Each.NeedsShared;
    if (Each.Status != Outcome::Built) {
      Finalist.Status = Each.Status;
      Finalist.Reason = Each.Reason;
    }
  }
}

Error CandidateCompiler::checkTogether(const FileContents &Written,
                                       const FileContents &Patched,
                                       const Trial &Winner,
                                       double TimeoutSeconds) const {
  PatchedSource Read{Patched};
  std::erase_if(Read.Files, [&](const auto &File) {
    return !Files.front().work()->mayRead(File.first);
  });
  const FileCompiler Together(
      Home.Build, Home.Target,
      {Written, Context.Program, Context.IsAlone, Context.Rewriting});
  Expected<CompiledFile> Built =
      Read.Files.empty()
          ? original()
          : Together.compile(
                Read, {.TimeoutSeconds = TimeoutSeconds, .IsShared = true});
  if (!Built)
    return Built.takeError();
  Trial Finding;
  if (refuseNewWarning(original(), *Built, Finding))
    return createStringError(Finding.Reason);
  const auto Own = Built->Kernels.find(Check->subjectKey());
  if (Own == Built->Kernels.end() ||
      Own->second.Figures.Registers != Winner.Code.Registers ||
      Own->second.Figures.SharedBytes != Winner.Code.SharedBytes ||
      differsBeyondConstants(Own->second.Code, codeOf(Winner.Code)))
    return createStringError("beside the other kernels' directives, '" +
                             Kernel.Label + "' gets other machine code");
  return Error::success();
}

} // namespace regopt::search
