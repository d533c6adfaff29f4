#include "Analysis/Copies.h"
#include "Analysis/Cuda.h"
#include "Analysis/Numbers.h"
#include "Analysis/Reshaping.h"
#include "Directive/Grammar.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace regopt {

CopyRange CopyRange::ofBody(const FunctionModel &Model) {
  const Stmt *Braces = Model.Code.Function.getBody();
  return {cast<CompoundStmt>(Braces),
          startOfStatements(Model.Code, Model.Tokens),
          Model.Tokens.indexOf(Braces->getEndLoc())};
}

/// Whether anything could miss what S declares, once braces end at After.
static bool outlives(const Stmt &S, const FunctionModel &Model,
                     TokenIndex After) {
  const auto *Group = dyn_cast<DeclStmt>(&S);
  return Group && llvm::any_of(Group->decls(), [&](const Decl *D) {
           const Local *L = Model.Names.find(D);
           return !L || !L->variable() || isa<DecompositionDecl>(D) ||
                  !L->usesIn(After, L->ScopeEnd).empty() || L->Total.Leaks ||
                  !L->Total.Aliases.empty() || destructorOf(L->type()) ||
                  D->hasAttrs() || extendsTemporary(L->variable()->getInit());
         });
}

CopyRange CopyRange::copyable(const FunctionModel &Model) const {
  const Recording &Tokens = Model.Tokens;
  const bool EndsBlock = After == Tokens.indexOf(Block->getRBracLoc());
  CopyRange Rest = *this;
  int OpenRegions = 0;
  bool MustStay = false, IsShared = false;
  for (const BlockEntry &Entry : entriesOf(*Block, Tokens)) {
    if (Entry.Last <= Before || Entry.Last >= After)
      continue;
    const RecordedDirective *D = Tokens.directiveOf(*Entry.Statement);
    if (D)
      OpenRegions += (D->Parsed.Kind == DirectiveKind::Begin) -
                     (D->Parsed.Kind == DirectiveKind::End);
    if (D && D->Parsed.Kind == DirectiveKind::Place) {
      IsShared |= D->Parsed.Place == Placement::Shared;
      continue;
    }
    MustStay |= std::exchange(IsShared, false);
    MustStay |= declaresStatic(Entry.Statement) ||
                (!EndsBlock && outlives(*Entry.Statement, Model, After));
    if (!OpenRegions && std::exchange(MustStay, false))
      Rest.Before = Entry.Last;
  }
  return Rest;
}

namespace {

class SpecializationReader {
public:
  SpecializationReader(const FunctionModel &Model, const Legality &Legal,
                       const Stmt &Directive, MarkFacts &Mark)
      : Model(Model), Tokens(Model.Tokens), Legal(Legal), Mark(Mark),
        Written(*Tokens.directiveOf(Directive)),
        Operands(operandsOf(Directive)), Facts(Mark.Shape.Special.emplace()) {}

  void read(CopyRange Whole) {
    Facts.Marker = "regopt_special_" +
                   llvm::utohexstr(
                       uint32_t(llvm::xxh3_64bits(printDirective(Mark.Parsed))),
                       /*LowerCase=*/true);
    const IdentifierInfo *Marker = &Model.Context.Idents.get(Facts.Marker);
    for (TokenIndex At = Whole.Before; At < Whole.After; ++At)
      Facts.IsMade |= Tokens[At].Tok.is(tok::identifier) &&
                      Tokens[At].Tok.getIdentifierInfo() == Marker;
    if (Facts.IsMade)
      return;
    Range = Whole.copyable(Model);
    Facts.Text =
        describeCopy(Model, *Range.Block, Range.Before, nullptr, Range.After);
    refuse(whyCapturesMove());
    refuse(reasonOf(Legal.ofCopying(Range.Before + 1, Range.After - 1)));
    const auto Pairs =
        ArrayRef(Operands).drop_front(Mark.Parsed.Numbers.size());
    for (auto [Index, Each] : llvm::enumerate(Mark.Parsed.Constants))
      addConstant(Each, *Pairs[2 * Index]->IgnoreParenImpCasts(),
                  *Pairs[2 * Index + 1], Range.Before != Whole.Before);
  }

private:
  void refuse(const std::string &Why) {
    if (Mark.Shape.WhyNot.empty())
      Mark.Shape.WhyNot = Why;
  }

  Diagnostic &error(const Word &At, const Twine &Message) {
    return Mark.Problems.error(Tokens.position(Written.Words.at(At.Offset)),
                               Message);
  }

  /// The test would be the first to name a capture, so all are named before it.
  std::string whyCapturesMove() const {
    if (Mark.Captures.Names.empty())
      return "";
    if (!(Mark.Captures.Entry.Span == Mark.FunctionEntry.Span))
      return "it stands in a lambda inside an extended lambda";
    for (const std::string &Name : Mark.Captures.Names)
      if (Model.Names.lookup(&Model.Context.Idents.get(Name), Range.Before + 1))
        return "a variable hides the capture '" + Name + "'";
    return "";
  }

  bool checkValue(const Binding &Text, const Expr &Name, const Expr &Value) {
    const QualType T = Name.getType();
    if (!T->isIntegralOrEnumerationType() || T.isVolatileQualified()) {
      error(Text.Name, "cannot specialize '" + Text.Name.Text +
                           "': only an integer, a 'bool' or an enumeration "
                           "can be fixed");
      return false;
    }
    Expr::EvalResult Result;
    if (!Value.getType()->isIntegralOrEnumerationType() ||
        !Value.isCXX11ConstantExpr(Model.Context) ||
        !Value.EvaluateAsInt(Result, Model.Context)) {
      error(Text.Value, "'specialize' needs a constant integer expression");
      return false;
    }
    const llvm::APSInt &Given = Result.Val.getInt();
    llvm::APSInt Held = Given.extOrTrunc(Model.Context.getIntWidth(T));
    Held.setIsSigned(T->isSignedIntegerOrEnumerationType());
    if (llvm::APSInt::isSameValue(Given, Held))
      return true;
    error(Text.Value, "'" + Text.Name.Text + "' can never be " +
                          toString(Given, 10) + ": its type is '" +
                          T.getUnqualifiedType().getAsString(
                              Model.Context.getPrintingPolicy()) +
                          "'");
    return false;
  }

  /// Returns whether the statements use it at all.
  bool findReads(const NamedValue &Wanted, ConstantFacts &Into) const {
    bool IsUsed = false;
    for (const Stmt *S : Model.nodesIn(Range.Before + 1, Range.After - 1)) {
      if (!isa<DeclRefExpr, MemberExpr>(S) ||
          NamedValue::of(*cast<Expr>(S)) != Wanted ||
          Tokens[Tokens.indexOf(S->getEndLoc())].Origin !=
              RecordedToken::Parsed)
        continue;
      IsUsed = true;
      const auto *Read =
          dyn_cast_or_null<ImplicitCastExpr>(Model.Code.parent(S));
      const SourceSpan Span = Tokens.span(S->getSourceRange());
      if (Read && Read->getCastKind() == CK_LValueToRValue &&
          S->getBeginLoc().isFileID() && S->getEndLoc().isFileID() &&
          Span.Begin.Line == Tokens.position(S->getEndLoc()).Line)
        Into.Reads.emplace(Span.Begin.Offset - Facts.Text.Span.Begin.Offset,
                           Span.Length);
    }
    return IsUsed;
  }

  void addConstant(const Binding &Text, const Expr &Name, const Expr &Value,
                   bool StartsLate) {
    ConstantFacts &Own = Facts.Constants.emplace_back();
    if (!checkValue(Text, Name, Value))
      return;
    const std::string Quoted = "'" + Text.Name.Text + "'";
    if (Name.isIntegerConstantExpr(Model.Context))
      return refuse(Quoted + " is a constant already");
    const std::optional<NamedValue> Named = NamedValue::of(Name);
    if (!Named)
      return refuse(Quoted +
                    " is a reference, a bit-field, 'mutable' or static");
    if (const Verdict No =
            Legal.ofFixing(*Named, Range.Before + 1, Range.After - 1))
      return refuse(Quoted + " cannot be fixed: " + No->Why);
    if (!findReads(*Named, Own))
      return refuse(StartsLate ? "nothing uses " + Quoted +
                                     " after the last declaration that must "
                                     "stay outside the copy"
                               : "the statements do not use " + Quoted);
    // nvcc would capture a constant that only the device's text names.
    if (Facts.Text.InLambda && namesLocal(Value))
      return refuse("in a lambda, a value cannot name a local constant");
    const Local *L =
        Named->Members.empty() ? Model.Names.find(Named->Root) : nullptr;
    if (L && llvm::none_of(L->Uses, [&](const Use &U) {
          return Model.Names.queriesType(U);
        }))
      Own.Kind = L->Captured && Name.getType().isConstQualified()
                     ? ConstantFacts::ConstVariable
                     : ConstantFacts::Variable;
  }

  const FunctionModel &Model;
  const Recording &Tokens;
  const Legality &Legal;
  MarkFacts &Mark;
  const RecordedDirective &Written;
  const SmallVector<const Expr *, 4> Operands;
  SpecializationFacts &Facts;
  CopyRange Range{};
};

} // namespace

void describeSpecialization(const FunctionModel &Model, const Legality &Legal,
                            const Stmt &Directive, CopyRange Range,
                            MarkFacts &Mark) {
  SpecializationReader(Model, Legal, Directive, Mark).read(Range);
}

} // namespace regopt
