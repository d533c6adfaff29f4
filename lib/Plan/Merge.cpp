#include "Plan/Merge.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace regopt {

static void keepCommon(std::vector<Crossing> &Kept, ArrayRef<Crossing> Other) {
  StringMap<const Crossing *> Same;
  for (const Crossing &C : Other)
    Same[C.Expression] = &C;
  erase_if(Kept,
           [&](const Crossing &C) { return !Same.contains(C.Expression); });
  for (Crossing &C : Kept) {
    C.Words = std::max(C.Words, Same[C.Expression]->Words);
    C.MayBeShared |= Same[C.Expression]->MayBeShared;
  }
}

static void mergeName(NameFacts &N, const NameFacts &Other) {
  if (N.Kind != Other.Kind || N.IsArray != Other.IsArray ||
      N.IsConst != Other.IsConst) {
    N.Kind = NameFacts::Object;
    N.NeededUntil = NameFacts::Forever;
  }
  N.UsedIn.insert(Other.UsedIn.begin(), Other.UsedIn.end());
  N.WrittenIn.insert(Other.WrittenIn.begin(), Other.WrittenIn.end());
  N.StoresEntangledIn.insert(Other.StoresEntangledIn.begin(),
                             Other.StoresEntangledIn.end());
  N.NeededUntil = std::max(N.NeededUntil, Other.NeededUntil);
  N.HasValueOnEntry |= Other.HasValueOnEntry;
  N.LiveOnExit |= Other.LiveOnExit;
  N.IsScalar &= Other.IsScalar;
  N.IsRestrict |= Other.IsRestrict;
  N.IsEntangled |= Other.IsEntangled;
  N.TypeIsQueried |= Other.TypeIsQueried;
  if (N.Type != Other.Type)
    N.Type.clear();
}

static std::map<std::pair<std::string, unsigned>, size_t>
indexNames(const RegionFacts &Region) {
  std::map<std::pair<std::string, unsigned>, size_t> Index;
  for (auto [At, N] : enumerate(Region.Names))
    Index[{N.Name, N.DeclaredIn.value_or(NameFacts::Forever)}] = At;
  return Index;
}

/// A template knows the jumps in branches that its instantiations discard.
static bool mergeStatements(MarkFacts &Mark, const RegionFacts &Other) {
  std::vector<StatementFacts> &Statements = Mark.Region->Statements;
  if (!(Mark.Region->End == Other.End) ||
      !llvm::equal(Statements, Other.Statements,
                   [](const auto &A, const auto &B) {
                     return A.After.Span == B.After.Span;
                   })) {
    Mark.Problems
        .error(Mark.where(), "this region is compiled more than once, with "
                             "different statements in it")
        .advise("put the directives inside the '#if' branches that differ");
    return false;
  }
  for (auto [S, Same] : zip(Statements, Other.Statements)) {
    S.Leaves.add(Same.Leaves);
    S.FallsThrough |= Same.FallsThrough;
    S.NeedsCarry |= Same.NeedsCarry;
    S.JumpsTo.insert(Same.JumpsTo.begin(), Same.JumpsTo.end());
    S.FunctionNames.insert(Same.FunctionNames.begin(),
                           Same.FunctionNames.end());
    if (S.Immovable.empty())
      S.Immovable = Same.Immovable;
  }
  Mark.Region->LabelFollows |= Other.LabelFollows;
  return true;
}

static void mergeRegion(MarkFacts &Mark, const RegionFacts &Other,
                        bool Templated) {
  if (!mergeStatements(Mark, Other))
    return;
  RegionFacts &Region = *Mark.Region;
  auto Index = indexNames(Region);
  std::vector<bool> InBoth(Region.Names.size());
  for (const NameFacts &N : Other.Names) {
    auto Found =
        Index.find({N.Name, N.DeclaredIn.value_or(NameFacts::Forever)});
    if (Found != Index.end()) {
      mergeName(Region.Names[Found->second], N);
      InBoth[Found->second] = true;
    } else {
      Region.Names.push_back(N);
      Region.Names.back().Kind = NameFacts::Object;
    }
  }
  // Where a name is missing it may not exist, so no call can spell it.
  for (auto [N, Known] : zip(Region.Names, InBoth))
    if (!Known)
      N.Kind = NameFacts::Object;
  if (Other.ReturnType.empty() ||
      (!Templated && Region.ReturnType != Other.ReturnType))
    Region.ReturnType.clear();
  keepCommon(Region.Parkable, Other.Parkable);
}

/// Only the template can spell a type for all its instantiations.
static void takeFromPattern(MarkFacts &Mark, const RegionFacts &Pattern) {
  if (!mergeStatements(Mark, Pattern))
    return;
  auto Index = indexNames(Pattern);
  for (NameFacts &N : Mark.Region->Names) {
    auto Found =
        Index.find({N.Name, N.DeclaredIn.value_or(NameFacts::Forever)});
    N.Type = Found == Index.end() ? "" : Pattern.Names[Found->second].Type;
  }
  if (!Mark.Region->ReturnType.empty())
    Mark.Region->ReturnType = Pattern.ReturnType;
}

static void mergeVariable(PlacementFacts &V, const PlacementFacts &Other) {
  if (Other.Bytes > V.Bytes) {
    V.Bytes = Other.Bytes;
    V.ElementBytes = Other.ElementBytes;
  }
  V.Alignment = std::max(V.Alignment, Other.Alignment);
  V.NeedsAligning |= Other.NeedsAligning;
  V.Rank = std::min(V.Rank, Other.Rank);
  V.HasInitializer |= Other.HasInitializer;
  V.Stays |= Other.Stays;
  append_range(V.Uses, Other.Uses);
  append_range(V.LoopsToUnroll, Other.LoopsToUnroll);
}

static void mergeVariables(MarkFacts &Mark, const MarkFacts &Other) {
  auto IsSame = [&](const PlacementFacts &A, const PlacementFacts &B) {
    return A.Name == B.Name || (A.onlyUnrolls(Mark.Parsed.Place) &&
                                B.onlyUnrolls(Mark.Parsed.Place));
  };
  if (std::ranges::equal(Mark.Variables, Other.Variables, IsSame))
    for (auto [Own, Theirs] : zip(Mark.Variables, Other.Variables))
      mergeVariable(Own, Theirs);
  else if (!Mark.Problems.hasErrors())
    Mark.Problems.error(Mark.where(),
                        "cannot place these variables: macros give the "
                        "declaration other names each time it is compiled");
}

/// Leaves one entry for each place: the one that asks for most.
static void dropRepeats(PlacementFacts &V) {
  sort(V.Uses, [](const PlacedUse &A, const PlacedUse &B) {
    return std::tie(A.Name.Span.Begin, B.Kind) <
           std::tie(B.Name.Span.Begin, A.Kind);
  });
  V.Uses.erase(unique(V.Uses,
                      [](const PlacedUse &A, const PlacedUse &B) {
                        return A.Name.Span == B.Name.Span && !B.Name.Macro;
                      }),
               V.Uses.end());
}

static MarkFacts mergeInstances(ArrayRef<const MarkFacts *> All) {
  const auto *Pattern = find_if(All, [](auto *M) { return M->FromPattern; });
  SmallVector<const MarkFacts *> Instances(
      make_filter_range(All, [](auto *M) { return !M->FromPattern; }));
  MarkFacts Mark = Instances.empty() ? **Pattern : *Instances.front();
  for (const MarkFacts *Other : drop_begin(Instances, !Instances.empty())) {
    keepCommon(Mark.Live, Other->Live);
    Mark.Problems.append(Other->Problems);
    Mark.SeparatesNothing &= Other->SeparatesNothing;
    Mark.InMainFile |= Other->InMainFile;
    if (Mark.Follows != Other->Follows)
      Mark.Follows.reset();
    if (Mark.MaxRegs && Other->MaxRegs)
      Mark.MaxRegs->Value =
          std::max(Mark.MaxRegs->Value, Other->MaxRegs->Value);
    if (Mark.Region && Other->Region)
      mergeRegion(Mark, *Other->Region, Pattern != All.end());
    mergeVariables(Mark, *Other);
  }
  if (Pattern != All.end() && !Instances.empty()) {
    Mark.SeparatesNothing &= (*Pattern)->SeparatesNothing;
    if (Mark.Region && (*Pattern)->Region)
      takeFromPattern(Mark, *(*Pattern)->Region);
  }
  erase_if(Mark.Variables, [](const PlacementFacts &V) { return V.Stays; });
  for_each(Mark.Variables, dropRepeats);
  return Mark;
}

MergedFacts merge(ArrayRef<const Facts *> Parses) {
  MergedFacts Merged;
  std::map<SourcePos, std::vector<const MarkFacts *>> Instances;
  for (const Facts *Parse : Parses) {
    for (const Site &S : Parse->KernelSites)
      Merged.KernelSites.emplace(S.where(), S);
    for (const MarkFacts &Mark : Parse->Marks)
      Instances[Mark.where()].push_back(&Mark);
    for (const KernelFacts &Kernel : Parse->Kernels)
      Merged.Kernels[Kernel.Where].push_back(Kernel);
  }
  for (const auto &[Where, All] : Instances)
    Merged.Marks.emplace(Where, mergeInstances(All));
  for (auto &[Where, All] : Merged.Kernels)
    if (any_of(All, [](const KernelFacts &K) { return !K.FromPattern; }))
      erase_if(All, [](const KernelFacts &K) { return K.FromPattern; });
  return Merged;
}

} // namespace regopt
