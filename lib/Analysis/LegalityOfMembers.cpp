// A call may run on a stand-in for `*this` when no address of the stand-in
// shows, and nothing else changes the object or sees it change meanwhile.
#include "Analysis/Cuda.h"
#include "Analysis/Legality.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

Verdict Legality::ofCopyingMembers(const Effects &Does,
                                   const Stretch &Region) const {
  const QualType T = objectTypeOf(Model.Code);
  if (isDependent() || T.isNull())
    return Refusal{"no object is known"};
  if (Model.Whole.OutputIsKept && !Model.Tokens.Inactive.empty())
    return Refusal{"an inactive '#if' branch may use the object"};
  const CXXRecordDecl &Class = *T->getAsCXXRecordDecl();
  if (T.isVolatileQualified() || Class.hasVolatileMember() ||
      Class.getNumVBases())
    return Refusal{"the object has a volatile member or a virtual base"};
  if (Model.Whole.addresses().ofThis(Model.Code.Function))
    return Refusal{"it has to do with a '__restrict__' pointer"};
  if (Does.Strays || Does.Widens ||
      Does.Alignment > alignmentOf(T, Model.Context))
    return Refusal{"a cast or arithmetic reaches beyond a member"};
  const bool HasLastingAlias = llvm::any_of(Does.Aliases, [&](const auto *V) {
    const Local &Alias = *Model.Names.find(V);
    return Alias.Declared < Region.First ||
           !Alias.usesIn(Region.Last + 1, Alias.ScopeEnd).empty();
  });
  if (Does.Leaks || Does.Returned || Does.Captured || Does.CapturedAsThis ||
      HasLastingAlias)
    return Refusal{"the address of a member may outlive the call"};
  const Ownership Objects = Model.Whole.owners().ofThis(Model.Code);
  if (!Objects.IsFixed && !(Objects.IsSteady && isOnlyWayToMembers(Region)))
    return Refusal{"other code may change the object during the call"};
  return std::nullopt;
}

Verdict Legality::ofHandingBackMembers(const Stretch &Region) const {
  if (!Model.Whole.owners().ofThis(Model.Code).IsExclusive ||
      !isOnlyWayToMembers(Region))
    return Refusal{"other code may use the object during the call"};
  return std::nullopt;
}

/// The region uses no address that was made from `this` before it.
bool Legality::isOnlyWayToMembers(const Stretch &Region) const {
  Owners &Objects = Model.Whole.owners();
  if (Objects.ofThis(Model.Code).IsCaptured &&
      llvm::any_of(
          Model.Whole.calls().reachedFrom(Model.Code),
          [](const Body *Code) { return capturesThis(Code->Function); }))
    return false;
  return llvm::none_of(
      Objects.effectsOn(Model.Code, nullptr).Aliases, [&](const VarDecl *V) {
        const Local &Alias = *Model.Names.find(V);
        return Alias.Declared < Region.First &&
               !Alias.usesIn(Region.First, Region.Last).empty();
      });
}

} // namespace regopt
