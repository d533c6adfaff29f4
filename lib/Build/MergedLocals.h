// What the device link merges of the lambdas, classes and static variables that
// functions declare.
#ifndef REGOPT_BUILD_MERGEDLOCALS_H
#define REGOPT_BUILD_MERGEDLOCALS_H

#include "Binary/Cubin.h"
#include "Model/Kernel.h"
#include "llvm/ADT/StringSet.h"

namespace regopt {

class MergedLocals {
public:
  explicit MergedLocals(const Cubin &Code);

  /// Whether it merges the code of a type that Function declares, or a template
  /// that is instantiated with one.
  bool hasCodeOf(const ExportedFunction &Function) const {
    return Function.Locals == ExportedFunction::Types &&
           CodeScopes.contains(Function.Scope);
  }
  /// The static variables of Function and its namesakes, and of the templates
  /// that are instantiated with their types.
  std::vector<std::string> variablesOf(const ExportedFunction &Function) const {
    return Function.Locals ? Variables.lookup(Function.Scope)
                           : std::vector<std::string>();
  }

private:
  llvm::StringSet<> CodeScopes;
  /// By scope.
  llvm::StringMap<std::vector<std::string>> Variables;
};

} // namespace regopt

#endif
