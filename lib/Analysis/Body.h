// An index of one function's body. The bodies of its lambdas are not part of
// it: they are functions of their own, and only their captures appear here.
#ifndef REGOPT_ANALYSIS_BODY_H
#define REGOPT_ANALYSIS_BODY_H

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

#include <map>

namespace regopt {

class Body {
public:
  explicit Body(const clang::FunctionDecl &F);

  const clang::FunctionDecl &Function;
  /// Each statement and expression, parents before children, in source order.
  std::vector<const clang::Stmt *> Nodes;
  /// The mentions of each variable and structured binding.
  llvm::MapVector<const clang::ValueDecl *,
                  llvm::SmallVector<const clang::DeclRefExpr *, 2>>
      Mentions;
  std::vector<const clang::CXXThisExpr *> This;
  /// Every function that it calls, names or runs implicitly, by canonical
  /// declaration.
  llvm::SetVector<const clang::FunctionDecl *> Callees;
  /// Those of them that run with no call in the code, such as destructors.
  llvm::SetVector<const clang::FunctionDecl *> Implicit;
  /// Its inline PTX.
  std::vector<const clang::GCCAsmStmt *> Pieces;
  /// Clang could not make sense of a part of it.
  bool Damaged = false;

  const clang::Stmt *parent(const clang::Stmt *S) const {
    return Parents.lookup(S);
  }
  /// The nearest ancestor that is no parenthesis and no implicit cast.
  const clang::Stmt *writtenParent(const clang::Stmt *S) const;
  /// The outermost expression around E.
  const clang::Expr *fullExpression(const clang::Expr *E) const;
  /// The `return` or the declaration that takes its value from the bare name.
  const clang::Stmt *takerOf(const clang::DeclRefExpr &Name) const;
  /// Whether that taker is declared `decltype(auto)`.
  bool deducesDeclaredType(const clang::DeclRefExpr &Name) const;
  bool contains(const clang::Stmt *Outer, const clang::Stmt *Inner) const;
  llvm::ArrayRef<const clang::DeclRefExpr *>
  mentionsOf(const clang::ValueDecl *V) const;

private:
  void walk(const clang::Stmt *S, const clang::Stmt *Parent);
  void note(const clang::Stmt &S);
  void addCallee(const clang::FunctionDecl *F);
  void addImplicit(const clang::FunctionDecl *F);

  llvm::DenseMap<const clang::Stmt *, const clang::Stmt *> Parents;
};

/// Indexes each body once, when it is first asked for.
class Bodies {
public:
  /// Null when F has no definition.
  const Body *of(const clang::FunctionDecl *F);

private:
  std::map<const clang::FunctionDecl *, Body> Known;
};

/// The callee and the arguments of a call or of a construction. The object of a
/// member call is not among the arguments.
struct Invocation {
  const clang::FunctionDecl *Callee = nullptr;
  const clang::Expr *Object = nullptr;
  llvm::ArrayRef<const clang::Expr *> Arguments;

  static std::optional<Invocation> of(const clang::Stmt *S);
};

/// The variable that E names, through parentheses and implicit casts, or null.
const clang::ValueDecl *namedVariable(const clang::Expr *E);
/// The operand that is not among S's children, or null.
const clang::Expr *hiddenOperand(const clang::Stmt &S);
/// Of T or of its elements. Null when it does nothing.
const clang::CXXDestructorDecl *destructorOf(clang::QualType T);
/// The declarations whose qualifiers V may have. nvcc instantiates a template
/// with the parameters of its first declaration.
llvm::SmallVector<const clang::VarDecl *, 2>
spellingsOf(const clang::VarDecl &V);
bool isLoop(const clang::Stmt &S);
/// The call operator, and its instantiations when the lambda is generic.
llvm::SmallVector<const clang::FunctionDecl *, 1>
callOperators(const clang::LambdaExpr &Lambda);

} // namespace regopt

#endif
