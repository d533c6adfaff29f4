// Where the addresses that are made from `__restrict__` pointers go.
//
// nvcc takes such an address and the pointer for unrelated as soon as it loses
// track of how one was made from the other. This finds the variables that may
// hold one. It ignores the order of statements and does not tell a struct's
// members apart. An expression that it has no rule for mixes all its operands.
#ifndef REGOPT_ANALYSIS_ADDRESSFLOW_H
#define REGOPT_ANALYSIS_ADDRESSFLOW_H

#include "Analysis/AddressGraph.h"
#include "Analysis/Body.h"

namespace regopt {

class ParsedUnit;

class AddressFlow {
public:
  explicit AddressFlow(ParsedUnit &Whole);

  /// For a reference, it tells of the address that the reference holds.
  Taint of(const clang::ValueDecl &Variable) const;
  Taint ofThis(const clang::FunctionDecl &F) const;
  Taint ofResult(const clang::FunctionDecl &F) const { return lookup(&F); }
  /// The restricted pointers whose addresses take more than the straight way:
  /// arithmetic, initialisers and arguments. nvcc follows them only if it can
  /// simplify the way, which any directive may prevent. So they must lose their
  /// qualifier, and taint nothing.
  llvm::ArrayRef<std::pair<const Body *, const clang::VarDecl *>>
  winding() const {
    return Winding;
  }
  /// Whether device code writes through any restricted pointer.
  bool isAnyWritten() const { return Graph.isAnyWritten(); }

private:
  class Reader;
  using Node = AddressGraph::Node;

  Taint lookup(const clang::Decl *Owner) const;

  AddressGraph Graph;
  /// A variable's value; for a function its result; for a class its `this`.
  llvm::DenseMap<const clang::Decl *, Node> Values;
  std::vector<std::pair<const Body *, const clang::VarDecl *>> Winding;
};

/// Whether a value of the type has room for an address, in a form that an
/// optimiser could follow.
bool mayCarryAddress(clang::QualType T, const clang::ASTContext &Context);

} // namespace regopt

#endif
