// The user's code that this pass has no AST for: inactive `#if` branches, which
// the host pass or another build may take, and what Clang could not parse.
#ifndef REGOPT_ANALYSIS_UNREADCODE_H
#define REGOPT_ANALYSIS_UNREADCODE_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

class UnreadCode {
public:
  explicit UnreadCode(const ParsedUnit &Whole);

  /// Itself, through a macro, or in a file that it includes.
  bool mayName(const clang::NamedDecl &D) const;
  /// Whether a name or a macro that E rests on may be defined otherwise there.
  bool mayRedefine(const clang::Stmt &E) const;

private:
  using Names = llvm::DenseSet<const clang::IdentifierInfo *>;

  void addDamagedDeclarations();
  void add(TokenIndex First, TokenIndex End);
  void mention(const clang::IdentifierInfo *Name);
  void findOtherInstantiations();
  bool mayRespell(const clang::Stmt &E) const;
  bool restsOnRedefined(const clang::Stmt &E) const;
  bool isInRedefinedMacro(clang::SourceLocation Loc) const;

  const ParsedUnit &Whole;
  const Recording &Tokens;
  Names Mentioned, Redefined;
  /// A macro that it uses pastes tokens together.
  bool Pastes = false;
  /// The last `#include "..."` in it.
  std::optional<TokenIndex> LastInclude;
  /// Host templates may get arguments that this pass does not give them.
  bool MayInstantiate = false;
  /// It defines a macro, a type or a constant anew.
  bool MayChangeClasses = false;
  mutable llvm::DenseMap<clang::FileID, bool> ChoosesByMacro;
  mutable llvm::DenseMap<const clang::Decl *, bool> RedefinedDecls;
};

} // namespace regopt

#endif
