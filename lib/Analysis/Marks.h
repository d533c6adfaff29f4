// The directives that stand between the statements of functions.
#ifndef REGOPT_ANALYSIS_MARKS_H
#define REGOPT_ANALYSIS_MARKS_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// Where a directive is written, for either kind of directive.
Site siteOf(const RecordedDirective &D, const Recording &Tokens,
            const clang::SourceManager &SM);

/// Adds Clang's errors within Range to Out. Returns whether there were any.
bool reportParseErrors(const Recording &Tokens, const clang::SourceManager &SM,
                       clang::SourceRange Range, Facts &Out);

class Marks {
public:
  /// Adds a MarkFacts to Out for each directive in each function.
  Marks(ParsedUnit &Whole, Facts &Out);

  /// Indices into Out.Marks. A kernel's `inline` changes its callees for all
  /// their callers, so it counts as theirs too.
  llvm::ArrayRef<unsigned> in(const Body &Code) const;

private:
  class Reader;

  llvm::DenseMap<const Body *, std::vector<unsigned>> ByFunction;
};

} // namespace regopt

#endif
