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
      Pattern(expectedToOptional(GlobPattern::create(Text))) {}

KernelFilter::Match KernelFilter::match(const KernelName &Kernel) const {
  const std::string Names[] = {
      Kernel.Symbol, withoutSpaces(Kernel.Name), templateName(Kernel.Name),
      withoutSpaces(demangledSignature(Kernel.Symbol))};
  if (is_contained(Names, Squeezed))
    return Exact;
  if (any_of(Names,
             [&](StringRef Name) { return Name.ends_with("::" + Squeezed); }))
    return Unscoped;
  if (Pattern && (Pattern->match(Kernel.Name) ||
                  Pattern->match(withoutScopes(Kernel.Name)) ||
                  Pattern->match(Kernel.Symbol)))
    return Unscoped;
  return StringRef(Kernel.Name).contains(Text) ? Part : None;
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

} // namespace regopt
