// What can be learnt from a file's text without preprocessing it.
#ifndef REGOPT_FRONTEND_RAWTEXT_H
#define REGOPT_FRONTEND_RAWTEXT_H

#include "Emit/Assemble.h"

namespace regopt {

/// The macro that swallows a launch's configuration in masked text.
constexpr llvm::StringLiteral LaunchMacro = "$";

/// Text as the parser is to see it, byte for byte in the same places, or none
/// when that is Text itself. Comment markers become pragmas. With MaskLaunches,
/// `k<<<a, b>>>(x)` becomes `k $(a, b)  (x)`, an ordinary call.
std::optional<std::string> mask(llvm::StringRef Text, bool MaskLaunches);

/// Text must end in a null byte, as a MemoryBuffer's and a string's does.
std::vector<Landmark> findLandmarks(llvm::StringRef Text);

/// From its `#` to its last token or comment.
struct PreprocessorLine {
  unsigned Begin, End;
  /// The first two words after the `#`.
  llvm::StringRef Keyword, Argument;
};

/// It too needs the null byte.
std::vector<PreprocessorLine> findPreprocessorLines(llvm::StringRef Text);

/// The macros that Text defines or undefines. Fails when Text cannot be
/// repeated: it includes a file, or holds a part of an `#if` group.
llvm::Expected<std::vector<llvm::StringRef>>
macrosChangedIn(llvm::StringRef Text);

/// The names in the `#include <...>` lines that Text starts with, comments
/// aside. It too needs the null byte.
std::vector<llvm::StringRef> leadingIncludes(llvm::StringRef Text);

} // namespace regopt

#endif
