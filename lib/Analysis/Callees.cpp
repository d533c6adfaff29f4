#include "Analysis/Callees.h"

using namespace clang;

namespace regopt {

static bool isInNamespace(const Decl &D, StringRef Name) {
  for (const DeclContext *In = D.getDeclContext(); In; In = In->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(In);
        Space && Space->getName() == Name)
      return true;
  return false;
}

bool isStandard(const NamedDecl &D, StringRef Name) {
  return D.getIdentifier() && D.getName() == Name && isInNamespace(D, "std");
}

bool isReferenceCast(const FunctionDecl &F) {
  return F.getNumParams() == 1 && F.getReturnType()->isReferenceType() &&
         ((F.isInStdNamespace() && F.getBuiltinID()) || isStandard(F, "move") ||
          isStandard(F, "forward"));
}

bool isPlainCopy(const FunctionDecl &F) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&F))
    return F.isTrivial() && Constructor->isCopyOrMoveConstructor();
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  return Method && F.isTrivial() &&
         (Method->isCopyAssignmentOperator() ||
          Method->isMoveAssignmentOperator());
}

bool inheritsConstructor(const FunctionDecl &F) {
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&F);
  return Constructor && Constructor->isInheritingConstructor();
}

AddressUse addressUseOf(const FunctionDecl &F) {
  if (!F.getIdentifier())
    return AddressUse::Unknown;
  StringRef Name = F.getName();
  // Their bodies call built-in functions that only nvcc has.
  if (isInNamespace(F, "nvcuda") && isInNamespace(F, "wmma") &&
      Name.ends_with("_sync"))
    return AddressUse::Bytes;
  if (!F.isExternC() || F.hasBody())
    return AddressUse::Unknown;
  Name.consume_front("__builtin_");
  auto IsAnyOf = [&](std::initializer_list<StringRef> Families) {
    return llvm::any_of(Families, [&](StringRef Family) {
      return Name.ltrim('_').starts_with(Family);
    });
  };
  if (IsAnyOf({"memcpy", "memset"}))
    return AddressUse::Bytes;
  return IsAnyOf({"sincos", "frexp", "modf", "remquo"}) ? AddressUse::OneObject
                                                        : AddressUse::Unknown;
}

} // namespace regopt
