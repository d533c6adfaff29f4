#include "Frontend/InventoryTokens.h"

#include "Directive/Identifiers.h"
#include "Frontend/Pragmas.h"
#include "Frontend/RawText.h"
#include "clang/Lex/MacroArgs.h"

using namespace clang;

namespace regopt {

using Item = Inventory::Item;

/// Whether a library's header may be included by itself.
static bool isPublic(StringRef Spelling) {
  return !Spelling.ends_with(".inl") &&
         llvm::none_of(llvm::split(Spelling, '/'), [](StringRef Part) {
           return Part.starts_with("__") || Part.starts_with("detail") ||
                  llvm::is_contained({"bits", "ext", "tr1", "debug", "pstl",
                                      "backward", "gnu", "crt"},
                                     Part);
         });
}

class InventoryTokens::Listener : public PPCallbacks {
public:
  Listener(InventoryTokens &Owner, ArrayRef<std::string> LibraryDirs)
      : Owner(Owner), PP(Owner.PP), SM(Owner.SM), Out(Owner.Out),
        LibraryDirs(LibraryDirs) {}

  bool inUsersFile() const { return !Open.empty() && Open.back()->isUsers(); }

  void InclusionDirective(SourceLocation, const Token &, StringRef Spelling,
                          bool IsAngled, CharSourceRange,
                          OptionalFileEntryRef File, StringRef, StringRef,
                          const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    Next = *Open.back();
    Next.Order = Owner.size();
    if (!File || Next.IsGiven)
      return;
    const std::string Line = ("#include <" + Spelling + ">").str();
    if (!inUsersFile()) {
      // The innermost that will do costs least.
      if (IsAngled && isPublic(Spelling))
        Next.Include = Line;
    } else if (llvm::any_of(LibraryDirs, [&](const std::string &Dir) {
                 return File->getName().starts_with(Dir + "/");
               })) {
      Next.Include = Line;
      Out.Items.push_back({Item::Include, Next.Order, {}, {}, Line});
    }
  }

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation Loc) override {
    if (Reason == LexedFileChangeReason::ExitFile) {
      Open.pop_back();
    } else {
      Loc = SM.getLocForStartOfFile(File);
      const OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File);
      Open.push_back(&(Owner.Origins[File] = Entry ? Next : Origin{true}));
      if (inUsersFile()) {
        Inclusions[File] = Out.Files.size();
        Out.Files.push_back({Loc.getRawEncoding(), "", Entry->getName().str()});
      }
    }
    Owner.Resumed[Owner.size()] = Loc.getRawEncoding();
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    if (inUsersFile())
      Out.Files[Inclusions[SM.getFileID(Range.getBegin())]]
          .Inactive.emplace_back(Range.getBegin().getRawEncoding(),
                                 Range.getEnd().getRawEncoding());
  }

  void MacroDefined(const Token &Name, const MacroDirective *) override {
    addMacroLine(Name);
  }
  void MacroUndefined(const Token &Name, const MacroDefinition &,
                      const MacroDirective *) override {
    addMacroLine(Name);
  }

  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange,
                    const MacroArgs *Arguments) override {
    useMacro(Name);
    // The parser never sees a launch's configuration.
    if (!inUsersFile() || !Arguments ||
        Name.getIdentifierInfo()->getName() != LaunchMacro)
      return;
    const Token *First = Arguments->getUnexpArgument(0);
    for (const Token &Tok : ArrayRef(First, MacroArgs::getArgLength(First)))
      if (const IdentifierInfo *Word = Tok.getIdentifierInfo())
        mentionUnexpanded(*Word, Name.getLocation());
  }
  void Defined(const Token &Name, const MacroDefinition &,
               SourceRange) override {
    useMacro(Name);
  }
  void Ifdef(SourceLocation, const Token &Name,
             const MacroDefinition &) override {
    useMacro(Name);
  }
  void Ifndef(SourceLocation, const Token &Name,
              const MacroDefinition &) override {
    useMacro(Name);
  }

  void PragmaDirective(SourceLocation Loc, PragmaIntroducerKind) override {
    if (inUsersFile())
      for (StringRef Word : identifiersIn(restOfPragma(PP)))
        mentionUnexpanded(*PP.getIdentifierInfo(Word), Loc);
  }

private:
  /// A definition is known by its place, which survives a rewording.
  std::pair<Inventory::Name, bool> nameOf(const MacroInfo &Macro) {
    auto [Known, IsNew] =
        Macros.try_emplace(Macro.getDefinitionLoc(), Out.NameCount);
    Out.NameCount += IsNew;
    return {Known->second, IsNew};
  }

  void addMacroLine(const Token &Name) {
    if (const MacroInfo *Macro = PP.getMacroInfo(Name.getIdentifierInfo());
        Macro && inUsersFile() &&
        Owner.originOf(Macro->getDefinitionLoc()).isUsers())
      Out.Items.push_back({.Kind = Item::Macro,
                           .Order = Owner.size(),
                           .Names = {nameOf(*Macro).first},
                           .Begin = Name.getLocation().getRawEncoding()});
  }

  void useMacro(const Token &Name) {
    if (inUsersFile())
      if (const MacroInfo *Macro = PP.getMacroInfo(Name.getIdentifierInfo()))
        use(*Macro, Name.getLocation());
  }

  void use(const MacroInfo &Macro, SourceLocation At) {
    const Origin &From = Owner.originOf(Macro.getDefinitionLoc());
    if (From.IsGiven)
      return;
    const auto [Name, IsNew] = nameOf(Macro);
    if (IsNew)
      Out.Items.push_back({Item::Header, From.Order, {Name}, {}, From.Include});
    Out.Mentions.push_back({Owner.placeOf(At), Name});
  }

  void mentionUnexpanded(const IdentifierInfo &First, SourceLocation At) {
    llvm::SetVector<const IdentifierInfo *> All;
    All.insert(&First);
    for (size_t I = 0; I < All.size(); ++I) {
      const Inventory::Name Name = Owner.nameOf(*All[I]);
      for (const Inventory::Name Each : {Name, Name + 1})
        Out.Mentions.push_back({Owner.placeOf(At), Each});
      const MacroInfo *Macro = PP.getMacroInfo(All[I]);
      if (!Macro)
        continue;
      use(*Macro, At);
      for (const Token &Tok : Macro->tokens())
        if (Tok.is(tok::identifier))
          All.insert(Tok.getIdentifierInfo());
    }
  }

  InventoryTokens &Owner;
  Preprocessor &PP;
  const SourceManager &SM;
  Inventory &Out;
  ArrayRef<std::string> LibraryDirs;
  std::vector<const Origin *> Open;
  /// Of the file that the last `#include` names.
  Origin Next;
  llvm::DenseMap<FileID, size_t> Inclusions;
  llvm::DenseMap<SourceLocation, Inventory::Name> Macros;
};

InventoryTokens::InventoryTokens(Preprocessor &PP,
                                 ArrayRef<std::string> LibraryDirs,
                                 Inventory &Out)
    : PP(PP), SM(PP.getSourceManager()), Out(Out) {
  auto Callbacks = std::make_unique<Listener>(*this, LibraryDirs);
  PP.setTokenWatcher([this, &Files = *Callbacks](const Token &Tok) {
    if (Files.inUsersFile() && !Tok.isAnnotation() && Tok.isNot(tok::eof))
      Tokens.push_back(Tok);
  });
  PP.addPPCallbacks(std::move(Callbacks));
}

void InventoryTokens::finish() {
  Tokens.emplace_back().startToken();
  Tokens.back().setKind(tok::eof);
  std::vector<unsigned> Unclosed;
  for (unsigned Index = 0; Index < size(); ++Index) {
    const Token &Tok = Tokens[Index];
    Closers.push_back(Index);
    switch (Tok.getKind()) {
    case tok::l_paren:
    case tok::l_square:
    case tok::l_brace:
      Unclosed.push_back(Index);
      break;
    case tok::r_paren:
    case tok::r_square:
    case tok::r_brace:
      if (!Unclosed.empty()) {
        Closers[Unclosed.back()] = Index;
        Unclosed.pop_back();
      }
      break;
    case tok::identifier:
      if (const Token &Before = (*this)[Index - 1];
          !Before.isOneOf(tok::period, tok::arrow)) {
        const Inventory::Name Name = nameOf(*Tok.getIdentifierInfo());
        Out.Mentions.push_back({begin(Index), Name});
        if (Before.is(tok::coloncolon) ||
            Tokens[Index + 1].isOneOf(tok::l_paren, tok::less))
          Out.Mentions.push_back({begin(Index), Name + 1});
      }
      [[fallthrough]];
    case tok::kw_operator:
    case tok::kw_enum:
    case tok::tilde:
      Indices[Tok.getLocation()] = Index;
      break;
    default:
      break;
    }
  }
  llvm::sort(Out.Mentions,
             [](const auto &A, const auto &B) { return A.At < B.At; });
}

std::optional<unsigned> InventoryTokens::indexOf(SourceLocation Loc) const {
  const auto Found = Indices.find(Loc);
  return Found == Indices.end() ? std::nullopt : std::optional(Found->second);
}

Inventory::Place InventoryTokens::placeOf(SourceLocation Loc) const {
  return SM.getExpansionLoc(Loc).getRawEncoding();
}

Inventory::Place InventoryTokens::begin(unsigned Index) const {
  return placeOf((*this)[Index].getLocation());
}

Inventory::Place InventoryTokens::end(unsigned Index) const {
  const SourceLocation Last =
      SM.getExpansionRange(Tokens[Index].getLocation()).getEnd();
  return Last.getRawEncoding() +
         Lexer::MeasureTokenLength(Last, SM, PP.getLangOpts());
}

Inventory::Place InventoryTokens::lead(unsigned Index) const {
  const auto Found = Resumed.find(Index);
  return std::min(begin(Index),
                  Found == Resumed.end() ? end(Index - 1) : Found->second);
}

bool InventoryTokens::inOneFile(unsigned First, unsigned Last) const {
  return SM.isWrittenInSameFile(SM.getExpansionLoc(Tokens[First].getLocation()),
                                SM.getExpansionLoc(Tokens[Last].getLocation()));
}

const InventoryTokens::Origin &
InventoryTokens::originOf(SourceLocation Loc) const {
  static const Origin BuiltIn{true};
  const auto Found = Origins.find(SM.getFileID(SM.getExpansionLoc(Loc)));
  return Found == Origins.end() ? BuiltIn : Found->second;
}

Inventory::Name InventoryTokens::nameOf(const IdentifierInfo &Identifier) {
  const auto [Known, IsNew] = Names.try_emplace(&Identifier, Out.NameCount);
  if (IsNew) {
    Out.Identifiers[Identifier.getName()] = Out.NameCount;
    Out.NameCount += 2;
  }
  return Known->second;
}

} // namespace regopt
