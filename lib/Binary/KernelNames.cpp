#include "Binary/KernelNames.h"

#include "Binary/NameText.h"
#include "Binary/Symbols.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <array>
#include <map>
#include <set>

using namespace llvm;

namespace regopt {
namespace {

bool isLibrary(StringRef Scope) {
  return Scope.starts_with("__") ||
         is_contained({"Kokkos", "RAJA", "alpaka", "amrex", "camp", "cub",
                       "cuda", "std", "thrust"},
                      Scope);
}

/// A class from outside the launcher's library.
bool isUsersClass(const SymbolTree &Type, const SymbolTree &Kernel) {
  return Type.Kind == SymbolTree::Class && !Kernel.outerScope().empty() &&
         Type.outerScope() != Kernel.outerScope() &&
         !isLibrary(Type.outerScope());
}

/// A library's lambda has the one that it wraps among its arguments.
const SymbolTree *innermostLambda(const SymbolTree &Tree) {
  for (const SymbolTree &Argument : Tree.Arguments)
    if (const SymbolTree *Inner = innermostLambda(Argument))
      return Inner;
  return Tree.Kind == SymbolTree::Lambda && !isLibrary(Tree.outerScope())
             ? &Tree
             : nullptr;
}

/// `launch(Driver<Functor, Policy>)`, which does nothing of its own.
bool runsDriver(const SymbolTree &Kernel) {
  return Kernel.outerScope() == "Kokkos" || Kernel.TakesItsArgument;
}

/// A symbol does not say which class is called, so this goes by the habits of
/// launchers, and finds nothing in an ordinary template.
const SymbolTree *likelyFunctor(const SymbolTree &Kernel) {
  if (runsDriver(Kernel)) {
    const SymbolTree *First = &Kernel;
    while (First->outerScope() == Kernel.outerScope() &&
           !First->Arguments.empty())
      First = &First->Arguments.front();
    return isUsersClass(*First, Kernel) ? First : nullptr;
  }
  if (!isLibrary(Kernel.outerScope()))
    return nullptr;
  auto IsElement = [&](const std::string &Type) {
    const StringRef All = Kernel.Text;
    return All.contains(Type + "*") || All.contains(Type + " const*") ||
           All.contains("ptr<" + Type);
  };
  for (const SymbolTree *Type : Kernel.descendants())
    if (isUsersClass(*Type, Kernel) && !IsElement(Type->Text))
      return Type;
  return nullptr;
}

const SymbolTree *likelyBody(const SymbolTree &Kernel) {
  const SymbolTree *Lambda = innermostLambda(Kernel);
  return Lambda ? Lambda : likelyFunctor(Kernel);
}

/// The class that the source calls Name, or the lambda in that function.
const SymbolTree *findArgument(const SymbolTree &Kernel, StringRef Name,
                               bool IsLambda) {
  const std::string Bare = "::" + withoutLists(Name);
  for (const SymbolTree *Type : Kernel.descendants())
    if (Type->Kind == (IsLambda ? SymbolTree::Lambda : SymbolTree::Class) &&
        StringRef(Bare).ends_with("::" + Type->Identifier))
      return Type;
  return IsLambda ? innermostLambda(Kernel) : nullptr;
}

std::string withoutAnonymous(StringRef Name) {
  SmallVector<StringRef> Parts;
  Name.split(Parts, "(anonymous namespace)::");
  return join(Parts, "");
}

/// "f<g::lambda#1>" for "f<g::lambda#1>::lambda#2".
std::string holderOf(StringRef Lambda) {
  std::string Holder;
  for (auto [Index, Part] : enumerate(splitAtLists(Lambda))) {
    const size_t End = Index % 2 ? Part.npos : Part.find("::lambda#");
    Holder += Part.take_front(End);
    if (End != Part.npos)
      break;
  }
  return Holder;
}

struct Tag {
  std::string Text;
  bool IsUsers = false;
};

/// "TagHalf<true>" for "Force<Csr>::TagHalf<true>".
std::string asTag(StringRef Type) {
  constexpr size_t LongestTag = 40;
  std::string Text;
  for (auto [Index, Part] : enumerate(splitAtLists(Type))) {
    const size_t Scope =
        Index % 2 || Type.contains("::lambda#") ? Part.npos : Part.rfind("::");
    Text =
        Scope == Part.npos ? Text + Part.str() : Part.substr(Scope + 2).str();
  }
  Text = withoutScopes(Text);
  return Text.size() > LongestTag ? withoutScopes(withoutLists(Text)) : Text;
}

/// The user's first, and then from the outside in.
std::vector<Tag> tagsIn(const SymbolTree &Kernel) {
  std::vector<Tag> Tags, Others = {{Kernel.Identifier}};
  for (const SymbolTree *Type : Kernel.descendants()) {
    const bool IsUsers = isUsersClass(*Type, Kernel);
    (IsUsers ? Tags : Others).push_back({asTag(Type->Text), IsUsers});
  }
  append_range(Tags, Others);
  return Tags;
}

/// A name, and what may be added to tell it from another.
struct Draft {
  KernelName Result;
  /// The label with the lambda's parameters, and with its function's too.
  std::array<std::string, 2> Longer;
  std::vector<Tag> Tags;
  std::set<std::string> TagTexts;
};

/// Makes D go by Body.
void adopt(const SymbolTree &Body, Draft &D) {
  D.Result.Label = withoutAnonymous(Body.Text);
  D.Result.Owner = holderOf(D.Result.Label);
  D.Longer.fill(withoutAnonymous(Body.WithParameters));
  if (const StringRef Short = D.Result.Label; Body.Kind == SymbolTree::Lambda)
    D.Longer[0] = (Short.rsplit("::lambda#").first + Body.closure()).str();
}

/// The symbol's spelling goes before the source's, since built files have it.
void adopt(const KernelBody &Body, const SymbolTree &Kernel, Draft &D) {
  KernelName &K = D.Result;
  D.Longer.fill(K.Label = K.Owner = Body.Name);
  if (const SymbolTree *Type = findArgument(Kernel, Body.Name, Body.IsLambda))
    adopt(*Type, D);
  append_values(K.Aliases, Body.Name, K.Label, D.Longer[0], D.Longer[1]);
  if (Body.Tag.empty())
    return;
  const SymbolTree *Type = findArgument(Kernel, Body.Tag, /*IsLambda=*/false);
  for (std::string *Text : {&K.Label, &D.Longer[0], &D.Longer[1]})
    *Text += "[" + asTag(Type ? Type->Text : Body.Tag) + "]";
}

void place(KernelName &Name, const KernelSummary &K) {
  const bool InBody = Name.hasBody() && K.Body;
  Name.Definition = K.Where;
  Name.Where = InBody ? K.Body->Where : K.Where;
  Name.End = InBody ? K.Body->End : K.End;
}

/// Source is null where there is only the symbol.
Draft draftName(const std::string &Symbol, const KernelSummary *Source) {
  const std::string Name = demangledName(Symbol);
  const KernelName Plain{Source ? Source->Name : Name, Symbol,
                         Source ? Source->Name : Name};
  const SymbolTree Kernel = symbolTree(Symbol);
  Draft D{Plain};
  std::vector<std::string> Aliases = {Name};
  if (const SymbolTree *Body = likelyBody(Kernel)) {
    adopt(*Body, D);
    append_values(Aliases, D.Result.Label, D.Longer[0], D.Longer[1]);
  }
  if (Source)
    D = {Plain};
  D.Result.Aliases = std::move(Aliases);
  // A library's algorithm says more than the `plus` that it is given.
  if (Source && Source->Body &&
      (!Source->Body->InLibrary || runsDriver(Kernel)))
    adopt(*Source->Body, Kernel, D);
  if (D.Result.hasBody())
    D.Tags = tagsIn(Kernel);
  for (const Tag &Each : D.Tags)
    D.TagTexts.insert(Each.Text);
  return D;
}

const Tag *firstTagThatLacks(const Draft &Own, const Draft &Other) {
  const auto Found = find_if(Own.Tags, [&](const Tag &Each) {
    return !Other.TagTexts.count(Each.Text);
  });
  return Found == Own.Tags.end() ? nullptr : &*Found;
}

void addTags(Draft &Own, ArrayRef<Draft *> Siblings) {
  std::vector<StringRef> Added;
  for (const Draft *Other : Siblings) {
    if (any_of(Added, [&](StringRef Text) {
          return !Other->TagTexts.count(Text.str());
        }))
      continue;
    const Tag *Mine = firstTagThatLacks(Own, *Other),
              *Theirs = firstTagThatLacks(*Other, Own);
    // Beside `Force[TagHalf]`, the one with no tag is just `Force`.
    if (Mine && (Mine->IsUsers || !Theirs || !Theirs->IsUsers)) {
      Added.push_back(Mine->Text);
      Own.Result.Label += "[" + Mine->Text + "]";
    }
  }
}

/// Gives each kernel with a body a label of its own, in as few steps as it
/// takes.
void tellApart(std::map<std::string, Draft> &Drafts) {
  auto ForEachClash = [&](function_ref<void(ArrayRef<Draft *>)> Resolve) {
    std::map<std::string, std::vector<Draft *>> ByLabel;
    for (Draft &D : make_second_range(Drafts))
      if (D.Result.hasBody())
        ByLabel[D.Result.Label].push_back(&D);
    for (const std::vector<Draft *> &Same : make_second_range(ByLabel))
      if (Same.size() > 1)
        Resolve(Same);
  };
  for (size_t Step : {0, 1})
    ForEachClash([&](ArrayRef<Draft *> Same) {
      auto LongerOf = [&](Draft *D) { return D->Longer[Step]; };
      if (!all_equal(map_range(Same, LongerOf)))
        for (Draft *D : Same)
          D->Result.Label = LongerOf(D);
    });
  ForEachClash([](ArrayRef<Draft *> Same) {
    for (Draft *D : Same)
      addTags(*D, Same);
  });
  ForEachClash([](ArrayRef<Draft *> Same) {
    for (auto [Index, D] : enumerate(Same))
      D->Result.Label += "[#" + std::to_string(Index + 1) + "]";
  });
}

} // namespace

std::vector<KernelName> nameKernels(ArrayRef<KernelSummary> Kernels) {
  // A kernel appears once for each target, and a bare template has no symbol.
  auto KeyOf = [](const KernelSummary &K) {
    return K.Mangled.empty() ? K.Name + std::to_string(K.Where.Offset)
                             : K.Mangled;
  };
  std::map<std::string, Draft> Drafts;
  for (const KernelSummary &K : Kernels)
    if (!Drafts.count(KeyOf(K)))
      Drafts[KeyOf(K)] = draftName(K.Mangled, &K);
  tellApart(Drafts);
  std::vector<KernelName> Names;
  for (const KernelSummary &K : Kernels)
    place(Names.emplace_back(Drafts[KeyOf(K)].Result), K);
  return Names;
}

std::vector<KernelName> nameKernels(ArrayRef<KernelResources> Compiled,
                                    ArrayRef<KernelSummary> Source) {
  const std::vector<KernelName> Written = nameKernels(Source);
  const std::vector<const KernelSummary *> Matches =
      matchKernels(Compiled, Source);
  // Where siblings cannot be told apart, they all match one of them.
  std::map<const KernelSummary *, unsigned> Uses;
  for (const KernelSummary *Match : Matches)
    ++Uses[Match];
  std::map<std::string, Draft> Drafts;
  for (auto [Made, Match] : zip(Compiled, Matches))
    if (!Match)
      Drafts[Made.Mangled] = draftName(Made.Mangled, nullptr);
    else if (Uses[Match] > 1)
      Drafts[Made.Mangled] = draftName(Made.Mangled, Match);
  tellApart(Drafts);

  std::vector<KernelName> Names;
  for (auto [Made, Match] : zip(Compiled, Matches)) {
    const auto Own = Drafts.find(Made.Mangled);
    KernelName &K =
        Names.emplace_back(Own == Drafts.end() ? Written[Match - Source.data()]
                                               : Own->second.Result);
    K.Aliases.push_back(std::exchange(K.Name, demangledName(Made.Mangled)));
    K.Symbol = Made.Mangled;
    if (Match)
      place(K, *Match);
    if (!K.hasBody())
      K.Label = K.Name;
  }
  return Names;
}

std::string labelOf(StringRef Symbol) {
  return draftName(Symbol.str(), nullptr).Result.Label;
}

std::vector<std::string> tagsOf(StringRef Symbol) {
  std::vector<std::string> Texts;
  for (Tag &Each : tagsIn(symbolTree(Symbol)))
    Texts.push_back(std::move(Each.Text));
  return Texts;
}

} // namespace regopt
