// CUDA's specifiers, as real attributes in Clang's dialect and as annotations
// in nvcc's, and the facts about types that depend on CUDA.
#ifndef REGOPT_ANALYSIS_CUDA_H
#define REGOPT_ANALYSIS_CUDA_H

#include "clang/AST/Decl.h"

namespace regopt {

bool isKernel(const clang::FunctionDecl &F);
/// Marked for the device. A lambda with no mark follows the function around it.
bool runsOnDevice(const clang::FunctionDecl &F);
bool runsOnHost(const clang::FunctionDecl &F);
bool isShared(const clang::VarDecl &V);
bool isGridConstant(const clang::VarDecl &V);
/// A parameter or local variable of which each thread has its own.
bool isAutomatic(const clang::VarDecl &V);
/// The function whose body holds the lambda F; null when F is no lambda.
const clang::FunctionDecl *enclosingFunction(const clang::FunctionDecl &F);

/// Copying its bytes copies it. `__half2` qualifies although it spells out a
/// copy constructor.
bool isPlainBytes(clang::QualType T, const clang::ASTContext &Context);
/// 0 when the size is not known.
unsigned bytesOf(clang::QualType T, const clang::ASTContext &Context);

} // namespace regopt

#endif
