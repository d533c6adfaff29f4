#include "Plan/Selection.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <deque>

using namespace llvm;

namespace regopt {
namespace {

/// What `part` gives past the last argument.
const ArgumentTree PastTheEnd{ArgumentTree::Builtin, "::regopt::none"};

struct Step {
  const ArgumentTree *From;
  bool ByTag;
  unsigned Index;
};

/// A way from a template parameter down to a type or a number.
struct Path {
  unsigned Parameter;
  const ArgumentTree *End;
  std::vector<Step> Steps;
};

struct Test {
  Path At;
  /// It asks for the tag there, and not for the name or the value.
  bool OfTag = false;
};

/// Where the same way leads in another instantiation. Null if that is unsure.
const ArgumentTree *follow(const Path &Way, const InstanceFacts &Other) {
  const ArgumentTree *At = Other.Arguments[Way.Parameter].get();
  for (const auto &[From, ByTag, Index] : Way.Steps) {
    if (!ByTag && At->Shape != From->Shape && !At->Parts.empty())
      return nullptr;
    const std::vector<ArgumentTree::Ref> &Next = ByTag ? At->Origin : At->Parts;
    const bool Leads = Index < Next.size() &&
                       (!ByTag || (At->Tag && At->Tag->Id == From->Tag->Id));
    At = Leads ? Next[Index].get() : &PastTheEnd;
  }
  return At;
}

bool endsInName(StringRef Long, StringRef Name) {
  return Long.consume_back(Name) && (Long.empty() || Long.ends_with("::"));
}

/// True only where the compiler is sure to agree.
bool excludes(const Test &T, const InstanceFacts &Other) {
  const ArgumentTree *Own = T.At.End, *Theirs = follow(T.At, Other);
  if (!Theirs)
    return false;
  if (T.OfTag)
    return !Theirs->Tag || Theirs->Tag->Id != Own->Tag->Id;
  if (Own->Kind != Theirs->Kind)
    return true;
  return Own->Kind == ArgumentTree::Named
             ? !endsInName(Own->Text, Theirs->Text) &&
                   !endsInName(Theirs->Text, Own->Text)
             : Own->Text != Theirs->Text;
}

/// The shortest way to a test that Wanted accepts. A class is tagged only where
/// nothing else serves, since it may be a library's. Ways that lead to the same
/// types, here and in Beside, count as one.
std::optional<Test> findTest(const InstanceFacts &Own,
                             const InstanceFacts &Beside,
                             function_ref<bool(const Test &)> Wanted) {
  for (bool TagsClasses : {false, true}) {
    std::deque<Path> Open;
    for (auto [Index, Argument] : enumerate(Own.Arguments))
      if (!Own.Head->Names[Index].empty())
        Open.push_back({unsigned(Index), Argument.get()});
    std::set<std::pair<const ArgumentTree *, const ArgumentTree *>> Seen;
    for (; !Open.empty(); Open.pop_front()) {
      const Path Way = Open.front();
      const ArgumentTree &At = *Way.End;
      if (!Seen.emplace(&At, follow(Way, Beside)).second)
        continue;
      const bool HasTag = At.Tag && (TagsClasses || At.Tag->Class.empty());
      if (At.Kind != ArgumentTree::Opaque && Wanted({Way}))
        return Test{Way};
      if (HasTag && Wanted({Way, true}))
        return Test{Way, true};
      auto Descend = [&](bool ByTag, unsigned Index, const ArgumentTree *To) {
        Path &Longer = Open.emplace_back(Way);
        Longer.End = To;
        Longer.Steps.push_back({&At, ByTag, Index});
      };
      for (auto [Index, Part] : enumerate(At.Parts))
        Descend(false, Index, Part.get());
      if (&At != &PastTheEnd)
        Descend(false, At.Parts.size(), &PastTheEnd);
      for (auto [Index, Part] : enumerate(At.Origin))
        if (HasTag)
          Descend(true, Index, Part.get());
    }
  }
  return std::nullopt;
}

std::string spell(const Test &T, const KernelHead &Head, BoundsPlan &Bounds) {
  std::string Type = Head.Names[T.At.Parameter];
  auto Tagged = [&](const ArgumentTree &At) {
    Bounds.Tags.push_back(&*At.Tag);
    return "<" + Type + ", " + std::to_string(At.Tag->Id) + ">";
  };
  for (const auto &[From, ByTag, Index] : T.At.Steps) {
    if (ByTag) {
      Type = "::regopt::origin" + Tagged(*From);
    } else if (!From->Shape.empty()) {
      if (!is_contained(Bounds.Shapes, From->Shape))
        Bounds.Shapes.push_back(From->Shape);
      Type = "typename " +
             Bounds.nameOf("parts", find(Bounds.Shapes, From->Shape) -
                                        Bounds.Shapes.begin()) +
             "<" + Type + ">::type";
    }
    Type = "::regopt::part<" + Type + ", " + std::to_string(Index) + ">";
  }
  const ArgumentTree &End = *T.At.End;
  if (T.OfTag)
    return "::regopt::has_tag" + Tagged(End);
  if (End.Kind == ArgumentTree::Named)
    return "::regopt::has_name<" + Type + ">(\"" + End.Text + "\")";
  if (End.Kind == ArgumentTree::Value && T.At.Steps.empty())
    return "(long long)" + Type + " == " + End.Text;
  return "::regopt::same<" + Type + ", " +
         (End.Kind == ArgumentTree::Value ? "::regopt::value<" + End.Text + ">"
                                          : End.Text) +
         ">";
}

} // namespace

std::optional<std::vector<std::string>>
testsFor(const KernelFacts &Own, ArrayRef<const KernelFacts *> Others,
         BoundsPlan &Bounds) {
  const InstanceFacts &Instance = Own.Instance;
  std::vector<Test> Tests;
  auto Require = [&](const ArgumentTree::Ref &Type) {
    const std::optional<Test> Found =
        findTest(Instance, Instance,
                 [&](const Test &T) { return T.At.End == Type.get(); });
    if (Found)
      Tests.push_back(*Found);
    return Found;
  };
  for (const ArgumentTree::Ref &Type : Instance.Defining) {
    // With other macros a pack may hold some other functor.
    if (!Require(Type) && Own.BlockSize != KernelFacts::Settled &&
        Type == Instance.Defining.front() &&
        is_contained(Instance.Head->Names, ""))
      return std::nullopt;
    if (Instance.DefinedByParts)
      for_each(Type->Parts.empty() ? Type->Origin : Type->Parts, Require);
  }
  for (const KernelFacts *Other : Others) {
    auto Excludes = [&](const Test &T) { return excludes(T, Other->Instance); };
    if (any_of(Tests, Excludes))
      continue;
    if (std::optional<Test> Found =
            findTest(Instance, Other->Instance, Excludes))
      Tests.push_back(*Found);
    else if (Other->Instance.Head == Instance.Head)
      return std::nullopt;
  }
  std::vector<std::string> Spelled;
  for (const Test &T : Tests)
    if (std::string Text = spell(T, *Instance.Head, Bounds);
        !is_contained(Spelled, Text))
      Spelled.push_back(std::move(Text));
  return Spelled;
}

} // namespace regopt
