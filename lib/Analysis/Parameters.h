// The template parameters that a piece of code can name, and their values in
// one instantiation.
#ifndef REGOPT_ANALYSIS_PARAMETERS_H
#define REGOPT_ANALYSIS_PARAMETERS_H

#include "clang/AST/DeclTemplate.h"

namespace regopt {

struct BoundParameter {
  /// As the definition declares it.
  const clang::NamedDecl *Declared;
  const clang::TemplateArgument *Value;
};

/// Those with a name, of Scope and of the templates around it, outermost first.
std::vector<BoundParameter> parametersIn(const clang::DeclContext &Scope);

/// An expression for `when` that holds in F, and in no other instantiation
/// among Siblings. It pins each parameter whose value can be written there,
/// since other files may have further instantiations.
std::optional<std::string>
conditionFor(const clang::FunctionDecl &F,
             llvm::ArrayRef<const clang::FunctionDecl *> Siblings);

} // namespace regopt

#endif
