#include "Build/MergedLocals.h"

#include "Binary/Symbols.h"

using namespace llvm;

namespace regopt {

MergedLocals::MergedLocals(const Cubin &Code) {
  for (const std::string &Mangled : Code.Symbols.Weak) {
    // nvcc leaves some symbols weak that only this file can have.
    if (StringRef(Mangled).contains("_GLOBAL__N_") ||
        StringRef(Mangled).contains("_INTERNAL_"))
      continue;
    const LocalNames Names = localNamesIn(Mangled);
    // A variable that regopt adds is named for its size.
    if (StringRef(Names.Variable).starts_with("regopt_") ||
        symbolTree(Mangled).outerScope() == "regopt")
      continue;
    TypeScopes.insert_range(Names.TypeScopes);
    for (const std::string &Scope : Names.VariableScopes)
      Variables[Scope].push_back(Mangled);
  }
}

} // namespace regopt
