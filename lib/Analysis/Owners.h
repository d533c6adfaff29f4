// Who else can reach the object that `this` points to. It is traced back
// through every caller, libraries included, to a variable or a temporary of the
// thread. Any other end of the trail may be memory that threads share.
#ifndef REGOPT_ANALYSIS_OWNERS_H
#define REGOPT_ANALYSIS_OWNERS_H

#include "Analysis/Effects.h"

namespace regopt {

class ParsedUnit;

/// What holds for all the objects that a function is called on.
struct Ownership {
  /// Nothing changes them once they are made.
  bool IsFixed = false;
  /// While the function runs, only its `this` leads to them, and the lambdas
  /// that capture a `this`.
  bool IsExclusive = false;
  /// Each of them is the one or the other.
  bool IsSteady = false;
  /// There is such a lambda.
  bool IsCaptured = false;
};

class Owners {
public:
  explicit Owners(ParsedUnit &Whole);

  /// It follows captures.
  EffectAnalysis Mentions;

  Ownership ofThis(const Body &In) { return ofName(In, nullptr); }
  /// What all the mentions of a name do to the object that it stands for or
  /// points to. Here and below, a null Name is `this`.
  const Effects &effectsOn(const Body &In, const clang::VarDecl *Name);

private:
  /// Where an object's trail ends within one function.
  struct Source {
    const clang::VarDecl *Name = nullptr;
    const clang::MaterializeTemporaryExpr *Temporary = nullptr;
  };
  using Site = std::pair<const Body *, Invocation>;

  std::optional<Source> sourceOf(const Body &In, const clang::Expr *Object);
  std::optional<Source> sourceOfResult(const Body &In,
                                       const clang::CallExpr &Call);
  Ownership ofName(const Body &In, const clang::VarDecl *Name);
  Ownership trace(const Body &In, const clang::VarDecl *Name);
  Ownership traceCapture(const Body &In, const clang::VarDecl *Name);
  Ownership traceCallers(const Body &In, const clang::VarDecl *Parameter);
  bool mayPass(const Body &In, const clang::Stmt *Argument,
               const clang::VarDecl *Name);

  ParsedUnit &Whole;
  /// Code that Clang could not parse may call an operator without naming it.
  bool MayMissCalls = false;
  llvm::DenseMap<const Body *, std::vector<Site>> Sites;
  llvm::DenseSet<const Body *> Entered;
  using Key = std::pair<const Body *, const clang::VarDecl *>;
  std::map<Key, Ownership> Known;
  std::map<Key, Effects> Totals;
};

/// False in a default member initialiser, where it is another object.
bool isOwnThis(const Body &In, const clang::CXXThisExpr &This);
/// The type of `*this`. Null when the function never uses it.
clang::QualType objectTypeOf(const Body &Code);
/// Null when F is no lambda, or does not capture it. A null Name is `this`.
const clang::LambdaCapture *captureOf(const clang::FunctionDecl &F,
                                      const clang::VarDecl *Name);
/// F is a lambda that holds a pointer to the object around it.
bool capturesThis(const clang::FunctionDecl &F);

} // namespace regopt

#endif
