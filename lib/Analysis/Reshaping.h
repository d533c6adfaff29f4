// The facts for `unroll`, `inline`, `specialize`, `grid_constant` and `launch`.
// Each function fills Mark.Shape, and Mark.Problems with what is miswritten.
// Directive is the statement that stands for the mark.
#ifndef REGOPT_ANALYSIS_RESHAPING_H
#define REGOPT_ANALYSIS_RESHAPING_H

#include "Analysis/Legality.h"

namespace regopt {

// Unrolling.cpp
void describeUnrolling(const FunctionModel &Model, const Legality &Legal,
                       const clang::Stmt &Directive, MarkFacts &Mark);
/// The first token of the loop's own `#pragma unroll`, or else of the loop.
TokenIndex startWithHints(const FunctionModel &Model, const clang::Stmt &Loop);

// Inlining.cpp
void describeInlining(const FunctionModel &Model, MarkFacts &Mark);
bool hasInlineDirective(const Body &Code, const Recording &Tokens,
                        std::optional<Inlining> How = std::nullopt);

// Specializing.cpp
/// The statements of a block, between two tokens.
struct CopyRange {
  const clang::CompoundStmt *Block;
  TokenIndex Before, After;

  static CopyRange ofBody(const FunctionModel &Model);
  /// Without the statements up to the last that cannot be written twice.
  CopyRange copyable(const FunctionModel &Model) const;
};
void describeSpecialization(const FunctionModel &Model, const Legality &Legal,
                            const clang::Stmt &Directive, CopyRange Range,
                            MarkFacts &Mark);

// GridConstants.cpp
void describeGridConstants(const FunctionModel &Model, const Legality &Legal,
                           MarkFacts &Mark);

// LaunchStatements.cpp
/// A statement that is one `<<<>>>` launch.
struct LaunchStatement {
  const clang::FunctionDecl *Kernel;
  const clang::Expr *Grid, *Block;

  /// Missing for any other statement, and for a launch through a pointer.
  static std::optional<LaunchStatement> of(const clang::Stmt *S);
};
/// Why `launch` cannot apply to the kernel, or empty. Kernel is null where this
/// parse has no definition.
std::string whyNoSmallerBlocks(const Body *Kernel, ParsedUnit &Whole);
void describeLaunch(ParsedUnit &Whole, const Body &Host,
                    const clang::Stmt &Directive,
                    std::optional<unsigned> Threads, MarkFacts &Mark);

} // namespace regopt

#endif
