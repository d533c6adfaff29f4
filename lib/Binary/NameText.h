// Readable C++ names, taken apart and made shorter.
#ifndef REGOPT_BINARY_NAMETEXT_H
#define REGOPT_BINARY_NAMETEXT_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace regopt {

/// Stands for the text that a shortened name leaves out.
constexpr llvm::StringLiteral Ellipsis = "...";

/// Name, cut before and after each outermost list of template arguments or
/// parameters. The lists have the odd indices.
std::vector<llvm::StringRef> splitAtLists(llvm::StringRef Name);

/// "Grid<float>::step(int)" as "Grid::step".
std::string withoutLists(llvm::StringRef Name);

/// A signature less its own parameter list.
std::string withoutParameters(llvm::StringRef Signature);

/// "ns::step<ns::Tile>" as "step<Tile>". A lambda keeps its function and the
/// scope around that: "Solver::advance::lambda#1".
std::string withoutScopes(llvm::StringRef Name);

/// "@3fa2": ends a name that is cut too short to tell it from the others.
std::string checksumOf(llvm::StringRef Name);

/// Whether Short is Name with ellipses in place of some of it.
bool abbreviates(llvm::StringRef Short, llvm::StringRef Name);

} // namespace regopt

#endif
