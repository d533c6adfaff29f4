// Finds where the bodies of functions start, in the tokens that the parser
// reads. The parser cannot tell, since it reads a class's functions late.
#ifndef REGOPT_FRONTEND_BODYOPENINGS_H
#define REGOPT_FRONTEND_BODYOPENINGS_H

#include "clang/Lex/Token.h"

#include <optional>

namespace regopt {

/// Tells the brace of a function or a lambda from that of a class or a
/// namespace.
class BodyOpening {
public:
  void see(const clang::Token &Tok, int ParenDepth);
  bool atStartOfBody() const { return AtStart; }

private:
  bool AtStart = false, AfterDeclarator = false, InNamespaceHead = false;
  std::optional<int> ArrowDepth;
};

/// Follows one declaration from its start to its body.
class FunctionHead {
public:
  explicit FunctionHead(int ParenDepth) : Depth(ParenDepth) {}

  enum Progress { Inside, AtBody, NoFunction };
  Progress see(const clang::Token &Tok, int ParenDepth);

private:
  int Depth, Braces = 0;
  bool HasParameters = false, InInitializers = false, AfterName = false;
};

} // namespace regopt

#endif
