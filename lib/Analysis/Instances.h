// Describes the instantiations of kernel templates, so that launch bounds can
// tell them apart.
#ifndef REGOPT_ANALYSIS_INSTANCES_H
#define REGOPT_ANALYSIS_INSTANCES_H

#include "Analysis/KernelBodies.h"

namespace regopt {

class InstanceReader {
public:
  explicit InstanceReader(ParsedUnit &Whole);

  /// Fills Out.Instance. Governing are the lambdas and functors whose
  /// directives may give it a budget.
  void add(const clang::FunctionDecl &Kernel,
           llvm::ArrayRef<CarriedOperator> Governing, KernelFacts &Out);
  /// Completes the heads, once all instantiations are known.
  void placeHeads();

private:
  struct Template {
    std::shared_ptr<KernelHead> Head = std::make_shared<KernelHead>();
    /// The first thing of the user's that gives an instantiation a budget.
    std::optional<TokenIndex> Anchor;
    SourcePos AttributeAt;
    bool HasOwnDirective = false;
  };

  ArgumentTree::Ref treeOf(const clang::TemplateArgument &Argument);
  ArgumentTree::Ref treeOf(clang::QualType T);
  void readTemplate(const clang::ClassTemplateSpecializationDecl &Class,
                    ArgumentTree &Tree);
  void readOrigin(const clang::CXXRecordDecl &Class, ArgumentTree &Tree);

  ParsedUnit &Whole;
  bool HasBudgets;
  llvm::DenseMap<clang::QualType, ArgumentTree::Ref> Trees;
  llvm::MapVector<const clang::FunctionDecl *, Template> Templates;
};

} // namespace regopt

#endif
