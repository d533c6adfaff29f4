// Which values the compiler will know once it has inlined and unrolled. This
// steers speed alone: no rewrite is correct or wrong because of it.
#ifndef REGOPT_ANALYSIS_CONSTNESS_H
#define REGOPT_ANALYSIS_CONSTNESS_H

#include "Analysis/Locals.h"

namespace regopt {

class ParsedUnit;

class Constness {
public:
  Constness(const Body &Code, const Locals &Names, ParsedUnit &Whole);
  /// Separate from construction, because it asks about callers, which may ask
  /// back.
  void solve();

  /// False also while the variable has no value yet.
  bool isRuntime(const Local &L, TokenIndex At) const;
  bool isRuntime(const clang::Stmt *S) const;
  /// Whether it ever has a run-time value, leaving aside what the lambdas that
  /// capture it may do.
  bool isComputed(const Local &L) const;
  /// An offset that the compiler cannot see would force the target out of
  /// registers.
  bool mayPointToLocal(const Local &L) const { return ToLocal[L.Id]; }
  bool mayPointToLocal(const clang::Stmt *S) const;
  /// Whether unrolling the loop makes its counters constants.
  bool canUnroll(const clang::Stmt &Loop) const;
  /// The variables whose values flow into E.
  llvm::SetVector<const Local *> dependencies(const clang::Expr *E) const;
  /// The start of the outermost loop around S that L outlives, or else At: from
  /// there on, what S gives to L may be seen.
  TokenIndex reachOf(const clang::Stmt *S, const Local &L, TokenIndex At) const;

private:
  struct Definition {
    const Local *Of;
    /// Null when it cannot be seen.
    const clang::Stmt *By;
    TokenIndex From;
    bool ByLambda = false;
  };
  /// A `for` loop that sets, tests and steps a variable declared before it.
  struct Recount {
    TokenIndex First, Last;
    const clang::ForStmt *Loop;
  };

  void addDefinitions(const Local &L);
  void seedParameter(const Local &L, unsigned Index);
  bool runsConditionally(const Definition &D) const;

  const Body &Code;
  const Locals &Names;
  ParsedUnit &Whole;
  std::vector<std::vector<Definition>> Definitions;
  std::vector<std::vector<Recount>> Recounts;
  std::vector<TokenIndex> RuntimeFrom;
  std::vector<bool> ToLocal;
  /// The copies that an `unroll` directive asks for, by the loop.
  llvm::DenseMap<const clang::Stmt *, int64_t> Unrolled;
  /// Answers that hold until RuntimeFrom changes.
  mutable llvm::DenseMap<const clang::Stmt *, bool> Steady;
};

/// Missing when E is null or no constant integer.
std::optional<int64_t> constantValue(const clang::Expr *E,
                                     const clang::ASTContext &Context);

/// What a loop, an `if`, a `switch` or a `?:` tests. Null for anything else.
const clang::Expr *conditionOf(const clang::Stmt &S);

/// For a counted loop whose start, bound and step are constant expressions.
std::optional<unsigned> tripCount(const clang::Stmt &Loop,
                                  const clang::ASTContext &Context);

} // namespace regopt

#endif
