// The text after `#pragma regopt`.
#ifndef REGOPT_DIRECTIVE_GRAMMAR_H
#define REGOPT_DIRECTIVE_GRAMMAR_H

#include "Model/Directive.h"
#include "llvm/ADT/StringRef.h"

#include <variant>

namespace regopt {

struct GrammarError {
  /// The text at fault. Its offset is at most the length of the input.
  Word At;
  std::string Message;
  /// What to write in its place, or empty.
  std::string Suggestion;
};

/// Accepts any bytes. Constant expressions are cut out and not evaluated.
std::variant<Directive, GrammarError> parseDirective(llvm::StringRef Text);
/// The text that parses to D, without the clauses that say the default.
std::string printDirective(const Directive &D);

llvm::StringRef keywordOf(Boundary Edge);
llvm::StringRef keywordOf(Placement Home);

} // namespace regopt

#endif
