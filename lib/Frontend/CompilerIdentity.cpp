#include "Frontend/CompilerIdentity.h"

#include "Analysis/Recording.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace regopt {

/// The users' macros are stored under this prefix while they are off.
constexpr llvm::StringLiteral UsersPrefix = "__regopt_users_";
constexpr llvm::StringLiteral AllDefined = "__regopt_all_defined";

static bool namesCompiler(StringRef Macro) {
  return Macro.starts_with("__clang") || Macro.starts_with("__GNU") ||
         Macro == "__llvm__" || Macro == "__VERSION__";
}

static StringRef nameOf(StringRef Definition) {
  return Definition.substr(0, Definition.find_first_of(" ("));
}

CompilerIdentity::CompilerIdentity(Preprocessor &PP,
                                   ArrayRef<std::string> UsersMacros,
                                   ArrayRef<std::string> LibraryDirs)
    : PP(PP), UsersMacros(UsersMacros), LibraryDirs(LibraryDirs) {
  StringRef BuiltIn =
      StringRef(PP.getPredefines()).split("<command line>").first;
  for (StringRef Line : llvm::split(BuiltIn, '\n'))
    if (Line.consume_front("#define ") && namesCompiler(nameOf(Line)))
      ClangsNames.push_back(nameOf(Line).str());
}

std::string CompilerIdentity::definitions() const {
  std::string Text;
  for (const std::string &Definition : UsersMacros)
    Text += ("#define " + UsersPrefix + Definition + "\n").str();
  return Text + ("#define " + AllDefined + "\n").str();
}

bool CompilerIdentity::isUsers(FileID File, StringRef Name) const {
  const SourceManager &SM = PP.getSourceManager();
  if (File == SM.getMainFileID())
    return !MetUsersFile;
  return llvm::none_of(LibraryDirs,
                       [&](const std::string &Dir) {
                         return Name.starts_with(Dir + "/");
                       }) ||
         mentionsDirective(SM.getBufferData(File));
}

void CompilerIdentity::LexedFileChanged(FileID File, LexedFileChangeReason,
                                        SrcMgr::CharacteristicKind, FileID,
                                        SourceLocation) {
  OptionalFileEntryRef Entry = PP.getSourceManager().getFileEntryRefForID(File);
  // The main file is entered once before the macros are defined.
  if (!Entry || !PP.isMacroDefined(AllDefined))
    return;
  auto [Known, IsNew] = UsersFiles.try_emplace(File);
  if (IsNew)
    Known->second = isUsers(File, Entry->getName());
  bool IsUsers = Known->second;
  if (IsUsers && MetUsersFile)
    *MetUsersFile = true;
  if (std::exchange(InUsersFile, IsUsers) != IsUsers)
    swapMacros(PP.getSourceManager().getLocForStartOfFile(File));
  // Most of a library's templates are never used, so their bodies can wait
  // until they are.
  const_cast<LangOptions &>(PP.getLangOpts()).DelayedTemplateParsing = !IsUsers;
}

void CompilerIdentity::findDifferences() {
  llvm::MapVector<IdentifierInfo *, MacroInfo *> OfUsers;
  for (StringRef Definition : UsersMacros) {
    IdentifierInfo *Name = PP.getIdentifierInfo(nameOf(Definition));
    const MacroInfo *OfLibrary = PP.getMacroInfo(Name);
    if (namesCompiler(Name->getName()) || !OfLibrary ||
        (OfLibrary->tokens_empty() && !OfLibrary->isBuiltinMacro()))
      OfUsers[Name] = PP.getMacroInfo(
          PP.getIdentifierInfo((UsersPrefix + Name->getName()).str()));
  }
  for (const std::string &Name : ClangsNames)
    OfUsers.try_emplace(PP.getIdentifierInfo(Name), nullptr);
  Inactive.assign(OfUsers.begin(), OfUsers.end());
}

void CompilerIdentity::swapMacros(SourceLocation Loc) {
  if (Inactive.empty())
    findDifferences();
  for (auto &[Name, Other] : Inactive) {
    MacroInfo *Next = std::exchange(Other, PP.getMacroInfo(Name));
    if (Next)
      PP.appendDefMacroDirective(Name, Next, Loc);
    else if (Other)
      PP.appendMacroDirective(Name, new (PP.getPreprocessorAllocator())
                                        UndefMacroDirective(Loc));
  }
}

} // namespace regopt
