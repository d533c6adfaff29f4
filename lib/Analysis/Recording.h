// What the preprocessor saw and the AST does not keep: the tokens of the user's
// files, their directives, and Clang's errors.
#ifndef REGOPT_ANALYSIS_RECORDING_H
#define REGOPT_ANALYSIS_RECORDING_H

#include "Model/Facts.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Token.h"
#include "llvm/ADT/DenseMap.h"

namespace clang {
class Preprocessor;
class Stmt;
} // namespace clang

namespace regopt {

/// A `kernel` directive reaches the AST as an `annotate` attribute with this
/// prefix and its index. CUDA's own specifiers use the other in nvcc's dialect.
constexpr llvm::StringLiteral KernelAnnotation = "regopt:";
constexpr llvm::StringLiteral CudaAnnotation = "cuda:";
/// In nvcc's dialect a call of this follows a launch, with its configuration.
constexpr llvm::StringLiteral LaunchFunction = "__regopt_launch";

/// The place of a token in the order that the parser read them.
using TokenIndex = unsigned;

struct RecordedToken {
  enum OriginType {
    Parsed,
    /// In an inactive `#if` branch or in a launch's `<<<...>>>`.
    Unparsed,
    /// Stands for a directive, or repeats a launch's configuration.
    Injected,
    /// A whole `_Pragma` inside a macro.
    Pragma
  };
  clang::Token Tok;
  OriginType Origin = Parsed;
};

struct RecordedDirective {
  Directive Parsed;
  /// From `#` or `_Pragma` to its last token.
  clang::SourceRange Range;
  /// A directive between statements is parsed as `(void)(0, (number),
  /// (condition));`, which starts here. So is a `kernel` directive of a lambda
  /// or an operator, and one that starts a body. Where no statement can be
  /// added, the same expression stands in `if (..., false) ; else`.
  clang::SourceLocation First;
  /// The first token that the parser read after it.
  TokenIndex Next = 0;
  /// The place of each word of the directive, by its offset.
  std::map<unsigned, clang::SourceLocation> Words;
  clang::FileID Home;
};

struct ParseError {
  clang::SourceLocation Where;
  std::string Message;
  bool Fatal = false;
  /// Where the template that it arose in was instantiated, and the like.
  std::vector<std::pair<clang::SourceLocation, std::string>> Notes;
};

class Recording {
public:
  explicit Recording(clang::Preprocessor &PP);

  std::vector<RecordedDirective> Directives;
  std::vector<ParseError> Errors;
  std::set<std::string> MacroNames;
  /// The uses of macros that draw on `__COUNTER__`.
  llvm::DenseSet<clang::SourceLocation> CountingUses;
  bool SkippedDirective = false;
  /// Clang will compile the text too, and does not just read it for nvcc.
  bool IsForClang = false;
  /// The first token of each inactive `#if` branch, and the one after its last.
  std::vector<std::pair<TokenIndex, TokenIndex>> Inactive;
  /// Faults in the directives' own text.
  Diagnostics Diags;

  const clang::Preprocessor &preprocessor() const { return PP; }
  /// Tokens are kept for files that are no system headers or hold a directive.
  bool isRecorded(clang::SourceLocation Loc) const;
  void add(const clang::Token &Tok, RecordedToken::OriginType Origin);
  void add(RecordedDirective D);
  /// The directive that S stands for, or null.
  const RecordedDirective *directiveOf(const clang::Stmt &S) const;
  void addPragma(clang::SourceLocation Loc, llvm::StringRef Text);

  /// Clang drops a `#pragma` inside a macro's arguments, with an error. This is
  /// the text from its first word on, or empty for any other error.
  llvm::StringRef pragmaInArguments(const ParseError &Error) const;

  TokenIndex size() const { return Tokens.size(); }
  /// Past either end there are end-of-file tokens.
  const RecordedToken &operator[](TokenIndex Index) const;
  /// Of the token that starts at Loc, or else of one close before it.
  TokenIndex indexOf(clang::SourceLocation Loc) const;
  /// The neighbours that the user wrote and the parser read.
  TokenIndex previous(TokenIndex Index) const;
  TokenIndex next(TokenIndex Index) const;
  /// A statement's last token, counting the semicolon.
  TokenIndex lastOf(const clang::Stmt &S) const;
  /// The bracket that closes the one at Open.
  TokenIndex closing(TokenIndex Open) const;
  /// The first and last token that the same use of a macro yields.
  std::pair<TokenIndex, TokenIndex> expansionAround(TokenIndex Index) const;
  std::string text(TokenIndex First, TokenIndex Last) const;
  /// The bytes that give just those tokens. Invalid where a macro gives more.
  clang::CharSourceRange inFile(clang::SourceRange Tokens) const;
  /// Their text as written, without comments and line breaks. Empty for an
  /// invalid range, and for one that holds a preprocessor line.
  std::string asLine(clang::CharSourceRange Bytes) const;
  SourceSpan span(clang::CharSourceRange Bytes) const;

  /// Inside a macro, these give the place of the macro's use.
  SourcePos position(clang::SourceLocation Loc) const;
  SourcePos position(TokenIndex Index) const;
  SourceSpan span(clang::SourceRange Range) const;
  std::string path(clang::FileID File) const;

  Spot spotOf(TokenIndex Index, bool OnHostToo) const;
  Spot spotBefore(TokenIndex Index, bool OnHostToo) const;
  Spot spotAfter(TokenIndex Index, bool OnHostToo) const;
  /// Just before the token at Loc, also in a file that is not recorded. Invalid
  /// inside a macro of such a file.
  Spot spotBefore(clang::SourceLocation Loc) const;
  /// The same, just after it.
  Spot spotAfter(clang::SourceLocation Loc) const;
  /// Where a line of its own can go before a token, or an invalid position.
  SourcePos lineBefore(TokenIndex Index) const;
  /// The file whose top can take the declarations that an edit at Where needs.
  std::string homeOf(const SourcePos &Where) const;
  std::shared_ptr<const MacroUse> macroUse(TokenIndex Index,
                                           bool OnHostToo) const;

private:
  /// The `<<<...>>>` that masking took from before this parenthesis, if any.
  std::string configurationOf(TokenIndex Arguments) const;
  std::string sideEffectOfExpanding(TokenIndex First, TokenIndex Last) const;

  clang::Preprocessor &PP;
  clang::SourceManager &SM;
  std::vector<RecordedToken> Tokens;
  llvm::DenseMap<clang::SourceLocation, TokenIndex> Indices;
  llvm::DenseMap<clang::SourceLocation, unsigned> Statements;
  llvm::DenseMap<TokenIndex, std::string> Pragmas;
  mutable llvm::DenseMap<clang::FileID, bool> RecordedFiles;
  mutable llvm::DenseMap<clang::FileID, std::string> Paths;
  mutable llvm::DenseMap<clang::SourceLocation, std::shared_ptr<const MacroUse>>
      MacroUses;
};

/// False only when Text cannot hold a directive or a comment marker.
bool mentionsDirective(llvm::StringRef Text);

} // namespace regopt

#endif
