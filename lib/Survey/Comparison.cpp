#include "Survey/Comparison.h"

#include "Report/Wording.h"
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

/// "sm_90" for "sm_90a".
std::string gpuOf(const BaselineEntry &E) {
  return StringRef(E.Target).rtrim("af").str();
}

/// The signature less its parameter list.
std::string nameOf(const BaselineEntry &E) {
  StringRef Text = E.Kernel;
  if (!Text.ends_with(")"))
    return E.Kernel;
  int Depth = 0;
  do {
    Depth += (Text.back() == ')') - (Text.back() == '(');
    Text = Text.drop_back();
  } while (Depth > 0 && !Text.empty());
  return Text.str();
}

/// For each of New, its entry in Old or null.
std::vector<const BaselineEntry *>
pairEntries(ArrayRef<const BaselineEntry *> Old, const Baseline &New) {
  using Key = std::array<std::string, 3>;
  using KeyOf = Key (*)(const BaselineEntry &);
  constexpr KeyOf Keys[] = {
      [](const BaselineEntry &E) { return Key{E.Target, E.Kernel, E.File}; },
      [](const BaselineEntry &E) { return Key{gpuOf(E), E.Kernel, E.File}; },
      [](const BaselineEntry &E) { return Key{E.Target, nameOf(E), E.File}; },
      [](const BaselineEntry &E) { return Key{gpuOf(E), nameOf(E), E.File}; },
      [](const BaselineEntry &E) { return Key{E.Target, E.Kernel}; },
      [](const BaselineEntry &E) { return Key{gpuOf(E), E.Kernel}; }};
  std::vector<const BaselineEntry *> Pairs(New.Entries.size());
  for (KeyOf Of : Keys) {
    std::set<const BaselineEntry *> Taken(Pairs.begin(), Pairs.end());
    std::map<Key, std::vector<const BaselineEntry *>> Before;
    std::map<Key, std::vector<size_t>> After;
    for (const BaselineEntry *E : Old)
      if (!Taken.count(E))
        Before[Of(*E)].push_back(E);
    for (auto [Index, E] : enumerate(New.Entries))
      if (!Pairs[Index])
        After[Of(E)].push_back(Index);
    for (const auto &[Shared, Indices] : After)
      if (Indices.size() == 1 && Before[Shared].size() == 1)
        Pairs[Indices.front()] = Before[Shared].front();
  }
  return Pairs;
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
           formatv("'{}' on {} {}", nameOf(E), E.Target, What.str()),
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
  for (const KernelReport &K : R.Kernels)
    Result.Entries.push_back(entryOf(K, Folder));
  Result.normalise();
  return Result;
}

Comparison compareBaselines(const Baseline &Old, const Baseline &New,
                            const Strictness &Rules,
                            ArrayRef<BaselineEntry> Spare) {
  std::vector<const BaselineEntry *> Accepted;
  append_range(Accepted, make_pointer_range(Old.Entries));
  append_range(Accepted, make_pointer_range(Spare));
  Comparison Result;
  std::vector<const BaselineEntry *> Pairs = pairEntries(Accepted, New);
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
