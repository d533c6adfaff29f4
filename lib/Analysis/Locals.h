// The names that one function declares, their scopes, and every use of its
// variables. Places are token indices, so they order correctly across macros.
#ifndef REGOPT_ANALYSIS_LOCALS_H
#define REGOPT_ANALYSIS_LOCALS_H

#include "Analysis/Effects.h"
#include "Analysis/Recording.h"

#include <deque>

namespace regopt {

struct Use {
  TokenIndex At = 0;
  /// Null where the name is written but is no expression of this function: in a
  /// type, in a lambda's body, or in code that is not compiled.
  const clang::DeclRefExpr *Mention = nullptr;
  Effects Does;
};

struct Local {
  const clang::NamedDecl *Decl = nullptr;
  unsigned Id = 0;
  TokenIndex Declared = 0;
  TokenIndex ScopeEnd = 0;
  /// Null for a parameter and for a captured variable.
  const clang::DeclStmt *Statement = nullptr;
  /// It belongs to a function around this lambda.
  bool Captured = false;
  bool IsPack = false;
  /// In order.
  std::vector<Use> Uses;
  Effects Total;

  /// Null for a binding, a type and the like.
  const clang::VarDecl *variable() const {
    return llvm::dyn_cast<clang::VarDecl>(Decl);
  }
  bool isVariable() const {
    return llvm::isa<clang::VarDecl, clang::BindingDecl>(Decl);
  }
  /// For variables alone.
  clang::QualType type() const {
    return llvm::cast<clang::ValueDecl>(Decl)->getType();
  }
  std::string name() const { return Decl->getNameAsString(); }
  /// `constexpr`, or a `const` integer that the language treats as such.
  bool isLanguageConstant() const;
  /// A named variable of this function that has storage of its own in a thread.
  bool isOwnObject() const;
  llvm::ArrayRef<Use> usesIn(TokenIndex First, TokenIndex Last) const;
};

class Locals {
public:
  Locals(const Body &Code, const Recording &Tokens, EffectAnalysis &Analysis);

  /// Parameters first, then in order of declaration, then captured variables.
  std::deque<Local> All;

  const Local *find(const clang::Decl *D) const { return ByDecl.lookup(D); }
  /// What Name means at a place, as far as this function's own names decide.
  const Local *lookup(const clang::IdentifierInfo *Name, TokenIndex At) const;
  bool isVisible(const Local &L, TokenIndex At) const {
    return lookup(L.Decl->getIdentifier(), At) == &L;
  }
  /// Whether one of the pointers and references in Does.Aliases is in scope
  /// anywhere from First to Last.
  bool hasAliasIn(const Effects &Does, TokenIndex First, TokenIndex Last) const;
  /// The variables used from First to Last, in order of first use.
  std::vector<const Local *> usedIn(TokenIndex First, TokenIndex Last) const;
  /// Whether the use is the whole operand of `decltype` or `decltype(auto)`.
  bool queriesType(const Use &U) const;
  /// Whether it starts the operand of `sizeof`, `alignof` or `decltype`.
  bool isUnevaluated(const Use &U) const;
  /// Whether it is a part of a constant expression.
  bool isCompileTime(const Use &U) const;
  bool insideLambda(TokenIndex At) const;

private:
  Local &declare(const clang::NamedDecl &D, TokenIndex ScopeEnd);
  void declareAll(const clang::DeclStmt &S);
  void addMentions(EffectAnalysis &Analysis);
  void addWrittenNames();
  void addHintNames(const clang::Stmt *Value, TokenIndex Loop);
  Effects assumedEffects(const Local &L, TokenIndex At) const;

  const Body &Code;
  const Recording &Tokens;
  llvm::DenseMap<const clang::Decl *, Local *> ByDecl;
  llvm::DenseMap<const clang::IdentifierInfo *, std::vector<Local *>> ByName;
  std::vector<std::pair<TokenIndex, const Local *>> InOrder;
  /// The last token of each lambda, by its first.
  std::map<TokenIndex, TokenIndex> Lambdas;
};

} // namespace regopt

#endif
