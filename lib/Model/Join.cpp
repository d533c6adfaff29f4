#include "Model/Join.h"

#include "Model/JoinFields.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace regopt {
namespace {

constexpr auto Either = [](bool &A, bool B) { A |= B; };
constexpr auto Both = [](bool &A, bool B) { A &= B; };
constexpr auto Larger = [](auto &A, const auto &B) { A = std::max(A, B); };
constexpr auto Smaller = [](auto &A, const auto &B) { A = std::min(A, B); };
constexpr auto Union = [](auto &A, const auto &B) {
  A.insert(B.begin(), B.end());
};
constexpr auto Appended = [](auto &A, const auto &B) { append_range(A, B); };
/// The instances were matched by it, or checked to agree on it.
constexpr auto Same = [](auto &, const auto &) {};
/// Empty unless they agree.
constexpr auto Agreed = [](auto &A, const auto &B) {
  if (!(A == B))
    A = {};
};
/// For a reason or a place, of which any one serves.
constexpr auto AnyGiven = []<class T>(T &A, const std::type_identity_t<T> &B) {
  if (A == T() || (!(B == T()) && B < A))
    A = B;
};

/// Text inside a macro must be expanded for whichever instance needs it.
void joinSpots(Spot &A, const Spot &B) {
  auto Cautious = [](auto &Use, const auto &Other) {
    if (Other && (!Use || std::tie(Other->SideEffect, Other->OnHostToo) >
                              std::tie(Use->SideEffect, Use->OnHostToo)))
      Use = Other;
  };
  joinFields(A, B, by<&Spot::Span>(Same), by<&Spot::Macro>(Cautious));
}

void joinSites(Site &A, const Site &B) {
  joinFields(A, B, by<&Site::Parsed>(Same), by<&Site::Text>(joinSpots),
             by<&Site::Home>(Smaller), by<&Site::InMainFile>(Either));
}

/// A template's instantiations capture alike, unless one discards a branch.
void joinCaptures(CaptureOrder &A, const CaptureOrder &B) {
  auto Longer = [](auto &Own, const auto &Other) {
    if (std::pair(Own.size(), Own) < std::pair(Other.size(), Other))
      Own = Other;
  };
  if (!A.Entry.Span.isValid())
    A.Entry = B.Entry;
  joinFields(A, B, by<&CaptureOrder::Entry>(joinSpots),
             by<&CaptureOrder::Names>(Longer),
             by<&CaptureOrder::WouldChangeLayout>(Either));
}

void joinBudgets(std::optional<Number> &A, const std::optional<Number> &B) {
  if (A && B)
    joinFields(*A, *B, by<&Number::Text>(Smaller), by<&Number::Where>(Same),
               by<&Number::Value>(Larger), by<&Number::Dependent>(Either),
               by<&Number::Local>(Either));
}

void keepCommon(std::vector<Crossing> &Kept, ArrayRef<Crossing> Other) {
  StringMap<const Crossing *> Theirs;
  for (const Crossing &C : Other)
    Theirs[C.Expression] = &C;
  erase_if(Kept,
           [&](const Crossing &C) { return !Theirs.contains(C.Expression); });
  for (Crossing &C : Kept)
    joinFields(C, *Theirs[C.Expression], by<&Crossing::Expression>(Same),
               by<&Crossing::Variable>(Same), by<&Crossing::Declared>(Smaller),
               by<&Crossing::Words>(Larger), by<&Crossing::IsInteger>(Both),
               by<&Crossing::MayBeShared>(Either));
}

void joinExits(Exits &A, const Exits &B) {
  joinFields(A, B, by<&Exits::Return>(Either), by<&Exits::Break>(Either),
             by<&Exits::Continue>(Either), by<&Exits::Labels>(Union));
}

void joinStatements(std::vector<StatementFacts> &Own,
                    const std::vector<StatementFacts> &Other) {
  using S = StatementFacts;
  for (auto [A, B] : zip_equal(Own, Other))
    joinFields(A, B, by<&S::Begin>(Smaller), by<&S::After>(joinSpots),
               by<&S::Leaves>(joinExits), by<&S::FallsThrough>(Either),
               by<&S::IsDeclaration>(Both), by<&S::WhyNoSplit>(AnyGiven),
               by<&S::FunctionNames>(Union), by<&S::JumpsTo>(Union),
               by<&S::Immovable>(AnyGiven));
}

/// Using a name in place is right for every kind.
void useInPlace(NameFacts &N) {
  N.Kind = NameFacts::Object;
  N.NeededUntil = NameFacts::Forever;
}

void joinName(NameFacts &A, const NameFacts &B) {
  using N = NameFacts;
  if (std::tie(A.Kind, A.IsArray, A.IsConst, A.IsBinding, A.IsCaptured) !=
      std::tie(B.Kind, B.IsArray, B.IsConst, B.IsBinding, B.IsCaptured))
    useInPlace(A);
  joinFields(
      A, B, by<&N::Name>(Same), by<&N::Where>(Smaller),
      by<&N::FirstMention>(Smaller), by<&N::Kind>(Same),
      by<&N::DeclaredIn>(Same), by<&N::UsedIn>(Union), by<&N::WrittenIn>(Union),
      by<&N::NeededUntil>(Larger), by<&N::IsSetEarlier>(Either),
      by<&N::LiveOnExit>(Either), by<&N::IsArray>(Either),
      by<&N::IsScalar>(Both), by<&N::IsConst>(Both), by<&N::IsBinding>(Either),
      by<&N::IsCaptured>(Either), by<&N::DropsRestrict>(Either),
      by<&N::WhyNotInPlace>(AnyGiven), by<&N::WhyNotHandedBack>(AnyGiven),
      by<&N::TypeIsQueried>(Either), by<&N::Type>(Agreed));
}

using NameIndex = std::map<std::pair<std::string, std::optional<unsigned>>,
                           const NameFacts *>;

NameIndex indexOf(ArrayRef<NameFacts> Names) {
  NameIndex Index;
  for (const NameFacts &N : Names)
    Index[{N.Name, N.DeclaredIn}] = &N;
  return Index;
}

/// Where a name is missing it may not exist, so no call can spell it.
void joinNames(std::vector<NameFacts> &Own, ArrayRef<NameFacts> Other) {
  NameIndex Theirs = indexOf(Other);
  for (NameFacts &N : Own)
    if (auto Match = Theirs.extract({N.Name, N.DeclaredIn}))
      joinName(N, *Match.mapped());
    else
      useInPlace(N);
  for (const NameFacts *N : make_second_range(Theirs))
    useInPlace(Own.emplace_back(*N));
}

/// A member that only some instances use may not exist in the others.
void joinMembers(MemberFacts &A, const MemberFacts &B) {
  using M = MemberFacts;
  auto AgreedOrWhole = [](auto &Own, const auto &Other) {
    if (Own != Other)
      Own = {M::WholeObject};
  };
  joinFields(A, B, by<&M::Used>(AgreedOrWhole), by<&M::Written>(AgreedOrWhole),
             by<&M::Pointers>(Agreed), by<&M::UsedIn>(Union),
             by<&M::Bytes>(Larger), by<&M::ObjectBytes>(Larger),
             by<&M::HasAliases>(Either), by<&M::WhyNotCopied>(AnyGiven),
             by<&M::WhyNotHandedBack>(AnyGiven));
  if (A.Written.contains(M::WholeObject))
    A.Used = A.Written;
  if (A.Used.contains(M::WholeObject)) {
    A.Pointers.clear();
    A.Bytes = A.ObjectBytes;
  }
}

bool haveSameStatements(const RegionFacts &A, const RegionFacts &B) {
  return A.End == B.End && llvm::equal(A.Statements, B.Statements,
                                       [](const auto &S, const auto &T) {
                                         return S.After.Span == T.After.Span;
                                       });
}

/// A template knows the jumps in branches that its instantiations discard, and
/// only it can spell a type for all of them.
void takeFromPattern(RegionFacts &Region, const RegionFacts &Pattern) {
  using R = RegionFacts;
  auto SpellNames = [](std::vector<NameFacts> &Names, const auto &Written) {
    NameIndex Index = indexOf(Written);
    for (NameFacts &N : Names) {
      const NameFacts *Match = Index[{N.Name, N.DeclaredIn}];
      N.Type = Match ? Match->Type : "";
    }
  };
  auto SpellResult = [](std::string &Type, const std::string &Written) {
    if (!Type.empty())
      Type = Written;
  };
  auto FromInstances = Same;
  joinFields(Region, Pattern, by<&R::End>(Same),
             by<&R::Statements>(joinStatements), by<&R::Names>(SpellNames),
             by<&R::Members>(FromInstances), by<&R::ReturnType>(SpellResult),
             by<&R::WhyNoCall>(FromInstances), by<&R::LabelFollows>(Either),
             by<&R::JumpsWithinBlock>(AnyGiven),
             by<&R::Parkable>(FromInstances));
}

void joinRegions(RegionFacts &A, const RegionFacts &B, bool HasPattern) {
  using R = RegionFacts;
  auto Result = [&](std::string &Type, const std::string &Other) {
    HasPattern ? Smaller(Type, Other) : Agreed(Type, Other);
  };
  joinFields(A, B, by<&R::End>(Same), by<&R::Statements>(joinStatements),
             by<&R::Names>(joinNames), by<&R::Members>(joinMembers),
             by<&R::ReturnType>(Result), by<&R::WhyNoCall>(AnyGiven),
             by<&R::LabelFollows>(Either), by<&R::JumpsWithinBlock>(AnyGiven),
             by<&R::Parkable>(keepCommon));
}

void joinVariables(std::vector<PlacementFacts> &Own,
                   const std::vector<PlacementFacts> &Other) {
  using V = PlacementFacts;
  for (auto [A, B] : zip_equal(Own, Other)) {
    // The element's size belongs to the largest variable.
    if (std::tie(B.Bytes, B.ElementBytes) > std::tie(A.Bytes, A.ElementBytes))
      A.ElementBytes = B.ElementBytes;
    joinFields(A, B, by<&V::Name>(Smaller), by<&V::Declarator>(joinSpots),
               by<&V::After>(joinSpots), by<&V::Bytes>(Larger),
               by<&V::ElementBytes>(Same), by<&V::Alignment>(Larger),
               by<&V::NeedsAligning>(Either), by<&V::Rank>(Smaller),
               by<&V::HasInitializer>(Either), by<&V::Uses>(Appended),
               by<&V::LoopsToUnroll>(Appended),
               by<&V::WhyNotRelocated>(AnyGiven));
  }
}

void joinSpecializations(SpecializationFacts &A, const SpecializationFacts &B) {
  using S = SpecializationFacts;
  auto Texts = [](CopiedText &Own, const CopiedText &Other) {
    if (!(Own.Span == Other.Span))
      AnyGiven(Own.WhyNoCopy, "its instantiations need different copies");
    joinFields(Own, Other, by<&CopiedText::Span>(Same),
               by<&CopiedText::Line>(Same), by<&CopiedText::InLambda>(Same),
               by<&CopiedText::Labels>(Union),
               by<&CopiedText::WhyNoCopy>(AnyGiven));
  };
  auto Common = [](auto &Own, const auto &Other) {
    std::erase_if(Own, [&](const auto &Each) { return !Other.contains(Each); });
  };
  auto Constants = [&](auto &Own, const auto &Other) {
    for (auto [One, Theirs] : zip(Own, Other))
      joinFields(One, Theirs, by<&ConstantFacts::Kind>(Larger),
                 by<&ConstantFacts::Reads>(Common));
  };
  joinFields(A, B, by<&S::Marker>(Smaller), by<&S::IsMade>(Either),
             by<&S::Text>(Texts), by<&S::Constants>(Constants));
}

/// What follows from the text alone is the same in each instance that has it.
void joinShapes(Reshaping &A, const Reshaping &B) {
  using R = Reshaping;
  auto OfText = [](auto &Own, const auto &Other) {
    if (!Own)
      Own = Other;
  };
  auto Special = [&](auto &Own, const auto &Other) {
    Own &&Other ? joinSpecializations(*Own, *Other) : OfText(Own, Other);
  };
  joinFields(A, B, by<&R::WhyNot>(AnyGiven), by<&R::Loop>(OfText),
             by<&R::Functions>(Appended), by<&R::IsForCallees>(Either),
             by<&R::Special>(Special), by<&R::Parameters>(Appended),
             by<&R::Launch>(OfText), by<&R::DirectUses>(Agreed));
}

/// Leaves one entry of each key, with any refusal among them.
template <class T, class KeyOf>
void keepStrictest(std::vector<T> &All, KeyOf Key) {
  sort(All, [&](const T &A, const T &B) {
    return std::pair(Key(A), B.WhyNot) < std::pair(Key(B), A.WhyNot);
  });
  All.erase(unique(All, [&](auto &A, auto &B) { return Key(A) == Key(B); }),
            All.end());
}

Diagnostic errorAt(const MarkFacts &Mark, StringRef Message, StringRef Advice) {
  return {Severity::Error, Mark.where(), Message.str(), {{{}, Advice.str()}}};
}

std::optional<Diagnostic> conflictOfRegions(const MarkFacts &A,
                                            const MarkFacts &B) {
  if (!A.Region || !B.Region || haveSameStatements(*A.Region, *B.Region))
    return std::nullopt;
  return errorAt(A,
                 "this region is compiled more than once, with different "
                 "statements in it",
                 "put the directives inside the '#if' branches that differ");
}

/// Why no one text can serve both, or none.
std::optional<Diagnostic> conflict(const MarkFacts &A, const MarkFacts &B) {
  constexpr StringRef OneEach = "write a directive for each, under '#if'";
  const Placement Where = A.Parsed.Place;
  if (!A.Parsed.meansTheSameAs(B.Parsed))
    return errorAt(A,
                   "macros give this directive another meaning each time it is "
                   "compiled",
                   OneEach);
  if (A.Parsed.parks() && !(A.FunctionEntry.Span == B.FunctionEntry.Span))
    return errorAt(
        A, "cannot park here: this text is included in several functions",
        "put the region in a function of its own");
  if (!A.Problems.hasErrors() && !B.Problems.hasErrors() &&
      !std::ranges::equal(A.Variables, B.Variables, [&](auto &V, auto &W) {
        return V.Name == W.Name ||
               (V.onlyUnrolls(Where) && W.onlyUnrolls(Where));
      }))
    return errorAt(A,
                   "cannot place these variables: macros give the declaration "
                   "other names each time it is compiled",
                   OneEach);
  return conflictOfRegions(A, B);
}

void joinMarks(MarkFacts &A, const MarkFacts &B, bool HasPattern) {
  using M = MarkFacts;
  auto Regions = [&](auto &Own, const auto &Other) {
    if (Own && Other)
      joinRegions(*Own, *Other, HasPattern);
  };
  auto Variables = [&](auto &Own, const auto &Other) {
    if (!A.Problems.hasErrors() && !B.Problems.hasErrors())
      joinVariables(Own, Other);
  };
  auto Problems = [](Diagnostics &Own, const auto &Other) {
    Own.append(Other);
  };
  joinFields(A, B, by<Site>(joinSites), by<&M::FromPattern>(Both),
             by<&M::FunctionEntry>(joinSpots), by<&M::Captures>(joinCaptures),
             by<&M::HasUnseenCallers>(Either),
             by<&M::MayMeetLargerBlock>(Either),
             by<&M::InConstexprFunction>(Either),
             by<&M::MayRunAtCompileTime>(Either), by<&M::Follows>(Agreed),
             by<&M::SeparatesNothing>(Both), by<&M::WhyNoBoundary>(AnyGiven),
             by<&M::Restricts>(Appended), by<&M::Live>(keepCommon),
             by<&M::IsChosen>(Either), by<&M::IsAlwaysChosen>(Both),
             by<&M::IsWithheld>(Either), by<&M::Shape>(joinShapes),
             by<&M::MaxRegs>(joinBudgets), by<&M::Region>(Regions),
             by<&M::Variables>(Variables), by<&M::Problems>(Problems));
}

/// Leaves one entry for each place: the one that asks for most.
void dropRepeats(PlacementFacts &V) {
  sort(V.Uses, [](const PlacedUse &A, const PlacedUse &B) {
    return std::tie(A.Name.Span.Begin, B.Kind, A.Rank) <
           std::tie(B.Name.Span.Begin, A.Kind, B.Rank);
  });
  std::vector<PlacedUse> Kept;
  for (const PlacedUse &Use : V.Uses) {
    if (Kept.empty() || !(Kept.back().Name.Span == Use.Name.Span) ||
        Use.Name.Macro) {
      Kept.push_back(Use);
    } else if (const PlacedUse &Chosen = Kept.back();
               Chosen.Kind >= PlacedUse::Read && !Chosen.Name.Macro &&
               (Use.IfSelected > Chosen.Kind || Use.Rank != Chosen.Rank)) {
      AnyGiven(V.WhyNotRelocated,
               "its instantiations need different code for the use on line " +
                   std::to_string(Use.Name.Span.Begin.Line));
    }
  }
  V.Uses = std::move(Kept);
  sort(V.LoopsToUnroll, [](const Spot &A, const Spot &B) {
    return A.Span.Begin < B.Span.Begin;
  });
}

} // namespace

MarkFacts join(ArrayRef<const MarkFacts *> All) {
  SmallVector<const MarkFacts *> Instances, Patterns;
  for (const MarkFacts *Each : All)
    (Each->FromPattern ? Patterns : Instances).push_back(Each);
  if (Instances.empty())
    std::swap(Instances, Patterns);

  MarkFacts Mark = *Instances.front();
  auto Agrees = [&](const std::optional<Diagnostic> &Error) {
    if (Error)
      Mark.Problems.error({}, {}) = *Error;
    return !Error;
  };
  for (const MarkFacts *Other : drop_begin(Instances))
    if (Agrees(conflict(Mark, *Other)))
      joinMarks(Mark, *Other, !Patterns.empty());
  if (!Patterns.empty()) {
    const MarkFacts Pattern = join(Patterns);
    Mark.SeparatesNothing &= Pattern.SeparatesNothing;
    if (Mark.Region && Pattern.Region &&
        Agrees(conflictOfRegions(Mark, Pattern)))
      takeFromPattern(*Mark.Region, *Pattern.Region);
  }
  for_each(Mark.Variables, dropRepeats);
  keepStrictest(Mark.Shape.Functions,
                [](const InlinedFunction &F) { return F.Close.Span.Begin; });
  keepStrictest(Mark.Shape.Parameters, std::mem_fn(&ParameterFacts::Name));
  if (Mark.Region)
    sort(Mark.Region->Names, [](const NameFacts &A, const NameFacts &B) {
      return std::tie(A.FirstMention, A.Name) <
             std::tie(B.FirstMention, B.Name);
    });
  return Mark;
}

} // namespace regopt
