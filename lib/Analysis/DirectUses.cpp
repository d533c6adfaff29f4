#include "Analysis/DirectUses.h"

#include "Analysis/PlacedUses.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace regopt {
namespace {

const ConditionalOperator *choiceIn(const VarDecl &Alias) {
  return Alias.hasInit() ? dyn_cast<ConditionalOperator>(
                               Alias.getInit()->IgnoreParenImpCasts())
                         : nullptr;
}

/// Takes out one reference or pointer.
class AliasRemover {
public:
  AliasRemover(const FunctionModel &Model, const Local &Alias)
      : Model(Model), Tokens(Model.Tokens), Alias(Alias),
        Prefix("regopt_" + Alias.name()) {}

  TextEdits remove(const Local &Array) {
    const VarDecl &V = *Alias.variable();
    if (!Alias.Statement || !Alias.Statement->isSingleDecl() ||
        V.isImplicit() || !V.hasInit() || V.getInitStyle() != VarDecl::CInit ||
        !isa<CompoundStmt>(Model.Code.parent(Alias.Statement)) ||
        llvm::any_of(Alias.Uses, [&](const Use &U) {
          return !U.Mention || U.Mention->getLocation().isMacroID() ||
                 Model.Names.queriesType(U) ||
                 isa<LambdaExpr>(Model.Code.writtenParent(U.Mention));
        }))
      return {};
    const ConditionalOperator *Choice = choiceIn(V);
    if (!(Choice ? removeChoice(*Choice) : removeElement(Array)))
      return {};
    return std::move(Edits);
  }

private:
  /// The object stays of the same type, or nothing can tell.
  bool keepsType(QualType Before, QualType After, const Expr &Use) const {
    if (Model.Context.hasSameType(Before, After))
      return true;
    const Stmt *Outer = Model.Code.parent(&Use);
    while (isa<ParenExpr>(Outer) ||
           (isa<MemberExpr>(Outer) &&
            isa<FieldDecl>(cast<MemberExpr>(Outer)->getMemberDecl())))
      Outer = Model.Code.parent(Outer);
    const auto *Read = dyn_cast<ImplicitCastExpr>(Outer);
    return Model.Context.hasSameType(Before, After.withConst()) && Read &&
           Read->getCastKind() == CK_LValueToRValue;
  }

  bool isVisibleAtEachUse(const Local *Array) const {
    return Array && Array->isOwnObject() && Array->type()->isArrayType() &&
           llvm::all_of(Alias.Uses, [&](const Use &U) {
             return Model.Names.isVisible(*Array, U.At);
           });
  }

  bool replace(SourceRange Range, const std::string &Text) {
    const CharSourceRange Bytes = Tokens.inFile(Range);
    if (Range.getBegin().isMacroID() || Range.getEnd().isMacroID() ||
        Tokens.asLine(Bytes).empty())
      return false;
    Edits.emplace_back(Tokens.span(Bytes), Text);
    return true;
  }

  bool replaceDeclaration(const std::string &Text) {
    return replace(Alias.Statement->getSourceRange(), Text + ";");
  }

  /// Empty where it cannot move.
  std::string textOf(const Expr &E) const {
    return Tokens.asLine(Tokens.inFile(E.getSourceRange()));
  }

  bool removeElement(const Local &Array) {
    const Expr *Element = Alias.variable()->getInit()->IgnoreParenImpCasts();
    const PlacedUses Uses = findAccesses(Model, Array);
    const auto Found =
        std::ranges::find(Uses.Accesses, Element, &Access::Element);
    if (!Alias.type()->isLValueReferenceType() ||
        Found == Uses.Accesses.end() || !isVisibleAtEachUse(&Array) ||
        llvm::none_of(Found->Indices, [&](const Expr *Index) {
          return Model.Values.isRuntime(Index);
        }))
      return false;
    std::string Declaration, Direct = Array.name();
    for (auto [Rank, Index] : llvm::enumerate(Found->Indices)) {
      const std::string Name = Prefix + "_" + llvm::utostr(Rank);
      if (textOf(*Index).empty())
        return false;
      Declaration += (Rank ? ", " : "const int ") + Name + " = int(" +
                     textOf(*Index) + ")";
      Direct += "[" + Name + "]";
    }
    return replaceDeclaration(Declaration) &&
           llvm::all_of(Alias.Uses, [&](const Use &U) {
             return keepsType(U.Mention->getType(), Element->getType(),
                              *U.Mention) &&
                    replace(U.Mention->getSourceRange(), Direct);
           });
  }

  bool removeChoice(const ConditionalOperator &Choice) {
    const Local *One = Model.Names.find(namedVariable(Choice.getTrueExpr())),
                *Other = Model.Names.find(namedVariable(Choice.getFalseExpr()));
    const std::string Condition = textOf(*Choice.getCond());
    if (!isVisibleAtEachUse(One) || !isVisibleAtEachUse(Other) ||
        Condition.empty() ||
        !replaceDeclaration("const bool " + Prefix + " = bool(" + Condition +
                            ")"))
      return false;
    TokenIndex Done = 0;
    for (const Use &U : Alias.Uses) {
      const Expr *Element = U.Mention;
      QualType First = One->type(), Second = Other->type();
      std::string Subscripts;
      while (First->isArrayType() && Second->isArrayType()) {
        const auto *Outer =
            dyn_cast<ArraySubscriptExpr>(Model.Code.writtenParent(Element));
        if (!Outer || Outer->getLHS()->IgnoreParenImpCasts() != Element ||
            textOf(*Outer->getRHS()).empty())
          return false;
        Subscripts += "[" + textOf(*Outer->getRHS()) + "]";
        Element = Outer;
        for (QualType *Each : {&First, &Second})
          *Each = Model.Context.getAsArrayType(*Each)->getElementType();
      }
      // Another use may stand in a subscript of this one.
      if (U.At < std::exchange(Done, Tokens.indexOf(Element->getEndLoc())) ||
          !Model.Context.hasSameType(First, Second) ||
          !keepsType(Element->getType(), First, *Element) ||
          !replace(Element->getSourceRange(),
                   "(" + Prefix + " ? " + One->name() + Subscripts + " : " +
                       Other->name() + Subscripts + ")"))
        return false;
    }
    return true;
  }

  const FunctionModel &Model;
  const Recording &Tokens;
  const Local &Alias;
  const std::string Prefix;
  TextEdits Edits;
};

} // namespace

std::vector<TextEdits> findDirectUses(const FunctionModel &Model,
                                      const Local &Array) {
  std::vector<TextEdits> All;
  if (!Model.Code.Function.isDependentContext())
    for (const VarDecl *Alias : Array.Total.Aliases)
      if (TextEdits Own =
              AliasRemover(Model, *Model.Names.find(Alias)).remove(Array);
          !Own.empty())
        All.push_back(std::move(Own));
  return All;
}

const Expr *findChoiceOfArrays(const FunctionModel &Model, const Local &Array) {
  for (const Use &U : Array.Uses)
    if (const auto *Choice = dyn_cast_or_null<ConditionalOperator>(
            U.Mention ? Model.Code.writtenParent(U.Mention) : nullptr);
        Choice && Array.type()->isArrayType() &&
        Model.Values.isRuntime(Choice->getCond()))
      return Choice;
  return nullptr;
}

} // namespace regopt
