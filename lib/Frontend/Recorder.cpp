#include "Frontend/Recorder.h"

#include "Directive/Grammar.h"
#include "Frontend/BodyOpenings.h"
#include "Frontend/LaunchConfigurations.h"
#include "Frontend/Pragmas.h"
#include "Frontend/RawText.h"
#include "clang/Lex/MacroArgs.h"
#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace regopt {
namespace {

/// A directive's tokens and the text that the grammar reads.
struct DirectiveText {
  std::string Text;
  /// By offset in Text.
  std::map<unsigned, Token> Tokens;
  SourceLocation End;

  SourceLocation locate(unsigned Offset) const {
    auto Found = Tokens.lower_bound(Offset);
    return Found == Tokens.end() ? End : Found->second.getLocation();
  }
};

class Recorder : public PPCallbacks, public CommentHandler {
public:
  Recorder(Recording &Out, Preprocessor &PP)
      : Out(Out), PP(PP), SM(PP.getSourceManager()) {}

  void see(const Token &Tok) {
    BraceDepth += Tok.is(tok::l_brace) - Tok.is(tok::r_brace);
    ParenDepth += Tok.is(tok::l_paren) - Tok.is(tok::r_paren);
    if (endsSpecifier(Tok))
      inject(std::exchange(Waiting, {}));
    if (auto Starts = InjectedEnds.find(Tok.getLocation());
        Starts != InjectedEnds.end())
      InjectedUntil = Starts->second;
    bool Injected = InjectedUntil.isValid();
    if (Tok.getLocation() == InjectedUntil)
      InjectedUntil = {};
    if (!Injected && !InRecordedFile)
      InRecordedFile = Out.isRecorded(Tok.getLocation());
    if (!Injected && !*InRecordedFile)
      return;
    if (!Injected && !Tok.isAnnotation()) {
      Opening.see(Tok, ParenDepth);
      AwaitsSubstatement = Tok.isOneOf(tok::r_paren, tok::kw_else, tok::kw_do);
    }
    for (; !Injected && Followed < Out.Directives.size(); ++Followed)
      Out.Directives[Followed].Next = Out.size();
    Out.add(Tok, Injected ? RecordedToken::Injected : RecordedToken::Parsed);
    if (!Injected && !ForOperator.empty())
      repeatInOperator(Tok);
    if (!Injected && Head)
      injectIntoBody(Tok);
    if (ArrayRef<Token> Configuration =
            Injected ? ArrayRef<Token>() : Launches.after(Tok);
        !Configuration.empty())
      injectConfiguration(Configuration, Tok.getLocation());
  }

  void handle(SourceLocation Introducer, const Token &Name) {
    DirectiveText Written = read(Name);
    std::variant<Directive, GrammarError> Parsed = parseDirective(Written.Text);
    if (const auto *Error = std::get_if<GrammarError>(&Parsed)) {
      SourceLocation At = Written.locate(Error->At.Offset);
      Diagnostic &D = Out.Diags.error(Out.position(At), Error->Message);
      if (!Error->Suggestion.empty() && At.isFileID())
        D.Fix = {unsigned(Error->At.Text.size()), Error->Suggestion};
      return;
    }
    RecordedDirective D{std::get<Directive>(std::move(Parsed))};
    // The words of a `_Pragma` are expanded from the whole operator.
    D.Range = {Introducer,
               Written.End.isMacroID()
                   ? SM.getImmediateExpansionRange(Name.getLocation()).getEnd()
                   : Written.End};
    D.Home = Homes.empty() ? SM.getMainFileID() : Homes.back();
    for (const Word &Number : D.Parsed.expressions())
      D.Words[Number.Offset] = Written.locate(Number.Offset);
    for (const Word &Parked : D.Parsed.Parked)
      D.Words[Parked.Offset] = Written.locate(Parked.Offset);
    if (Directive &All = D.Parsed;
        All.Kind == DirectiveKind::Kernel &&
        (!All.Constants.empty() || !All.GridConstants.empty())) {
      RecordedDirective Entry = D;
      Entry.Parsed = {.Kind = DirectiveKind::Entry,
                      .Targets = All.Targets,
                      .When = All.When,
                      .Constants = std::exchange(All.Constants, {}),
                      .GridConstants = std::exchange(All.GridConstants, {})};
      record(std::move(Entry), Written);
      if (All.Numbers.empty() && !All.SpillTo)
        return;
    }
    record(std::move(D), Written);
  }

  /// A marker that stands alone has been masked into a pragma.
  bool HandleComment(Preprocessor &, SourceRange Comment) override {
    StringRef Text(SM.getCharacterData(Comment.getBegin()),
                   Comment.getEnd().getRawEncoding() -
                       Comment.getBegin().getRawEncoding());
    Text = Text.drop_front(2).ltrim();
    if (Text.starts_with("BEGIN_REGISTER_OPTIMIZE") ||
        Text.starts_with("END_REGISTER_OPTIMIZE"))
      Out.Diags.warning(Out.position(Comment.getBegin()),
                        "this marker is ignored: it must be a '//' comment "
                        "alone on its line");
    return false;
  }

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    InRecordedFile.reset();
    if (Reason == LexedFileChangeReason::EnterFile)
      Homes.push_back(BraceDepth && !Homes.empty() ? Homes.back() : File);
    else if (!Homes.empty())
      Homes.pop_back();
  }

  void PragmaDirective(SourceLocation Loc, PragmaIntroducerKind Kind) override {
    if (Kind == PIK__Pragma && Loc.isMacroID() && Out.isRecorded(Loc))
      Out.addPragma(Loc, restOfPragma(PP));
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    if (!Out.isRecorded(Range.getBegin()))
      return;
    auto [File, Begin] = SM.getDecomposedLoc(Range.getBegin());
    StringRef Text = SM.getBufferData(File);
    Lexer Raw(SM.getLocForStartOfFile(File), PP.getLangOpts(), Text.begin(),
              Text.begin() + Begin, Text.end());
    const TokenIndex First = Out.size();
    for (Token Tok;
         Raw.LexFromRawLexer(Tok),
         Tok.isNot(tok::eof) && Tok.getLocation() < Range.getEnd();) {
      if (Tok.is(tok::raw_identifier))
        Out.SkippedDirective |= PP.LookUpIdentifierInfo(Tok)->isStr("regopt") &&
                                Out[Out.size() - 1].Tok.is(tok::identifier);
      Out.add(Tok, RecordedToken::Unparsed);
    }
    Out.Inactive.emplace_back(First, Out.size());
  }

  void MacroDefined(const Token &Name, const MacroDirective *) override {
    if (Out.isRecorded(Name.getLocation()))
      Out.MacroNames.insert(Name.getIdentifierInfo()->getName().str());
  }

  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange Use,
                    const MacroArgs *Arguments) override {
    IdentifierInfo *Id = Name.getIdentifierInfo();
    if (Id->getName() == LaunchMacro && Arguments &&
        Out.isRecorded(Name.getLocation())) {
      const Token *First = Arguments->getUnexpArgument(0);
      const ArrayRef Configuration(First, MacroArgs::getArgLength(First));
      for (const Token &Tok : Configuration)
        Out.add(Tok, RecordedToken::Unparsed);
      Launches.keep(Configuration, Use.getEnd());
    }
    if (Id->isStr("__COUNTER__"))
      Out.CountingUses.insert(SM.getExpansionLoc(Name.getLocation()));
  }

private:
  void record(RecordedDirective D, const DirectiveText &Written) {
    const SmallVector<Token> Statement = asStatement(D, Written);
    const bool IsInBody =
        Opening.atStartOfBody() && D.Parsed.Kind != DirectiveKind::Inline;
    D.First = Statement.front().getLocation();
    if (D.Parsed.Kind == DirectiveKind::Kernel && !IsInBody) {
      attachToNextFunction(D, Written);
      ForOperator.append(Statement);
    } else if (D.Parsed.startsBody() && !IsInBody) {
      ForBody.append(Statement);
      if (!Head)
        Head.emplace(ParenDepth);
    } else if (D.Parsed.governsStatement() && AwaitsSubstatement) {
      inject(asPrefix(D, Statement));
    } else {
      inject(Statement);
    }
    Out.add(std::move(D));
  }

  DirectiveText read(const Token &Name) {
    DirectiveText Written{.End = Name.getLocation()};
    bool ExpectsKeyword = false;
    StringRef Clause;
    for (Token Tok; PP.LexUnexpandedToken(Tok), Tok.isNot(tok::eod);) {
      if (Tok.hasLeadingSpace() && !Written.Text.empty())
        Written.Text += ' ';
      Written.Tokens[Written.Text.size()] = Tok;
      Written.Text += ExpectsKeyword ? keyword(Tok) : PP.getSpelling(Tok);
      Written.End = Tok.getLocation();
      if (Tok.isOneOf(tok::l_paren, tok::r_paren))
        ExpectsKeyword =
            Tok.is(tok::l_paren) &&
            llvm::is_contained({"boundary", "spill", "place", "inline", "arch"},
                               Clause);
      Clause =
          Tok.getIdentifierInfo() ? Tok.getIdentifierInfo()->getName() : "";
    }
    return Written;
  }

  /// Keywords are in lower case, so any other name may be a macro for one.
  std::string keyword(const Token &Tok, unsigned Depth = 0) const {
    constexpr unsigned MaxDepth = 8;
    std::string Text = PP.getSpelling(Tok);
    const MacroInfo *Macro = Tok.is(tok::identifier)
                                 ? PP.getMacroInfo(Tok.getIdentifierInfo())
                                 : nullptr;
    if (!Macro || Macro->isFunctionLike() || StringRef(Text).lower() == Text ||
        Depth == MaxDepth)
      return Text;
    Text.clear();
    for (const Token &Each : Macro->tokens())
      Text += keyword(Each, Depth + 1);
    return Text;
  }

  Token make(StringRef Text, tok::TokenKind Kind, SourceRange From) {
    Token Tok;
    Tok.startToken();
    Tok.setKind(Kind);
    PP.CreateString(Text, Tok, From.getBegin(), From.getEnd());
    if (Kind == tok::raw_identifier)
      PP.LookUpIdentifierInfo(Tok);
    return Tok;
  }

  /// Appends `, (expression)` for each of its expressions.
  void addNumbers(const RecordedDirective &D, const DirectiveText &Written,
                  SmallVectorImpl<Token> &Tokens) {
    auto Add = [&](const Word &Text) {
      Tokens.push_back(make("(", tok::l_paren, D.Range));
      for (auto It = Written.Tokens.lower_bound(Text.Offset);
           It != Written.Tokens.end() &&
           It->first < Text.Offset + Text.Text.size();
           ++It)
        Tokens.push_back(It->second);
      Tokens.push_back(make(")", tok::r_paren, D.Range));
    };
    const Word &When = D.Parsed.When;
    for (auto [Index, Each] : llvm::enumerate(D.Parsed.expressions())) {
      const bool IsGuarded =
          !When.Text.empty() && Index < D.Parsed.Numbers.size();
      Tokens.append(
          {make(",", tok::comma, D.Range), make("(", tok::l_paren, D.Range)});
      if (IsGuarded) {
        Add(When);
        Tokens.push_back(make("?", tok::question, D.Range));
      }
      // As an lvalue, a local constant would have to be captured.
      if (D.Parsed.Kind == DirectiveKind::Unroll && !Index &&
          !D.Parsed.Numbers.empty())
        Tokens.push_back(make("+", tok::plus, D.Range));
      Add(Each);
      if (IsGuarded)
        Tokens.append({make(":", tok::colon, D.Range),
                       make("0", tok::numeric_constant, D.Range)});
      Tokens.push_back(make(")", tok::r_paren, D.Range));
    }
  }

  void inject(ArrayRef<Token> Tokens) {
    InjectedEnds[Tokens.front().getLocation()] = Tokens.back().getLocation();
    auto Stream = std::make_unique<Token[]>(Tokens.size());
    llvm::copy(Tokens, Stream.get());
    PP.EnterTokenStream(std::move(Stream), Tokens.size(), false, false);
  }

  SmallVector<Token> asStatement(const RecordedDirective &D,
                                 const DirectiveText &Written) {
    SmallVector<Token> Tokens = {make("(", tok::l_paren, D.Range),
                                 make("void", tok::raw_identifier, D.Range),
                                 make(")", tok::r_paren, D.Range),
                                 make("(", tok::l_paren, D.Range),
                                 make("0", tok::numeric_constant, D.Range)};
    addNumbers(D, Written, Tokens);
    Tokens.push_back(make(")", tok::r_paren, D.Range));
    Tokens.push_back(make(";", tok::semi, D.Range));
    return Tokens;
  }

  /// `if (directive, false) ; else`, which makes one statement with the next.
  SmallVector<Token> asPrefix(const RecordedDirective &D,
                              ArrayRef<Token> Statement) {
    SmallVector<Token> Tokens = {make("if", tok::raw_identifier, D.Range),
                                 make("(", tok::l_paren, D.Range)};
    llvm::append_range(Tokens, Statement.drop_back());
    Tokens.append({make(",", tok::comma, D.Range),
                   make("false", tok::raw_identifier, D.Range),
                   make(")", tok::r_paren, D.Range), Statement.back(),
                   make("else", tok::raw_identifier, D.Range)});
    return Tokens;
  }

  void injectIntoBody(const Token &Tok) {
    const FunctionHead::Progress Now = Head->see(Tok, ParenDepth);
    if (Now == FunctionHead::AtBody)
      inject(ForBody);
    if (Now != FunctionHead::Inside) {
      ForBody.clear();
      Head.reset();
    }
  }

  void injectConfiguration(ArrayRef<Token> Configuration, SourceLocation At) {
    SmallVector<Token> Tokens = {make(",", tok::comma, At),
                                 make(LaunchFunction, tok::raw_identifier, At),
                                 make("(", tok::l_paren, At)};
    llvm::append_range(Tokens, Configuration);
    Tokens.push_back(make(")", tok::r_paren, At));
    inject(Tokens);
  }

  /// The numbers may name template parameters that are declared after the
  /// directive, so they wait for the next `__global__`, `__device__` or
  /// `constexpr`, and follow it.
  void attachToNextFunction(const RecordedDirective &D,
                            const DirectiveText &Written) {
    std::string Label =
        ("\"" + KernelAnnotation + Twine(Out.Directives.size()) + "\"").str();
    Waiting.append({make("__attribute__", tok::raw_identifier, D.Range),
                    make("(", tok::l_paren, D.Range),
                    make("(", tok::l_paren, D.Range),
                    make("annotate", tok::raw_identifier, D.Range),
                    make("(", tok::l_paren, D.Range),
                    make(Label, tok::string_literal, D.Range)});
    addNumbers(D, Written, Waiting);
    for (unsigned Open = 3; Open; --Open)
      Waiting.push_back(make(")", tok::r_paren, D.Range));
  }

  /// Clang does not instantiate the attributes of a member that is defined
  /// outside its class, so an operator's body gets the directives as well.
  void repeatInOperator(const Token &Tok) {
    SawOperator |= Tok.is(tok::kw_operator);
    if (!Tok.isOneOf(tok::l_brace, tok::semi))
      return;
    if (std::exchange(SawOperator, false) && Opening.atStartOfBody())
      inject(ForOperator);
    ForOperator.clear();
  }

  /// Follows the tokens of such a specifier, to its last.
  bool endsSpecifier(const Token &Tok) {
    if (Waiting.empty())
      return false;
    std::string Spelling;
    if (Tok.isOneOf(tok::string_literal, tok::identifier))
      Spelling = PP.getSpelling(Tok);
    StringRef Name = StringRef(Spelling).trim('"');
    Name.consume_front(CudaAnnotation);
    if (!SpecifierDepth && (Name == "global" || Name == "device") &&
        ParenDepth >= 2)
      SpecifierDepth = ParenDepth - (Tok.is(tok::identifier) ? 2 : 3);
    if (SpecifierDepth ? ParenDepth > *SpecifierDepth
                       : Tok.isNot(tok::kw_constexpr) || ParenDepth)
      return false;
    SpecifierDepth.reset();
    return true;
  }

  Recording &Out;
  Preprocessor &PP;
  SourceManager &SM;
  LaunchConfigurations Launches{SM};
  int BraceDepth = 0, ParenDepth = 0;
  BodyOpening Opening;
  /// The attributes for the next function.
  SmallVector<Token> Waiting;
  /// The same as statements, in case it is an operator.
  SmallVector<Token> ForOperator;
  bool SawOperator = false;
  /// The first statements of the function whose head is being read.
  SmallVector<Token> ForBody;
  std::optional<FunctionHead> Head;
  /// The next statement is the body of an `if` or of a loop, with no braces.
  bool AwaitsSubstatement = false;
  /// Of the parentheses around the specifier that is being read.
  std::optional<int> SpecifierDepth;
  /// Asked once for each run of tokens from one file.
  std::optional<bool> InRecordedFile;
  /// For each open file, the nearest that was included outside any braces.
  std::vector<FileID> Homes;
  llvm::DenseMap<SourceLocation, SourceLocation> InjectedEnds;
  SourceLocation InjectedUntil;
  /// How many directives know the token after them.
  size_t Followed = 0;
};

class Handler : public PragmaHandler {
public:
  explicit Handler(Recorder &Owner) : PragmaHandler("regopt"), Owner(Owner) {}

  void HandlePragma(Preprocessor &, PragmaIntroducer Introducer,
                    Token &Name) override {
    Owner.handle(Introducer.Loc, Name);
  }

private:
  Recorder &Owner;
};

} // namespace

void recordInto(Recording &Out, Preprocessor &PP) {
  for (const auto &[Definition, IsUndef] : PP.getPreprocessorOpts().Macros)
    if (!IsUndef)
      Out.MacroNames.insert(
          Definition.substr(0, Definition.find_first_of("=(")));
  auto Callbacks = std::make_unique<Recorder>(Out, PP);
  Recorder &Owner = *Callbacks;
  PP.addPPCallbacks(std::move(Callbacks));
  PP.addCommentHandler(&Owner);
  PP.AddPragmaHandler(new Handler(Owner));
  PP.setTokenWatcher([&Owner](const Token &Tok) { Owner.see(Tok); });
}

} // namespace regopt
