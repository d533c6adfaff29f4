// A kernel's symbol as the tree of the types that it is instantiated with.
#ifndef REGOPT_BINARY_SYMBOLTREE_H
#define REGOPT_BINARY_SYMBOLTREE_H

#include "llvm/ADT/StringRef.h"

#include <set>
#include <string>
#include <vector>

namespace regopt {

/// A kernel, or one of the template arguments below it. The texts leave out
/// what nvcc and Clang mangle differently: return types, constraints, ABI tags
/// and nvcc's private scopes.
struct SymbolTree {
  enum { Other, Class, Lambda } Kind = Other;
  /// "ns::Tile<4>", "Solver::advance::lambda#2". A lambda's number counts those
  /// with the same parameters in its function, from 1.
  std::string Text;
  /// "Solver::advance(float*)::lambda(int)#2".
  std::string WithParameters;
  /// The last identifier of a class, or of the function that holds a lambda.
  std::string Identifier;
  /// Its template arguments and those of its scopes, with packs flattened.
  std::vector<SymbolTree> Arguments;
  /// For a kernel: its one parameter is its one template argument.
  bool TakesItsArgument = false;

  /// For a lambda: "::lambda(int)#2".
  llvm::StringRef closure() const;
  /// The outermost scope, or empty.
  llvm::StringRef outerScope() const;
  /// Everything below this one, parents first.
  std::vector<const SymbolTree *> descendants() const;
};

/// What is no mangled function becomes a leaf that holds Mangled.
SymbolTree parseSymbol(llvm::StringRef Mangled);

/// Each function that declares a lambda, a class or a variable that the symbol
/// names, spelled as in ExportedFunction::Scope. If there is any, "" is one
/// too.
std::set<std::string> localScopesIn(llvm::StringRef Mangled);

} // namespace regopt

#endif
