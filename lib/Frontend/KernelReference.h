// How to get a kernel compiled without the code that launches it.
#ifndef REGOPT_FRONTEND_KERNELREFERENCE_H
#define REGOPT_FRONTEND_KERNELREFERENCE_H

#include "Frontend/InventoryTokens.h"
#include "clang/AST/Decl.h"

namespace regopt {

/// By its address. Where its arguments hold a lambda or a local class, which
/// have no name, by the function that defines that.
Inventory::Kernel referTo(const clang::FunctionDecl &Kernel,
                          const InventoryTokens &Tokens);

/// The classes and enumerations that the arguments name, at any depth.
void findTags(llvm::ArrayRef<clang::TemplateArgument> Arguments,
              std::vector<const clang::TagDecl *> &Tags);

} // namespace regopt

#endif
