// The one place that says what a rewrite may do to a function. Each question
// gets nothing for a yes, or the reason for a no. The directives, the search
// and the advice all ask here. What is not understood gets a no.
//
//   Legality.cpp              hiding a value from the compiler, and boundaries
//   LegalityOfCalls.cpp       moving statements and variables into a call
//   LegalityOfMembers.cpp     copying the members of `*this` into a call
//   LegalityOfParameters.cpp  sparing a parameter its copy
//   LegalityOfShapes.cpp      `unroll`, `inline`, `specialize` and `launch`
//   LegalityOfStorage.cpp     `park` and `place`
#ifndef REGOPT_ANALYSIS_LEGALITY_H
#define REGOPT_ANALYSIS_LEGALITY_H

#include "Analysis/Blocks.h"
#include "Analysis/PlacedUses.h"

namespace regopt {

struct Refusal {
  /// Completes a sentence such as "cannot place 'x': ".
  std::string Why;
  /// The user asked for what cannot be. Otherwise the code only stays as it is.
  bool IsError = false;
  /// The code that it is about, if that is not the directive.
  SourcePos Where;
  std::vector<Note> Notes;
  /// The same question's refusals for other places.
  std::vector<Refusal> Others;
};
using Verdict = std::optional<Refusal>;

/// Empty for a yes.
inline std::string reasonOf(const Verdict &No) { return No ? No->Why : ""; }
/// Adds "Subject: Why" as an error or a warning.
void report(const Refusal &No, const SourcePos &Directive,
            const llvm::Twine &Subject, Diagnostics &Diags);

/// The statements between two places of one block.
struct Stretch {
  /// The first statement, and the one after the last.
  const clang::Stmt *Start, *Past;
  TokenIndex First, Last;
  /// The closing brace of the block.
  TokenIndex BlockEnd;
};

/// A variable, or a chain of members that starts at one or at `this`.
struct NamedValue {
  /// Null for `this`.
  const clang::VarDecl *Root = nullptr;
  llvm::SmallVector<const clang::FieldDecl *, 2> Members;

  /// Missing when E is anything else, or passes a pointer or a reference.
  static std::optional<NamedValue> of(const clang::Expr &E);
  bool operator==(const NamedValue &) const = default;
};

class Legality {
public:
  explicit Legality(const FunctionModel &Model) : Flow(Model), Model(Model) {}

  /// The qualifiers that must go before anything in the function may change.
  std::vector<Spot> restrictsToDrop() const;

  /// May any boundary stand before S, and may it hold any value?
  Verdict ofBoundary(const clang::Stmt &S) const;
  Verdict ofHoldingAny(const clang::Stmt &S) const;
  /// May the compiler lose sight of the variable's value: in a boundary, in the
  /// result of a call, or in memory?
  Verdict ofHiding(const Local &L) const;
  /// May a boundary at a place hold the function's own variable?
  Verdict ofHolding(const Local &L, TokenIndex At) const;
  /// May it hold what a reference stands for, or with no name `*this`?
  Verdict ofHoldingThrough(const Local *Name) const;

  /// May any part of the function become a call?
  Verdict ofCalls() const;
  /// That, and may a call begin and end where the region does?
  Verdict ofCall(const Stretch &Region) const;
  /// May one of the region's statements move into the call?
  Verdict ofMoving(const BlockEntry &Entry, const Stretch &Region) const;
  /// How a call may pass a name.
  NameFacts::KindType kindOf(const Local &L, const Stretch &Region) const;
  /// May a call use the variable in place, which puts it in memory?
  Verdict ofUsingInPlace(const Local &L) const;
  /// May a call hand back the variable's value?
  Verdict ofHandingBack(const Local &L) const;
  /// May a call hand back the value that the function returns?
  Verdict ofReturning() const;
  /// May a call run on a copy of the members of `*this`? Does is what the
  /// region does to them.
  Verdict ofCopyingMembers(const Effects &Does, const Stretch &Region) const;
  /// May it also hand back their values?
  Verdict ofHandingBackMembers(const Stretch &Region) const;
  /// May one call end and another begin before S?
  Verdict ofSplitting(const clang::Stmt &S) const;

  /// May the function keep a copy of anything for each thread?
  Verdict ofSharedMemory() const;
  Verdict ofParking(const Local &L, const Stretch &Region) const;
  Verdict ofPlacing(const Local &L, Placement Where) const;
  /// May a placement change how the variable is read and written?
  Verdict ofRelocating(const Local &L, Placement Where) const;

  /// May the compiler make more copies of the tokens from First to Last, and
  /// know more in each? This is what unrolling a loop takes.
  Verdict ofRepeating(TokenIndex First, TokenIndex Last) const;
  Verdict ofInlining(Inlining How) const;
  /// May those tokens stand in both arms of an `if`?
  Verdict ofCopying(TokenIndex First, TokenIndex Last) const;
  /// May that `if` test the value, and one arm take it for a constant?
  Verdict ofFixing(const NamedValue &Value, TokenIndex First,
                   TokenIndex Last) const;
  /// May the kernel's threads run in smaller blocks?
  Verdict ofSmallerBlocks() const;

  /// May a struct that is passed by value become `const`, as `grid_constant`
  /// needs? Aliases, if given, gets the references that must follow it.
  Verdict ofConstParameter(const Local &Parameter,
                           std::vector<const Local *> *Aliases = nullptr) const;
  /// That, and may it refer to each caller's argument?
  Verdict ofConstReference(const Local &Parameter,
                           std::vector<const Local *> &Aliases) const;

  const Jumps Flow;

private:
  struct Restricts {
    std::vector<Spot> Keywords;
    /// One whose qualifier no edit can remove. Every other answer is then no.
    const clang::VarDecl *Fixed = nullptr;
  };

  const Restricts &windingRestricts() const;
  Refusal error(const llvm::Twine &Why, TokenIndex At,
                const llvm::Twine &Note) const;
  Verdict ofAnyChange() const;
  Verdict ofLargerFrame() const;
  Verdict ofKnowingMore() const;
  bool staysTheSame(const NamedValue &Value, TokenIndex First,
                    TokenIndex Last) const;
  bool lastsThrough(const clang::Expr &Argument, const clang::Expr &Call) const;
  Verdict ofMovingNames(const BlockEntry &Entry, const Stretch &Region) const;
  Verdict ofMovingTokens(TokenIndex First, TokenIndex Last) const;
  Verdict ofMovingNode(const clang::Stmt &S, const Stretch &Region) const;
  Verdict ofPlacingInShared(const Local &L) const;
  Verdict ofPlacingInRegisters(const Local &L) const;
  bool isOnlyWayToMembers(const Stretch &Region) const;
  bool passesRestricted(const Local &L) const;
  bool isCapturedConstant(const Local &L) const;
  bool isOwnBinding(const Local &L) const;
  bool isDependent() const { return Model.Code.Function.isDependentContext(); }

  const FunctionModel &Model;
  mutable std::optional<Restricts> Dropped;
  mutable std::optional<bool> Recursive, ListsCaptures;
  mutable std::map<std::pair<TokenIndex, TokenIndex>, std::string> Cooperation;
};

/// The initialiser binds a reference to a temporary, which then lives on.
bool extendsTemporary(const clang::Stmt *Init);

} // namespace regopt

#endif
