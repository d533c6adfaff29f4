// The preprocessor's part of an inventory: files, macros, and the tokens that
// the parser reads from the user's files.
#ifndef REGOPT_FRONTEND_INVENTORYTOKENS_H
#define REGOPT_FRONTEND_INVENTORYTOKENS_H

#include "Frontend/Inventory.h"
#include "clang/Lex/Preprocessor.h"

namespace regopt {

class InventoryTokens {
public:
  struct Origin {
    /// Every compile reads it, as it does cuda_runtime.h.
    bool IsGiven = false;
    /// For a library's file, the line that includes it. Empty for the user's.
    std::string Include;
    /// How many tokens came before it.
    unsigned Order = 0;

    bool isUsers() const { return !IsGiven && Include.empty(); }
  };

  /// All three must outlive it, and it must outlive the preprocessor's work.
  InventoryTokens(clang::Preprocessor &PP,
                  llvm::ArrayRef<std::string> LibraryDirs, Inventory &Out);

  /// Call it after the last token, and before the members below.
  void finish();

  unsigned size() const { return Tokens.size(); }
  /// Past either end there are end-of-file tokens.
  const clang::Token &operator[](unsigned Index) const {
    return Tokens[std::min(Index, size() - 1)];
  }
  /// Of the first token of a name in the user's files.
  std::optional<unsigned> indexOf(clang::SourceLocation Loc) const;
  /// The bracket that closes the one at Index. Any other token is its own end.
  unsigned closing(unsigned Index) const { return Closers[Index]; }

  Inventory::Place placeOf(clang::SourceLocation Loc) const;
  /// Around the token, or the use of a macro that yields it.
  Inventory::Place begin(unsigned Index) const;
  Inventory::Place end(unsigned Index) const;
  /// Where the text starts that lies before it in its file and has no token.
  Inventory::Place lead(unsigned Index) const;
  /// Whether it and the one before it come from one use of a macro.
  bool continuesMacro(unsigned Index) const {
    return Index && begin(Index) == begin(Index - 1);
  }
  bool inOneFile(unsigned First, unsigned Last) const;

  const Origin &originOf(clang::SourceLocation Loc) const;
  Inventory::Name nameOf(const clang::IdentifierInfo &Identifier);

private:
  class Listener;

  clang::Preprocessor &PP;
  const clang::SourceManager &SM;
  Inventory &Out;
  std::vector<clang::Token> Tokens;
  std::vector<unsigned> Closers;
  llvm::DenseMap<clang::SourceLocation, unsigned> Indices;
  /// Where reading went on, for each first token after a change of files.
  llvm::DenseMap<unsigned, Inventory::Place> Resumed;
  std::map<clang::FileID, Origin> Origins;
  llvm::DenseMap<const void *, Inventory::Name> Names;
};

} // namespace regopt

#endif
