#include "Frontend/KernelReference.h"

#include "Analysis/Kernels.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace regopt {

static void findTagsAround(const DeclContext *Inner,
                           std::vector<const TagDecl *> &Tags) {
  for (; const auto *Tag = dyn_cast<TagDecl>(Inner);
       Inner = Inner->getParent()) {
    if (llvm::is_contained(Tags, Tag))
      return;
    Tags.push_back(Tag);
    if (const auto *Made = dyn_cast<ClassTemplateSpecializationDecl>(Tag))
      findTags(Made->getTemplateArgs().asArray(), Tags);
  }
}

void findTags(ArrayRef<TemplateArgument> Arguments,
              std::vector<const TagDecl *> &Tags) {
  for (const TemplateArgument &Each : Arguments) {
    if (Each.getKind() == TemplateArgument::Pack)
      findTags(Each.pack_elements(), Tags);
    if (Each.getKind() == TemplateArgument::Type)
      if (const TagDecl *Tag = Each.getAsType()
                                   .getNonReferenceType()
                                   ->getPointeeOrArrayElementType()
                                   ->getAsTagDecl())
        findTagsAround(Tag, Tags);
  }
}

/// The function that defines a type without which F cannot be named, or null.
static const FunctionDecl *holderOfLocalType(const FunctionDecl &F) {
  std::vector<const TagDecl *> Tags;
  findTagsAround(F.getDeclContext(), Tags);
  if (const TemplateArgumentList *All = F.getTemplateSpecializationArgs())
    findTags(All->asArray(), Tags);
  for (const TagDecl *Each : Tags)
    if (const DeclContext *Around = Each->getParentFunctionOrMethod())
      return dyn_cast<FunctionDecl>(Around);
  return nullptr;
}

static std::string addressOf(const FunctionDecl &F) {
  const ASTContext &Context = F.getASTContext();
  PrintingPolicy Policy(Context.getLangOpts());
  Policy.SuppressUnwrittenScope = Policy.FullyQualifiedName = true;
  Policy.PrintAsCanonical = true;
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  const QualType Pointer =
      Method && Method->isInstance()
          ? Context.getMemberPointerType(F.getType(), std::nullopt,
                                         Method->getParent())
          : Context.getPointerType(F.getType());
  std::string Text = "static_cast<" + Pointer.getAsString(Policy) + ">(&";
  llvm::raw_string_ostream OS(Text);
  F.getNameForDiagnostic(OS, Policy, /*Qualified=*/true);
  return Text + ')';
}

Inventory::Kernel referTo(const FunctionDecl &Kernel,
                          const InventoryTokens &Tokens) {
  Inventory::Kernel Result{mangledName(Kernel)};
  const FunctionDecl *Named = nullptr;
  for (const FunctionDecl *Next = &Kernel; Next;
       Next = holderOfLocalType(*Next)) {
    Named = Next;
    Result.Functions.push_back(
        Tokens.placeOf(writtenDefinition(*Named).getLocation()));
  }
  Result.NeedsLaunch = Named != &Kernel;
  if (!isa<CXXConstructorDecl, CXXDestructorDecl>(Named) &&
      (Named->isTemplateInstantiation() || Named->isInlined() ||
       !Named->isExternallyVisible()))
    Result.Reference = addressOf(*Named);
  return Result;
}

} // namespace regopt
