// A struct that is passed by value needs no copy of its own if neither the copy
// nor the original changes while the function runs.
#include "Analysis/Callees.h"
#include "Analysis/Cuda.h"
#include "Analysis/Kernels.h"
#include "Analysis/Legality.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

/// Whether the mention ends in a read or in something `const`, so that it
/// chooses the same overloads once its variable is `const` too. With Aliases it
/// may also initialise a reference, which is added to those.
static bool ignoresConst(const FunctionModel &Model, const Expr &Mention,
                         std::vector<const Local *> *Aliases) {
  for (const Stmt *S = Model.Code.parent(&Mention);; S = Model.Code.parent(S)) {
    const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(S);
    const auto *Unary = dyn_cast_or_null<UnaryOperator>(S);
    const auto *Member = dyn_cast_or_null<MemberExpr>(S);
    if (isa_and_nonnull<UnaryExprOrTypeTraitExpr>(S) ||
        (Cast && Cast->getCastKind() == CK_LValueToRValue) ||
        (Member && isa<VarDecl, EnumConstantDecl>(Member->getMemberDecl())))
      return true;
    if (const auto *Group = dyn_cast_or_null<DeclStmt>(S);
        Group && Aliases && Group->isSingleDecl()) {
      const Local *Alias = Model.Names.find(Group->getSingleDecl());
      Aliases->push_back(Alias);
      // Before a typedef or a pointer type, `const` would mean something else.
      return Alias && Alias->variable() &&
             isa<LValueReferenceType>(Alias->type()) &&
             !Alias->type().getNonReferenceType()->isPointerType();
    }
    if (!Cast && !isa_and_nonnull<ParenExpr, ArraySubscriptExpr>(S) &&
        !(Member && isa<FieldDecl>(Member->getMemberDecl())) &&
        !(Unary && Unary->getOpcode() == UO_AddrOf))
      return false;
    const QualType T = cast<Expr>(S)->getType();
    if ((cast<Expr>(S)->isPRValue() && T->isPointerType() ? T->getPointeeType()
                                                          : T)
            .isConstQualified())
      return true;
  }
}

Verdict Legality::ofConstParameter(const Local &Parameter,
                                   std::vector<const Local *> *Aliases) const {
  const FunctionDecl &F = Model.Code.Function;
  const CXXRecordDecl *Class = Parameter.type()->getAsCXXRecordDecl();
  if (!Class)
    return Refusal{"it is no struct or class"};
  if (Class->hasMutableFields() || !Class->hasTrivialDestructor())
    return Refusal{"its type has a 'mutable' member or a destructor"};
  if (Parameter.IsPack)
    return Refusal{"it is a pack"};
  if (!staysTheSame({Parameter.variable()}, 0, Parameter.ScopeEnd))
    return Refusal{"it may be written, or its address kept"};
  auto MayBeConst = [&](const Local &L) {
    return L.type().getNonReferenceType().isConstQualified() ||
           llvm::all_of(L.Uses, [&](const Use &U) {
             return Model.Tokens[U.At].Origin == RecordedToken::Injected ||
                    (U.Mention && !Model.Names.queriesType(U) &&
                     ignoresConst(Model, *U.Mention, Aliases));
           });
  };
  bool KeepsMeaning = MayBeConst(Parameter);
  for (size_t I = 0; KeepsMeaning && Aliases && I < Aliases->size(); ++I)
    KeepsMeaning = MayBeConst(*(*Aliases)[I]);
  if (!KeepsMeaning)
    return Refusal{"'const' could change what one of its uses means; declare "
                   "it 'const' yourself"};
  // nvcc wants the same words on each declaration.
  const FunctionDecl *Pattern = F.getTemplateInstantiationPattern();
  const FunctionTemplateDecl *Template = F.getPrimaryTemplate();
  if ((Template && llvm::any_of(Template->specializations(),
                                [](auto *Each) {
                                  return Each->getTemplateSpecializationKind() >
                                         TSK_ImplicitInstantiation;
                                })) ||
      llvm::any_of((Pattern ? Pattern : &F)->redecls(), [&](auto *Each) {
        return !Model.Tokens.isRecorded(Each->getLocation());
      }))
    return Refusal{"the kernel has an explicit instantiation or "
                   "specialisation, or a library declares it"};
  return ofAnyChange();
}

bool Legality::lastsThrough(const Expr &Argument, const Expr &Call) const {
  const Expr *Bare = Argument.IgnoreImplicit();
  const auto *Copy = dyn_cast<CXXConstructExpr>(Bare);
  // These make an object of their own, whatever the parameter's type.
  if (!Copy || !isPlainCopy(*Copy->getConstructor()))
    return Bare->isPRValue() &&
           isa<CXXConstructExpr, CallExpr, CXXFunctionalCastExpr>(Bare);
  const std::optional<NamedValue> Value = NamedValue::of(*Copy->getArg(0));
  return Value && staysTheSame(*Value, Model.firstOf(Call),
                               Model.Tokens.indexOf(Call.getEndLoc()));
}

/// Whether each token with the function's name declares it, or is a call that
/// this parse has resolved to it. Any other may be an overload, or a call in a
/// template or an `#if` branch that only another target compiles.
static bool hasOnlyKnownCalls(const FunctionModel &Model) {
  const FunctionDecl &F = Model.Code.Function;
  const Recording &Tokens = Model.Tokens;
  llvm::DenseSet<SourceLocation> Known;
  for (const FunctionDecl *Each : writtenDefinition(F).redecls())
    Known.insert(Each->getLocation());
  for (const CallSite &Site : Model.Whole.callersOf(F)) {
    if (Site.In->Function.isTemplateInstantiation() && !Tokens.Inactive.empty())
      return false;
    for (const Stmt *S : Site.In->Nodes)
      if (const auto *Call = dyn_cast<CallExpr>(S);
          Call && declaresSameEntity(Call->getDirectCallee(), &F))
        Known.insert(Call->getCallee()->IgnoreParenImpCasts()->getExprLoc());
  }
  return llvm::all_of(llvm::seq(Tokens.size()), [&](TokenIndex At) {
    const Token &Tok = Tokens[At].Tok;
    return Tok.isNot(tok::identifier) ||
           Tok.getIdentifierInfo() != F.getIdentifier() ||
           Known.contains(Tok.getLocation());
  });
}

/// A library may have a function of the name, here or beside the class.
static bool isOverloaded(const FunctionDecl &F, const CXXRecordDecl &Class) {
  const DeclContext *Own = F.getDeclContext()->getRedeclContext(),
                    *Beside = Class.getEnclosingNamespaceContext();
  return !Own->lookup(F.getDeclName()).isSingleResult() ||
         (!Own->Equals(Beside) && !Beside->lookup(F.getDeclName()).empty());
}

static bool hasOtherInstances(const FunctionDecl &F) {
  const FunctionTemplateDecl *Template = F.getPrimaryTemplate();
  return F.isTemplateInstantiation() &&
         (!Template || Template->getInstantiatedFromMemberTemplate() ||
          !llvm::hasSingleElement(Template->specializations()));
}

Verdict Legality::ofConstReference(const Local &Parameter,
                                   std::vector<const Local *> &Aliases) const {
  if (Verdict No = ofConstParameter(Parameter, &Aliases))
    return No;
  ParsedUnit &Whole = Model.Whole;
  const FunctionDecl &F = Model.Code.Function;
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  if (!isPlainBytes(Parameter.type(), Model.Context))
    return Refusal{"its copy does more than copy bytes"};
  if (!F.getIdentifier() || (Method && Method->isVirtual()) ||
      isOverloaded(F, *Parameter.type()->getAsCXXRecordDecl()))
    return Refusal{"a call could then choose another function"};
  if (Whole.calls().hasUnseenCallers(Model.Code) ||
      Whole.calls().isBehindPointer(Model.Code) || hasOtherInstances(F) ||
      (runsOnHost(F) && F.isExternallyVisible() && !F.isInlined()) ||
      !hasOnlyKnownCalls(Model) ||
      !llvm::all_of(Whole.calls().callersOf(Model.Code), [&](const Body *In) {
        return Whole.Functions.contains(In);
      }))
    return Refusal{"some of its calls cannot be seen"};
  const unsigned Index =
      cast<ParmVarDecl>(Parameter.Decl)->getFunctionScopeIndex();
  for (const auto &[In, Call] : Whole.callersOf(F)) {
    const Expr &Argument = *Call.Arguments[Index];
    if (!Legality(Whole.modelOf(*In))
             .lastsThrough(Argument, *In->fullExpression(&Argument)))
      return Refusal{"an argument may change while the function runs"};
  }
  return std::nullopt;
}

} // namespace regopt
