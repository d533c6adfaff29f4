#include "Build/MergedLocals.h"

#include "Binary/Symbols.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace regopt {

MergedLocals::MergedLocals(const Cubin &Code) {
  for (const std::string &Mangled : Code.Symbols.Weak) {
    // nvcc leaves some symbols weak that only this file can have.
    if (StringRef(Mangled).contains("_GLOBAL__N_") ||
        StringRef(Mangled).contains("_INTERNAL_"))
      continue;
    // What regopt adds takes the place of nothing in another file.
    if (!Code.Functions.contains(Mangled)) {
      if (!StringRef(demangle(Mangled))
               .rsplit("::")
               .second.starts_with("regopt_"))
        for (const std::string &Scope : localScopesIn(Mangled))
          Variables[Scope].push_back(Mangled);
    } else if (symbolTree(Mangled).outerScope() != "regopt") {
      CodeScopes.insert_range(localScopesIn(Mangled));
    }
  }
}

} // namespace regopt
