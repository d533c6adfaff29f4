// The facts for directives that give code another shape, and leave its meaning:
// `unroll`, `inline`, `specialize`, `grid_constant` and `launch`.
#ifndef REGOPT_MODEL_RESHAPING_H
#define REGOPT_MODEL_RESHAPING_H

#include "Model/Spot.h"

#include <optional>
#include <set>
#include <vector>

namespace regopt {

/// Statements that are to be written twice.
struct CopiedText {
  SourceSpan Span;
  /// The number that the compiler gives to its first line.
  unsigned Line = 0;
  bool InLambda = false;
  /// The offset in Span of the end of each name of a label that it defines.
  std::set<unsigned> Labels;
  std::string WhyNoCopy;
};

struct LoopFacts {
  /// The empty span just before its keyword.
  Spot Start;
  /// Its `#pragma unroll` and the like.
  std::vector<Spot> OwnHints;
};

struct InlinedFunction {
  /// Empty for an operator or a lambda.
  std::string Name;
  /// The empty spans where its specifiers start, and around its statements.
  Spot Head, Open, Close;
  /// Each `__noinline__` on its declarations.
  std::vector<Spot> Noinlines;
  bool SaysInline = false, OnHostToo = false;
  std::string WhyNot;
};

/// One `x = VALUE`.
struct ConstantFacts {
  /// A variable is hidden by one of the same name. Anything else is replaced
  /// where it is read.
  enum { Variable, ConstVariable, Replaced } Kind = Replaced;
  /// Those places, as offsets in the copied text and lengths.
  std::set<std::pair<unsigned, unsigned>> Reads;
};

struct SpecializationFacts {
  /// The copy declares this name, and is made unless the text has it.
  std::string Marker;
  bool IsMade = false;
  CopiedText Text;
  std::vector<ConstantFacts> Constants;
};

/// A parameter that is to be `const __grid_constant__`.
struct ParameterFacts {
  std::string Name;
  /// The start of each declaration, and whether that has `const` already.
  std::vector<std::pair<Spot, bool>> Declarations;
  std::string WhyNot;
};

struct LaunchFacts {
  /// The empty span before the statement.
  Spot Start;
  /// The grid and the block between `<<<` and `>>>`, and their text as a line.
  SourceSpan Sizes;
  std::string SizesText;
};

/// Each span with the text that replaces it.
using TextEdits = std::vector<std::pair<SourceSpan, std::string>>;

struct Reshaping {
  /// A refusal of all but the parameters, which have their own.
  std::string WhyNot;
  std::optional<LoopFacts> Loop;
  std::vector<InlinedFunction> Functions;
  /// They are those that a kernel reaches, and not the directive's own.
  bool IsForCallees = false;
  std::optional<SpecializationFacts> Special;
  std::vector<ParameterFacts> Parameters;
  std::optional<LaunchFacts> Launch;
  /// For `place(registers)`, the edits that take out each reference to its
  /// arrays.
  std::vector<TextEdits> DirectUses;
};

} // namespace regopt

#endif
