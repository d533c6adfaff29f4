#include "Analysis/Parameters.h"

#include "Analysis/Kernels.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/QualTypeNames.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace regopt {

std::vector<BoundParameter> parametersIn(const DeclContext &Scope) {
  std::vector<BoundParameter> All;
  // A definition outside its class names the class's parameters anew.
  SmallVector<const TemplateParameterList *> Renamed;
  auto Add = [&](const TemplateParameterList *Declared,
                 const TemplateArgumentList *Values) {
    if (!Declared || !Values)
      return;
    const auto Pairs = llvm::to_vector(llvm::zip(*Declared, Values->asArray()));
    for (auto [Parameter, Value] : llvm::reverse(Pairs))
      if (Parameter->getIdentifier() && !Parameter->isImplicit())
        All.push_back({Parameter, &Value});
  };
  auto NoteNames = [&](const auto &Written) {
    if (Written.getQualifier())
      for (unsigned At = 0; At < Written.getNumTemplateParameterLists(); ++At)
        if (!Written.getTemplateParameterList(At)->empty())
          Renamed.push_back(Written.getTemplateParameterList(At));
  };
  for (const DeclContext *In = &Scope; In; In = In->getParent()) {
    if (const auto *F = dyn_cast<FunctionDecl>(In)) {
      const FunctionDecl &Written = writtenDefinition(*F);
      if (const auto *Template = Written.getDescribedFunctionTemplate())
        Add(Template->getTemplateParameters(),
            F->getTemplateSpecializationArgs());
      NoteNames(Written);
      // A specialisation that is written out names no parameter.
      if (&Written == F)
        break;
    } else if (const auto *Class = dyn_cast<CXXRecordDecl>(In)) {
      const CXXRecordDecl *Written = Class->getTemplateInstantiationPattern();
      if (!Written)
        continue;
      if (const auto *Made = dyn_cast<ClassTemplateSpecializationDecl>(Class))
        Add(Renamed.empty() ? Written->getDescribedTemplateParams()
                            : Renamed.pop_back_val(),
            &Made->getTemplateInstantiationArgs());
      if (Renamed.empty())
        NoteNames(*Written);
    }
  }
  std::ranges::reverse(All);
  return All;
}

/// Whether the type's full name means that type at Where.
static bool canBeNamed(QualType T, SourceLocation Where,
                       const SourceManager &SM) {
  if (T->isPointerType() || T->isReferenceType())
    return canBeNamed(T->getPointeeType(), Where, SM);
  const TagDecl *Tag = T->getAsTagDecl();
  if (!Tag)
    return T->isBuiltinType();
  const auto *Made = dyn_cast<ClassTemplateSpecializationDecl>(Tag);
  const Decl *First = Made ? Made->getSpecializedTemplate()->getCanonicalDecl()
                           : cast<Decl>(Tag->getCanonicalDecl());
  auto IsNamed = [&](const auto &Self, const TemplateArgument &A) -> bool {
    if (A.getKind() == TemplateArgument::Pack)
      return llvm::all_of(A.pack_elements(),
                          [&](auto &Each) { return Self(Self, Each); });
    return A.getKind() == TemplateArgument::Type
               ? canBeNamed(A.getAsType(), Where, SM)
               : A.getKind() == TemplateArgument::Integral &&
                     A.getIntegralType()->isBuiltinType();
  };
  const auto *Outer = dyn_cast<CXXRecordDecl>(Tag->getDeclContext());
  return Tag->getIdentifier() && !Tag->getParentFunctionOrMethod() &&
         !llvm::is_contained({AS_private, AS_protected}, First->getAccess()) &&
         SM.isBeforeInTranslationUnit(First->getLocation(), Where) &&
         (!Outer || canBeNamed(Tag->getASTContext().getCanonicalTagType(Outer),
                               Where, SM)) &&
         (!Made || llvm::all_of(Made->getTemplateArgs().asArray(),
                                [&](auto &A) { return IsNamed(IsNamed, A); }));
}

/// Empty when the value cannot be written at Where.
static std::string pin(const BoundParameter &P, SourceLocation Where) {
  const ASTContext &Context = P.Declared->getASTContext();
  const SourceManager &SM = Context.getSourceManager();
  const std::string Name = P.Declared->getNameAsString();
  PrintingPolicy Policy(Context.getLangOpts());
  Policy.SuppressUnwrittenScope = Policy.PrintAsCanonical = true;
  if (P.Value->getKind() == TemplateArgument::Type) {
    const QualType T = P.Value->getAsType();
    return canBeNamed(T, Where, SM)
               ? "__is_same(" + Name + ", " + T.getAsString(Policy) + ")"
               : "";
  }
  if (P.Value->getKind() != TemplateArgument::Integral)
    return "";
  const QualType T = P.Value->getIntegralType();
  const llvm::APSInt Value = P.Value->getAsIntegral();
  if (T->isBooleanType())
    return (Value.isZero() ? "!" : "") + Name;
  const EnumDecl *Enum = T->getAsEnumDecl();
  if (!Enum)
    return Name + " == " + toString(Value, 10);
  for (const EnumConstantDecl *Each : Enum->enumerators())
    if (llvm::APSInt::isSameValue(Each->getInitVal(), Value) &&
        canBeNamed(T, Where, SM) &&
        SM.isBeforeInTranslationUnit(Each->getLocation(), Where)) {
      std::string Text = Name + " == ";
      llvm::raw_string_ostream OS(Text);
      Each->printQualifiedName(OS, Policy);
      return Text;
    }
  return "(long long)" + Name + " == " + toString(Value, 10);
}

/// How many arguments tell F from all its other instantiations. None do for
/// a friend or for local code, which one instantiation may hold several times.
static std::optional<size_t> argumentsOf(const FunctionDecl &F) {
  if (F.getParentFunctionOrMethod() || isLambdaCallOperator(&F) ||
      F.getFriendObjectKind() != Decl::FOK_None)
    return std::nullopt;
  const TemplateArgumentList *Own = F.getTemplateSpecializationArgs();
  size_t Count = Own ? Own->size() : 0;
  for (const DeclContext *In = F.getParent(); In; In = In->getParent())
    if (const auto *Made = dyn_cast<ClassTemplateSpecializationDecl>(In))
      Count += Made->getTemplateInstantiationArgs().size();
  return Count;
}

/// Pinned is a type or an integer.
static bool isSame(const TemplateArgument &Pinned,
                   const TemplateArgument &Other) {
  if (Pinned.getKind() != Other.getKind())
    return false;
  return Pinned.getKind() == TemplateArgument::Type
             ? ASTContext::hasSameType(Pinned.getAsType(), Other.getAsType())
             : llvm::APSInt::isSameValue(Pinned.getAsIntegral(),
                                         Other.getAsIntegral());
}

std::optional<std::string>
conditionFor(const FunctionDecl &F, ArrayRef<const FunctionDecl *> Siblings) {
  const SourceLocation Where = writtenDefinition(F).getLocation();
  if (Siblings.size() == 1 &&
      F.getASTContext().getSourceManager().isInMainFile(Where))
    return "";
  std::vector<std::string> Pins;
  SmallVector<std::pair<size_t, const TemplateArgument *>> Pinned;
  bool HasAuto = false;
  for (const auto &[Index, P] : llvm::enumerate(parametersIn(F))) {
    std::string Pin = pin(P, Where);
    if (Pin.empty())
      continue;
    Pins.push_back(std::move(Pin));
    Pinned.emplace_back(Index, P.Value);
    const auto *Number = dyn_cast<NonTypeTemplateParmDecl>(P.Declared);
    HasAuto |= Number && Number->getType()->getContainedDeducedType();
  }
  auto HoldsIn = [&](const FunctionDecl *Other) {
    const std::vector<BoundParameter> Theirs = parametersIn(*Other);
    return Other != &F && llvm::all_of(Pinned, [&](const auto &Each) {
             return Each.first >= Theirs.size() ||
                    isSame(*Each.second, *Theirs[Each.first].Value);
           });
  };
  // With every argument pinned, no sibling needs a look. A pin does not fix the
  // type of an `auto` parameter.
  if ((HasAuto || argumentsOf(F) != Pins.size()) &&
      llvm::any_of(Siblings, HoldsIn))
    return std::nullopt;
  return llvm::join(Pins, " && ");
}

} // namespace regopt
