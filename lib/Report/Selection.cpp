#include "Binary/Symbols.h"
#include "Report/Measure.h"
#include "Report/Names.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace regopt {

static std::string withoutSpaces(StringRef Text) {
  std::string Result = Text.str();
  erase_if(Result, isSpace);
  return Result;
}

static bool namesInFull(StringRef Filter, const KernelReport &K) {
  std::string Wanted = withoutSpaces(Filter);
  for (const std::string &Name : {withoutSpaces(K.Signature),
                                  withoutSpaces(K.Name), templateName(K.Name)})
    if (Name == Wanted || StringRef(Name).ends_with("::" + Wanted))
      return true;
  Expected<GlobPattern> Pattern = GlobPattern::create(Filter);
  if (!Pattern) {
    consumeError(Pattern.takeError());
    return false;
  }
  return Pattern->match(K.Name) || Pattern->match(withoutScopes(K.Name)) ||
         Pattern->match(K.Mangled);
}

std::vector<std::string> keepSelected(Measurement &M,
                                      ArrayRef<std::string> Filters) {
  if (Filters.empty())
    return {};
  std::vector<std::string> Unmatched;
  std::vector<bool> Selected(M.Kernels.size());
  for (StringRef Filter : Filters) {
    auto InFull = [&](const KernelReport &K) { return namesInFull(Filter, K); };
    bool AnyInFull = any_of(M.Kernels, InFull);
    bool Matches = false;
    for (auto [Index, K] : enumerate(M.Kernels))
      if (AnyInFull ? InFull(K) : StringRef(K.Name).contains(Filter))
        Selected[Index] = Matches = true;
    if (!Matches)
      Unmatched.emplace_back(Filter);
  }
  std::vector<KernelReport> Kept;
  for (auto [Index, K] : enumerate(M.Kernels)) {
    if (Selected[Index])
      Kept.push_back(std::move(K));
    else
      M.Skipped.push_back(K.Name);
  }
  M.Kernels = std::move(Kept);
  return Unmatched;
}

} // namespace regopt
