// The C++ library and the toolkit choose their code by the compiler's macros,
// and Clang can parse only what they choose for Clang. All other files must
// take the branches that they take in the real build. So the macros are swapped
// whenever the preprocessor passes from one kind of file to the other.
#ifndef REGOPT_FRONTEND_COMPILERIDENTITY_H
#define REGOPT_FRONTEND_COMPILERIDENTITY_H

#include "clang/Lex/PPCallbacks.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace regopt {

class CompilerIdentity : public clang::PPCallbacks {
public:
  /// Each of UsersMacros is "NAME value". Those that name a compiler, or that a
  /// library leaves undefined or empty, replace the library's in users' files.
  CompilerIdentity(clang::Preprocessor &PP,
                   llvm::ArrayRef<std::string> UsersMacros,
                   llvm::ArrayRef<std::string> LibraryDirs);

  /// Lines that must be among the predefines, before the first header that a
  /// user may have written.
  std::string definitions() const;

  /// For a precompiled header, whose main file only includes libraries.
  /// Refused is set if that leads to a user's file.
  void expectLibrariesAlone(bool &Refused) { MetUsersFile = &Refused; }

  bool inUsersFile() const { return InUsersFile; }

  void LexedFileChanged(clang::FileID File, LexedFileChangeReason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID,
                        clang::SourceLocation) override;

private:
  bool isUsers(clang::FileID File, llvm::StringRef Name) const;
  void findDifferences();
  void swapMacros(clang::SourceLocation Loc);

  clang::Preprocessor &PP;
  llvm::ArrayRef<std::string> UsersMacros, LibraryDirs;
  /// The macros by which Clang names itself.
  std::vector<std::string> ClangsNames;
  llvm::DenseMap<clang::FileID, bool> UsersFiles;
  bool InUsersFile = false;
  bool *MetUsersFile = nullptr;
  std::vector<std::pair<clang::IdentifierInfo *, clang::MacroInfo *>> Inactive;
};

} // namespace regopt

#endif
