// Masking makes `k<<<a, b>>>(x)` an ordinary call, and takes its configuration
// out. This puts it back after the call, as `k(x), __regopt_launch(a, b)`, so
// that the parser resolves it and repeats it in each instantiation.
#ifndef REGOPT_FRONTEND_LAUNCHCONFIGURATIONS_H
#define REGOPT_FRONTEND_LAUNCHCONFIGURATIONS_H

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Token.h"
#include "llvm/ADT/DenseMap.h"

namespace regopt {

class LaunchConfigurations {
public:
  explicit LaunchConfigurations(const clang::SourceManager &SM) : SM(SM) {}

  /// Keeps the tokens of a configuration whose closing bracket is at End.
  void keep(llvm::ArrayRef<clang::Token> Tokens, clang::SourceLocation End);
  /// Follows the tokens that the parser reads. Returns the configuration that
  /// belongs after this one, or nothing. A launch inside parentheses gets none,
  /// since a comma there could break a fold expression.
  llvm::ArrayRef<clang::Token> after(const clang::Token &Tok);

private:
  llvm::ArrayRef<clang::Token> openedBy(clang::SourceLocation Paren) const;

  struct Bracket {
    bool IsBrace;
    llvm::ArrayRef<clang::Token> Configuration;
  };

  const clang::SourceManager &SM;
  /// By the parenthesis that opens the kernel's arguments.
  llvm::DenseMap<clang::SourceLocation, std::vector<clang::Token>> Kept;
  std::vector<Bracket> Open;
};

} // namespace regopt

#endif
