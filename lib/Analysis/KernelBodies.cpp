#include "Analysis/KernelBodies.h"

#include "Analysis/KernelHints.h"
#include "Analysis/Kernels.h"
#include "Analysis/Parameters.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {
namespace {

/// The classes in a kernel's template arguments and parameters, at any depth.
class ClassFinder {
public:
  explicit ClassFinder(const FunctionDecl &Kernel) {
    for (const BoundParameter &P : parametersIn(Kernel))
      add(*P.Value);
    for (const ParmVarDecl *Parameter : Kernel.parameters())
      add(Parameter->getType());
    // The set grows as it is read.
    for (size_t Next = 0; Next < Found.size(); ++Next) {
      const CXXRecordDecl *Class = Found[Next];
      if (const auto *Made = dyn_cast<ClassTemplateSpecializationDecl>(Class))
        for (const TemplateArgument &A : Made->getTemplateArgs().asArray())
          add(A);
      for (const BoundParameter &P : parametersIn(*Class->getDeclContext()))
        add(*P.Value);
    }
  }

  llvm::SetVector<const CXXRecordDecl *> Found;

private:
  void add(const TemplateArgument &A) {
    if (A.getKind() == TemplateArgument::Type)
      add(A.getAsType());
    else if (A.getKind() == TemplateArgument::Pack)
      for (const TemplateArgument &Each : A.pack_elements())
        add(Each);
  }
  void add(QualType T) {
    if (T->isPointerType() || T->isReferenceType())
      add(T->getPointeeType());
    else if (const CXXRecordDecl *Class = T->getAsCXXRecordDecl())
      Found.insert(Class->getDefinitionOrSelf());
  }
};

const NamespaceDecl *outermostNamespace(const Decl &D) {
  const NamespaceDecl *Outermost = nullptr;
  for (const DeclContext *In = D.getDeclContext(); In; In = In->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(In);
        Space && !Space->isAnonymousNamespace())
      Outermost = Space->getCanonicalDecl();
  return Outermost;
}

} // namespace

std::vector<CarriedOperator> carriedBy(const Body &Kernel, ParsedUnit &Whole) {
  if (Kernel.Function.isDependentContext())
    return {};
  const ClassFinder Classes(Kernel.Function);
  if (Classes.Found.empty())
    return {};
  std::vector<CarriedOperator> All;
  for (const Body *Code : Whole.calls().reachedFrom(Kernel)) {
    const auto *Method = dyn_cast<CXXMethodDecl>(&Code->Function);
    if (!Method || Method->getOverloadedOperator() != OO_Call)
      continue;
    const CXXRecordDecl *Own = Method->getParent();
    if (Classes.Found.contains(Own))
      All.push_back({Code, Own});
    else if (const auto *Derived = llvm::find_if(
                 Classes.Found,
                 [&](const CXXRecordDecl *Class) {
                   return Class->hasDefinition() && Class->isDerivedFrom(Own);
                 });
             Derived != Classes.Found.end())
      All.push_back({Code, *Derived});
  }
  return All;
}

bool isLibraryCode(const Body &Code, const Body &Kernel, ParsedUnit &Whole) {
  if (!Whole.Functions.contains(&Code))
    return true;
  // A library that is included with -I shows only in its namespace.
  const SourceManager &SM = Whole.Context.getSourceManager();
  auto IsInHeader = [&](const Body &Each) {
    return !SM.isInMainFile(writtenDefinition(Each.Function).getLocation());
  };
  const NamespaceDecl *Space = outermostNamespace(Kernel.Function);
  return Space && IsInHeader(Kernel) && IsInHeader(Code) &&
         outermostNamespace(Code.Function) == Space;
}

const CarriedOperator *bodyAmong(ArrayRef<CarriedOperator> All,
                                 const Body &Kernel, ParsedUnit &Whole) {
  const CarriedOperator *Best = nullptr;
  std::tuple<bool, bool, bool, bool> BestRank;
  for (const CarriedOperator &Each : All) {
    const FunctionDecl &F = Each.Code->Function;
    // An operator that hands out an element belongs to a view, and one of the
    // kernel's plain parameters is a helper, unless a directive says otherwise.
    const bool IsMarked = !kernelDirectives(F, Whole.Tokens).empty();
    if (!IsMarked && (F.getReturnType()->isReferenceType() ||
                      !Kernel.Function.isTemplateInstantiation()))
      continue;
    const std::tuple Rank(IsMarked, Whole.Functions.contains(Each.Code),
                          !isLibraryCode(*Each.Code, Kernel, Whole),
                          F.getReturnType()->isVoidType());
    // Of equals, one that the other runs is nearer to the user's work.
    if (!Best || Rank > BestRank ||
        (Rank == BestRank &&
         Whole.calls().reachedFrom(*Best->Code).contains(Each.Code)))
      std::tie(Best, BestRank) = std::tuple(&Each, Rank);
  }
  // A kernel of the user's own that applies a small operator keeps its name.
  const auto [IsMarked, IsRecorded, IsUsers, GivesNothing] = BestRank;
  const bool KeepsItsName =
      Whole.Functions.contains(&Kernel) && !IsMarked &&
      !(IsUsers && (GivesNothing || isLibraryCode(Kernel, Kernel, Whole)));
  return KeepsItsName ? nullptr : Best;
}

KernelBody describeBody(const CarriedOperator &Chosen, const Body &Kernel,
                        ParsedUnit &Whole) {
  const FunctionDecl &F = Chosen.Code->Function;
  KernelBody Described{.IsLambda = Chosen.Class->isLambda(),
                       .InLibrary = isLibraryCode(*Chosen.Code, Kernel, Whole)};
  Described.Where = Whole.Tokens.position(
      Described.IsLambda ? Chosen.Class->getLocation()
                         : writtenDefinition(F).getLocation());
  Described.End = Whole.Tokens.position(F.getBody()->getEndLoc());
  const Decl *Named = Chosen.Class;
  for (const DeclContext *In = Chosen.Class; In; In = In->getParent()) {
    const auto *Class = dyn_cast<CXXRecordDecl>(In);
    const auto *Method = dyn_cast<CXXMethodDecl>(In);
    Named = Decl::castFromDeclContext(In);
    if (!(Class && Class->isLambda()) &&
        !(Method && Method->getParent()->isLambda()))
      break;
  }
  if (const auto *Holder = dyn_cast<NamedDecl>(Named))
    Described.Name = displayName(*Holder);
  if (const auto *Tag = F.param_empty() || Described.IsLambda
                            ? nullptr
                            : F.getParamDecl(0)
                                  ->getType()
                                  .getNonReferenceType()
                                  ->getAsCXXRecordDecl();
      Tag && Tag->hasDefinition() && Tag->isEmpty())
    Described.Tag = displayName(*Tag);
  return Described;
}

} // namespace regopt
