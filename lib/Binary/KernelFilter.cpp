#include "Binary/KernelFilter.h"

#include "Binary/Symbols.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {

static std::string withoutSpaces(std::string Text) {
  erase_if(Text, isSpace);
  return Text;
}

KernelFilter::KernelFilter(std::string Wanted)
    : Text(std::move(Wanted)), Squeezed(withoutSpaces(Text)),
      Pattern(expectedToOptional(GlobPattern::create(Text))) {
  // A diagnostic's place also has a column, and a colon after it.
  StringRef Rest = StringRef(Text).rtrim(':');
  for (int Numbers = 0; Numbers < 2; ++Numbers) {
    const auto [Before, After] = Rest.rsplit(':');
    if (unsigned Number = 0; !Before.empty() && to_integer(After, Number, 10)) {
      Line = Number;
      Rest = Before;
    }
  }
  if (Line) {
    File = Rest;
    RealFile = realPath(File);
  }
}

KernelFilter::Match KernelFilter::match(const KernelName &Kernel) const {
  return Line ? matchPlace(Kernel) : matchName(Kernel);
}

KernelFilter::Match KernelFilter::matchPlace(const KernelName &Kernel) const {
  auto IsFileOf = [&](const SourcePos &At) {
    return At.File == RealFile || StringRef(At.File).ends_with("/" + File);
  };
  if (IsFileOf(Kernel.Where) && Kernel.Where.Line == Line)
    return Exact;
  if (IsFileOf(Kernel.Definition) && Kernel.Definition.Line == Line)
    return Unscoped;
  return IsFileOf(Kernel.Where) && Kernel.Where.Line <= Line &&
                 Line <= Kernel.End.Line
             ? Part
             : None;
}

/// A label's tags depend on the siblings in its file, so `Force[TagHalf]` may
/// come from a command that saw more of them.
bool KernelFilter::matchesByTags(const KernelName &Kernel) const {
  const auto [Body, Tags] = StringRef(Squeezed).split('[');
  if (Body.empty() || !Tags.ends_with("]") ||
      KernelFilter(Body.str()).match(Kernel) < Unscoped)
    return false;
  std::vector<std::string> Own;
  append_range(Own, map_range(tagsOf(Kernel.Symbol), withoutSpaces));
  return all_of(split(Tags.drop_back(), "]["),
                [&](StringRef Tag) { return is_contained(Own, Tag); });
}

KernelFilter::Match KernelFilter::matchName(const KernelName &Kernel) const {
  if (Text == Kernel.Symbol)
    return Exact;
  const std::string Signature = demangledSignature(Kernel.Symbol);
  auto Fits = [&](const std::string &Name, bool TakesPatterns) {
    if (Name.empty())
      return None;
    const std::string Forms[] = {withoutSpaces(Name),
                                 withoutSpaces(withoutLists(Name))};
    if (is_contained(Forms, Squeezed))
      return Exact;
    const std::string Short = withoutScopes(Name);
    if (StringRef Cut = Text;
        Cut.consume_back(checksumOf(Name)) && abbreviates(Cut, Short))
      return Exact;
    return any_of(Forms,
                  [&](StringRef Form) {
                    return Form.ends_with("::" + Squeezed);
                  }) ||
                   withoutSpaces(Short) == Squeezed ||
                   abbreviates(Text, Short) ||
                   (TakesPatterns && Pattern &&
                    (Pattern->match(Name) || Pattern->match(Short)))
               ? Unscoped
               : None;
  };
  Match Best = std::max({Fits(Kernel.Name, true), Fits(Kernel.Label, true),
                         Fits(Signature, false),
                         std::min(Fits(Kernel.Owner, true), Unscoped)});
  for (const std::string &Alias : Kernel.Aliases)
    Best = std::max(Best, std::min(Fits(Alias, false), Unscoped));
  if (Best != None)
    return Best;
  if (Pattern && Pattern->match(Kernel.Symbol))
    return Unscoped;
  return StringRef(Kernel.Name).contains(Text) ||
                 StringRef(Kernel.Label).contains(Text) || matchesByTags(Kernel)
             ? Part
             : None;
}

std::vector<size_t> KernelFilter::select(ArrayRef<KernelName> Kernels,
                                         Match Enough) const {
  std::vector<size_t> Selected;
  Match Best = Part;
  for (auto [Index, Kernel] : enumerate(Kernels)) {
    const Match Own = std::min(match(Kernel), Enough);
    if (Own > Best)
      Selected.clear();
    if (Own >= Best)
      Selected.push_back(Index);
    Best = std::max(Best, Own);
  }
  return Selected;
}

std::vector<bool> selectKernels(ArrayRef<std::string> Filters,
                                ArrayRef<KernelName> Kernels) {
  std::vector<bool> Selected(Kernels.size(), Filters.empty());
  for (const std::string &Text : Filters)
    for (size_t Index :
         KernelFilter(Text).select(Kernels, KernelFilter::Unscoped))
      Selected[Index] = true;
  return Selected;
}

std::string shellWord(StringRef Name) {
  if (!Name.empty() && all_of(Name, [](char C) {
        return isAlnum(C) || StringRef("_:-./=,+").contains(C);
      }))
    return Name.str();
  return "'" + join(to_vector(split(Name, '\'')), "'\\''") + "'";
}

std::string kernelOption(const KernelName &Kernel, ArrayRef<KernelName> All) {
  std::string Word = Kernel.Label;
  // Overloads share their label.
  if (any_of(KernelFilter(Word).select(All, KernelFilter::Exact),
             [&](size_t Index) { return All[Index].Symbol != Kernel.Symbol; }))
    Word = demangledSignature(Kernel.Symbol);
  return "--kernel " + shellWord(Word);
}

} // namespace regopt
