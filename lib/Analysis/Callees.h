// What is known of a function without reading its body.
#ifndef REGOPT_ANALYSIS_CALLEES_H
#define REGOPT_ANALYSIS_CALLEES_H

#include "clang/AST/DeclCXX.h"

namespace regopt {

/// In `std` or `cuda::std`, and named Name.
bool isStandard(const clang::NamedDecl &D, llvm::StringRef Name);
/// `std::move` and its kin, which give back their argument.
bool isReferenceCast(const clang::FunctionDecl &F);
/// A constructor or assignment that copies bytes and does nothing else.
bool isPlainCopy(const clang::FunctionDecl &F);
/// Its body hands on its arguments without naming them.
bool inheritsConstructor(const clang::FunctionDecl &F);

/// What a library function does with an address that it is given.
enum class AddressUse {
  Unknown,
  /// It uses that one object until it returns.
  OneObject,
  /// It uses the bytes from there on until it returns.
  Bytes
};
AddressUse addressUseOf(const clang::FunctionDecl &F);

} // namespace regopt

#endif
