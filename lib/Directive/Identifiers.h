// The words of generated C++, for finding names that would clash with it.
#ifndef REGOPT_DIRECTIVE_IDENTIFIERS_H
#define REGOPT_DIRECTIVE_IDENTIFIERS_H

#include "llvm/ADT/StringExtras.h"

#include <vector>

namespace regopt {

/// Every run of letters, digits and underscores, in order.
inline std::vector<llvm::StringRef> identifiersIn(llvm::StringRef Text) {
  auto InName = [](char C) { return llvm::isAlnum(C) || C == '_'; };
  std::vector<llvm::StringRef> Names;
  for (; !(Text = Text.drop_until(InName)).empty();
       Text = Text.drop_while(InName))
    Names.push_back(Text.take_while(InName));
  return Names;
}

} // namespace regopt

#endif
