#include "Survey/Comparison.h"

#include "Binary/KernelFilter.h"
#include "Binary/NameText.h"
#include "Report/Wording.h"
#include "Support/Files.h"
#include "Survey/Pairing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <filesystem>

using namespace llvm;

namespace regopt {
namespace {

std::optional<unsigned> percentOf(const std::optional<Occupancy> &Fit) {
  return Fit ? std::optional(Fit->Warps * 100 / Fit->MaxWarps) : std::nullopt;
}

std::string relativeName(const std::string &File, StringRef Folder) {
  return printable(
      std::filesystem::path(File).lexically_relative(Folder.str()).string());
}

BaselineEntry entryOf(const KernelReport &K, StringRef Folder) {
  const Figures &F = K.Built;
  BaselineEntry E{relativeName(K.UnitFile, Folder),
                  printable(K.Signature),
                  K.TargetName,
                  F.Registers,
                  F.SpillStoreBytes,
                  F.SpillLoadBytes,
                  F.StackBytes,
                  percentOf(F.Fit)};
  if (K.LaunchedThreads || F.Launched.SharedBytes != F.SharedBytes)
    E.Threads = F.Launched.Threads;
  if (K.Called.hasBody())
    E.Label = printable(K.label());
  E.From = &K;
  return E;
}

/// Where only one side knows its launches, New's occupancy for Old's.
BaselineEntry forSameLaunch(const BaselineEntry &Old, BaselineEntry New) {
  if (!New.From || !New.Occupancy || !Old.Threads == !New.Threads)
    return New;
  const KernelReport &K = *New.From;
  Launch L = K.Built.Launched;
  L.Threads =
      std::clamp(Old.Threads.value_or(K.Bounds.value_or(AssumedThreads)), 1U,
                 K.Bounds.value_or(MaxThreadsPerBlock));
  L.SharedBytes = K.Built.SharedBytes;
  New.Occupancy = percentOf(computeOccupancy(*findGpu(K.Target), L));
  New.Threads = Old.Threads;
  return New;
}

std::string labelOf(const BaselineEntry &E) {
  return E.Label.empty() ? withoutParameters(E.Kernel) : E.Label;
}

std::string figuresOf(const BaselineEntry &E) {
  std::string Text = counted(E.Registers, "register");
  if (E.SpillStores || E.SpillLoads)
    Text += formatv(", {}/{} bytes of spills", E.SpillStores, E.SpillLoads);
  if (E.Stack)
    Text += formatv(", {} bytes of stack", E.Stack);
  if (E.Occupancy)
    Text += formatv(", {}% occupancy", *E.Occupancy);
  return Text;
}

Change changeOf(ChangeKind Kind, const BaselineEntry &E, const Twine &What) {
  Change C{Kind,
           formatv("'{}' on {} {}", labelOf(E), E.Target, What.str()),
           {},
           E.File + ":" + E.Kernel + ":" + E.Target,
           E.From};
  if (const KernelReport *K = E.From)
    C.Where = K->Where.Line
                  ? SourcePos{K->Where.File, 0, K->Where.Line, K->Column}
                  : SourcePos{K->UnitFile};
  return C;
}

void sortChanges(Comparison &C) {
  sort(C.Changes, [](const Change &A, const Change &B) {
    return std::tie(A.Kind, A.Identity) < std::tie(B.Kind, B.Identity);
  });
}

std::string whyNoLaunch(const KernelReport &K) {
  if (K.RefusedThreads)
    return formatv("with {} threads: its launch bounds allow {}",
                   *K.RefusedThreads, *K.Bounds);
  const Gpu &G = *findGpu(K.Target);
  const Launch &L = K.Built.Launched;
  if (const unsigned Largest = largestBlock(G, L))
    return formatv(
        "with {} threads: at {} registers the largest block that works has {}",
        L.Threads, L.Registers, Largest);
  return formatv("with {} bytes of shared memory: a block may have {}",
                 L.SharedBytes, maxSharedBytesPerBlock(G));
}

void compareEntry(const BaselineEntry &Old, const BaselineEntry &New,
                  unsigned Tolerance, std::vector<Change> &Changes) {
  size_t Before = Changes.size();
  auto Add = [&](ChangeKind Kind, const Twine &What) {
    Changes.push_back(changeOf(Kind, New, What));
    Changes.back().AddedStackBytes = New.Stack - std::min(Old.Stack, New.Stack);
  };
  if (New.SpillStores > Old.SpillStores || New.SpillLoads > Old.SpillLoads)
    Add(ChangeKind::Spills,
        formatv("spills more: {}/{} -> {}/{} bytes of stores/loads",
                Old.SpillStores, Old.SpillLoads, New.SpillStores,
                New.SpillLoads));
  if (New.Stack > Old.Stack)
    Add(ChangeKind::LocalMemory,
        formatv("uses more local memory: {} -> {} bytes of stack", Old.Stack,
                New.Stack));
  if (Old.Occupancy && New.Occupancy && New.Occupancy < Old.Occupancy)
    Add(ChangeKind::Occupancy,
        formatv("lost occupancy: {}% -> {}%{}", *Old.Occupancy, *New.Occupancy,
                Old.Threads && New.Threads && Old.Threads != New.Threads
                    ? formatv(", as blocks went from {} to {} threads",
                              *Old.Threads, *New.Threads)
                          .str()
                    : ""));
  if (New.Registers > uint64_t{Old.Registers} + Tolerance)
    Add(ChangeKind::Registers,
        formatv("uses more registers: {} -> {}, past the tolerance of {}",
                Old.Registers, New.Registers, Tolerance));
  if (Changes.size() == Before &&
      (New.Registers < Old.Registers || New.SpillStores < Old.SpillStores ||
       New.SpillLoads < Old.SpillLoads || New.Stack < Old.Stack ||
       New.Occupancy > Old.Occupancy))
    Add(ChangeKind::Improved,
        "has " + figuresOf(New) + "; it had " + figuresOf(Old));
}

} // namespace

Baseline baselineOf(const Report &R, StringRef Folder) {
  Baseline Result{R.Toolkit};
  FileContents Sources;
  for (const KernelReport &K : R.Kernels) {
    BaselineEntry &E = Result.Entries.emplace_back(entryOf(K, Folder));
    const SourcePos &Begin = K.Called.Where, &End = K.Called.End;
    if (!StringRef(E.Label).contains("::lambda") || !End.isValid() ||
        End.File != Begin.File)
      continue;
    auto [Source, IsNew] = Sources.try_emplace(Begin.File);
    if (IsNew)
      Source->second = expectedToOptional(readFile(Begin.File)).value_or("");
    // The heads of lambdas are much alike.
    const StringRef Body = StringRef(Source->second)
                               .slice(Begin.Offset, End.Offset)
                               .split('{')
                               .second;
    if (!Body.empty())
      E.Text = Fingerprint::of(Body);
  }
  Result.normalise();
  return Result;
}

std::vector<BaselineEntry>
takeUnselected(Baseline &Old, Baseline &New, ArrayRef<std::string> Filters,
               const std::set<const KernelReport *> &Selected) {
  Baseline Before{Old.Toolkit}, After{New.Toolkit};
  std::vector<BaselineEntry> Others;
  const std::vector<const BaselineEntry *> Pairs =
      pairEntries(to_vector(make_pointer_range(Old.Entries)), New.Entries);
  std::set<decltype(BaselineEntry().key())> Keys;
  for (auto [Now, Was] : zip(New.Entries, Pairs)) {
    Keys.insert(Now.key());
    if (Selected.count(Now.From)) {
      After.Entries.push_back(Now);
      if (Was)
        Before.Entries.push_back(*Was);
    } else if (Was) {
      // A lambda's number may have changed, and another may have its old one.
      BaselineEntry &Kept = Others.emplace_back(*Was);
      std::tie(Kept.File, Kept.Kernel, Kept.Target) = Now.key();
      Kept.Label = Now.Label;
    }
  }
  const std::set<const BaselineEntry *> Paired(Pairs.begin(), Pairs.end());
  for (const BaselineEntry &E : Old.Entries) {
    if (Paired.count(&E))
      continue;
    const KernelName Gone{withoutParameters(E.Kernel), "", labelOf(E)};
    if (any_of(Filters, [&](const std::string &Text) {
          return KernelFilter(Text).match(Gone) >= KernelFilter::Unscoped;
        }))
      Before.Entries.push_back(E);
    else if (!Keys.count(E.key()))
      Others.push_back(E);
  }
  Old = std::move(Before);
  New = std::move(After);
  return Others;
}

Comparison compareBaselines(const Baseline &Old, const Baseline &New,
                            const Strictness &Rules,
                            ArrayRef<BaselineEntry> Spare) {
  std::vector<const BaselineEntry *> Accepted;
  append_range(Accepted, make_pointer_range(Old.Entries));
  append_range(Accepted, make_pointer_range(Spare));
  Comparison Result;
  std::vector<const BaselineEntry *> Pairs = pairEntries(Accepted, New.Entries);
  for (auto [Now, Before] : zip(New.Entries, Pairs)) {
    Result.Compared += Before != nullptr;
    if (Before)
      compareEntry(*Before, forSameLaunch(*Before, Now), Rules.Tolerance,
                   Result.Changes);
    else if (Rules.FailsNewSpills && (Now.SpillStores || Now.SpillLoads))
      Result.Changes.push_back(changeOf(
          ChangeKind::NewSpills, Now, "is new and spills: " + figuresOf(Now)));
    else
      Result.Changes.push_back(changeOf(
          ChangeKind::Added, Now, "in " + Now.File + ": " + figuresOf(Now)));
  }
  if (!Result.Compared)
    Result.Changes.push_back(
        {ChangeKind::NothingCompared,
         New.Entries.empty()
             ? "this build has no kernel, so nothing was compared"
             : "no kernel of this build is in the baseline, so nothing was "
               "compared; was it made for other files or targets?",
         {},
         "nothing"});
  std::set<const BaselineEntry *> Taken(Pairs.begin(), Pairs.end());
  for (const BaselineEntry &E : Old.Entries)
    if (!Taken.count(&E))
      Result.Changes.push_back(
          changeOf(ChangeKind::Removed, E, "in " + E.File));
  if (Old.Toolkit != New.Toolkit)
    Result.Changes.push_back(
        {ChangeKind::Toolkit,
         formatv("the baseline was made with {} and this build with {}, which "
                 "alone may change the figures",
                 Old.Toolkit, New.Toolkit),
         {},
         "toolkit"});
  sortChanges(Result);
  return Result;
}

void addFaults(const Report &R, StringRef Folder, Comparison &C) {
  for (const KernelReport &K : R.Kernels)
    if (K.cannotLaunch())
      C.Changes.push_back(changeOf(ChangeKind::CannotLaunch, entryOf(K, Folder),
                                   "cannot launch " + whyNoLaunch(K)));
  for (const UnrewrittenObject &Each : R.Unrewritten)
    C.Changes.push_back({ChangeKind::LostRegopt,
                         Each.inWords(),
                         {Each.Source},
                         relativeName(Each.Object, Folder)});
  sortChanges(C);
}

} // namespace regopt
