// The names that a `call` region shares with the code around it.
#include "Analysis/Cuda.h"
#include "Analysis/Regions.h"
#include "Directive/Identifiers.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/QualTypeNames.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace regopt {
namespace {

/// A type whose canonical name means the same in any scope.
bool hasSimpleName(QualType T) {
  const Type *Base = T->getPointeeOrArrayElementType();
  if (Base != T.getTypePtr())
    return hasSimpleName(QualType(Base, 0));
  const TagDecl *Tag = T->getAsTagDecl();
  return T->isBuiltinType() ||
         (Tag && Tag->getIdentifier() &&
          !isa<ClassTemplateSpecializationDecl>(Tag) &&
          Tag->getDeclContext()->getRedeclContext()->isTranslationUnit());
}

class NameReader {
public:
  NameReader(const MarkContext &In, const RegionRange &Range,
             RegionFacts &Facts)
      : In(In), Model(In.Model), Range(Range), Facts(Facts),
        LiveOnExit(In.Live.atMostBefore(*Range.Past)) {}

  void read() {
    llvm::SetVector<const Local *> Shared;
    for (const Local *L : Model.Names.usedIn(Range.First, Range.Last))
      if (L->Declared < Range.First && L->isVariable())
        Shared.insert(L);
    for (auto [At, L] : Range.ParkedInside)
      if (L->Declared < Range.First)
        Shared.insert(L);
    // Locals are in order of declaration, with the captured ones last.
    for (auto It = llvm::partition_point(Model.Names.All,
                                         [&](const Local &L) {
                                           return !L.Captured &&
                                                  L.Declared < Range.First;
                                         });
         It != Model.Names.All.end() && !It->Captured &&
         It->Declared <= Range.Last;
         ++It) {
      DeclaredInside.insert(It->name());
      if (It->ScopeEnd == Range.BlockEnd)
        Shared.insert(&*It);
    }
    for (const Local *L : Shared)
      Facts.Names.push_back(describe(*L));
    Facts.ReturnType = returnType();
  }

private:
  NameFacts describe(const Local &L) {
    NameFacts N;
    N.Name = L.name();
    N.Where = Model.Tokens.position(L.Decl->getLocation());
    N.Kind = In.Legal.kindOf(L, Range);
    N.IsCaptured = L.Captured && N.Kind != NameFacts::Static;
    N.WhyNotInPlace = reasonOf(In.Legal.ofUsingInPlace(L));
    N.WhyNotHandedBack = reasonOf(In.Legal.ofHandingBack(L));
    const ArrayRef<Use> Inside = L.usesIn(Range.First, Range.Last);
    // A lambda captures in the order of the uses that need the variable.
    auto Captures = [](const Use &U) {
      return U.Mention && U.Mention->isNonOdrUse() == NOUR_None;
    };
    if (L.Declared >= Range.First)
      N.FirstMention = L.Declared - Range.First;
    else if (const Use *First = llvm::find_if(Inside, Captures);
             First != Inside.end())
      N.FirstMention = First->At - Range.First;
    N.IsBinding = isa<BindingDecl>(L.Decl);
    if (L.Declared >= Range.First) {
      N.DeclaredIn = Range.statementAt(L.Declared);
      N.NeededUntil = neededUntil(L, N.Kind);
    }
    for (const Use &U : Inside) {
      if (L.Captured ? Captures(U) : U.Does.evaluated())
        N.UsedIn.insert(Range.statementAt(U.At));
      // A guess about a discarded branch would keep its statement out.
      bool IsGuess =
          !U.Mention && Model.Tokens[U.At].Origin == RecordedToken::Parsed;
      if (U.Does.Writes && (!IsGuess || N.WhyNotHandedBack.empty()))
        N.WrittenIn.insert(Range.statementAt(U.At));
    }
    for (auto [At, Parked] : Range.ParkedInside)
      if (Parked == &L)
        N.UsedIn.insert(Range.statementAt(At));
    if (!L.isVariable())
      return N;
    N.TypeIsQueried = llvm::any_of(
        L.usesIn(Range.First, N.DeclaredIn ? Range.BlockEnd : Range.Last),
        [&](const Use &U) {
          return Model.Names.queriesType(U) || Model.Names.isCompileTime(U);
        });
    N.IsArray = L.type()->isArrayType();
    N.IsScalar = L.type()->isScalarType();
    N.IsConst = L.type().isConstant(Model.Context);
    N.IsSetEarlier = isSetEarlier(L);
    // With other macros, an `assert` may read it.
    N.LiveOnExit = N.IsBinding || Model.Whole.OutputIsKept ||
                   LiveOnExit.test(L.Id) ||
                   (!In.Live.isExact(*Range.Past) && In.Legal.Flow.hasLabels());
    if (N.DeclaredIn && N.Kind != NameFacts::Static)
      N.Type = spell(L.type());
    N.DropsRestrict =
        L.type().isRestrictQualified() && In.Legal.ofHiding(L).has_value();
    const CXXRecordDecl *Record =
        L.type()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (N.IsConst &&
        !(Record && Record->hasDefinition() && Record->hasMutableFields()))
      N.WrittenIn.clear();
    return N;
  }

  unsigned neededUntil(const Local &L, NameFacts::KindType Kind) const {
    TokenIndex Last = L.Uses.empty() ? L.Declared : L.Uses.back().At;
    const VarDecl *V = L.variable();
    bool ToEndOfBlock = !L.Decl->getIdentifier() && !isa<EnumDecl>(L.Decl);
    if (V && Kind == NameFacts::Object) {
      ToEndOfBlock = L.Total.Leaks || extendsTemporary(V->getInit()) ||
                     V->getType().isDestructedType() ||
                     V->getType()->isDependentType();
      for (const VarDecl *Alias : L.Total.Aliases)
        if (const Local &A = *Model.Names.find(Alias); !A.Uses.empty())
          Last = std::max(Last, A.Uses.back().At);
    } else if (!V && Kind == NameFacts::Object) {
      ToEndOfBlock = L.Total.Leaks || !L.Total.Aliases.empty();
    } else if (V && isAutomatic(*V) && Kind == NameFacts::Static) {
      ToEndOfBlock = !L.Total.Aliases.empty() || L.Total.Leaks;
    }
    // A local type is needed for as long as anything that has it.
    ToEndOfBlock |= isa<RecordDecl, UsingShadowDecl, BaseUsingDecl>(L.Decl) ||
                    isa<EnumDecl>(L.Decl);
    if (ToEndOfBlock)
      Last = std::max(Last, Range.EndsBlock ? Range.Last : Range.BlockEnd);
    return Last > Range.Last ? NameFacts::Forever : Range.statementAt(Last);
  }

  bool isSetEarlier(const Local &L) const {
    const VarDecl *V = L.variable();
    if (!V || !L.Statement || hasInitializer(*V) || In.Legal.Flow.hasLabels())
      return true;
    return llvm::any_of(L.Uses, [&](const Use &U) {
      return U.Does.Writes && U.At < Range.First;
    });
  }

  std::string spell(QualType T) const {
    PrintingPolicy Policy(Model.Context.getLangOpts());
    Policy.SuppressTagKeyword = true;
    // A function or a variable may have the name of a struct, and hide it.
    if (const TagDecl *Tag = T->getPointeeOrArrayElementType()->getAsTagDecl();
        Tag && Tag->getIdentifier() &&
        llvm::any_of(Tag->getDeclContext()->getRedeclContext()->lookup(
                         Tag->getDeclName()),
                     llvm::IsaPred<ValueDecl>))
      return "";
    if (hasSimpleName(T))
      return TypeName::getFullyQualifiedName(T.getCanonicalType(),
                                             Model.Context, Policy, true);
    if (T->getContainedDeducedType() || T->isDecltypeType())
      return "";
    std::string Text = T.getAsString(Policy);
    StringRef Printed = Text;
    if (Printed.contains("(lambda") || Printed.contains("(unnamed") ||
        Printed.contains("(anonymous") || Printed.contains("type-parameter-") ||
        llvm::any_of(identifiersIn(Printed), [&](StringRef Name) {
          return DeclaredInside.contains(Name);
        }))
      return "";
    return Text;
  }

  std::string returnType() const {
    const FunctionDecl &F = Model.Code.Function;
    QualType T = F.getReturnType();
    if (llvm::none_of(In.Legal.Flow.from(0, ~0u), [](const Jump &J) {
          const auto *Return = dyn_cast<ReturnStmt>(J.Statement);
          return Return && Return->getRetValue();
        }))
      return "void";
    // Another instantiation may return a value where this one has none.
    if (T->isVoidType())
      return T->getAs<SubstTemplateTypeParmType>() ? "" : "void";
    // An instantiation only vouches for the type: its template spells it.
    if (F.isTemplateInstantiation() && !F.isDependentContext())
      return T.getAsString();
    const AutoType *Deduced = T->getContainedAutoType();
    if (T->isReferenceType() || T == Model.Context.DependentTy ||
        (Deduced && Deduced->isDecltypeAuto()))
      return "";
    // With other macros, the one word of its type may mean another.
    const SourceManager &SM = Model.Context.getSourceManager();
    const StringRef Written = Lexer::getSourceText(
        CharSourceRange::getTokenRange(F.getReturnTypeSourceRange()), SM,
        Model.Context.getLangOpts());
    const bool IsWord = Model.Whole.OutputIsKept && !Deduced &&
                        !T->isPointerType() && isValidAsciiIdentifier(Written);
    const std::string Text = IsWord ? Written.str() : spell(T);
    return (!IsWord && hasSimpleName(T)) ||
                   llvm::none_of(
                       identifiersIn(Text),
                       [&](StringRef Name) { return isHiddenInBody(Name); })
               ? Text
               : "";
  }

  /// A name in the return type was looked up outside the function, and outside
  /// its class or namespace too when it is defined elsewhere.
  bool isHiddenInBody(StringRef Name) const {
    const FunctionDecl &F = Model.Code.Function;
    const IdentifierInfo *Id = &Model.Context.Idents.get(Name);
    auto Declares = [&](const DeclContext *Scope) {
      return llvm::any_of(Scope->lookup(Id), [](const NamedDecl *D) {
        const auto *Class = dyn_cast<CXXRecordDecl>(D);
        return !Class || !Class->isInjectedClassName();
      });
    };
    return Model.Names.lookup(Id, Range.First) ||
           (F.isOutOfLine() && Declares(F.getDeclContext()));
  }

  const MarkContext &In;
  const FunctionModel &Model;
  const RegionRange &Range;
  RegionFacts &Facts;
  Liveness::Set LiveOnExit;
  llvm::StringSet<> DeclaredInside;
};

} // namespace

void describeNames(const MarkContext &In, const RegionRange &Range,
                   RegionFacts &Facts) {
  NameReader(In, Range, Facts).read();
}

} // namespace regopt
