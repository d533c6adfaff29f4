// CUDA's specifiers, as real attributes in Clang's dialect and as annotations
// in nvcc's, and the facts about types that depend on CUDA.
#ifndef REGOPT_ANALYSIS_CUDA_H
#define REGOPT_ANALYSIS_CUDA_H

#include "clang/AST/Decl.h"

namespace regopt {

bool isKernel(const clang::FunctionDecl &F);
bool isMarkedForDevice(const clang::FunctionDecl &F);
/// Marked for the device. A lambda with no mark follows the function around it.
bool runsOnDevice(const clang::FunctionDecl &F);
bool runsOnHost(const clang::FunctionDecl &F);
bool isShared(const clang::VarDecl &V);
bool isGridConstant(const clang::VarDecl &V);
/// In `__constant__` memory.
bool isDeviceConstant(const clang::VarDecl &V);
/// `threadIdx`, `blockIdx`, `blockDim` or `gridDim`.
bool isBuiltinIndex(const clang::ValueDecl &V);
/// `__cluster_dims__` or `__block_size__`.
bool hasClusterOrBlockSize(const clang::FunctionDecl &F);
/// A parameter or local variable of which each thread has its own.
bool isAutomatic(const clang::VarDecl &V);
/// It declares a local variable that all threads share, and that a copy of the
/// statement would make anew.
bool declaresStatic(const clang::Stmt *S);
/// It is a lambda, or declares a class or an enumeration.
bool definesType(const clang::Stmt *S);
/// False also for `T x;` where the constructor does nothing.
bool hasInitializer(const clang::VarDecl &V);
/// A device lambda in a function that runs on the host.
bool isExtendedLambda(const clang::FunctionDecl &F);
/// The function whose body holds the lambda F; null when F is no lambda.
const clang::FunctionDecl *enclosingFunction(const clang::FunctionDecl &F);

/// `__half2` or `__nv_bfloat162`, which spell out copies that are trivial.
bool isPackedPair(const clang::CXXRecordDecl &Record);
/// Arithmetic all the way down, so that it can be held as plain words.
bool isPlainNumbers(clang::QualType T);
/// Copying its bytes copies it.
bool isPlainBytes(clang::QualType T, const clang::ASTContext &Context);
/// 0 when the size is not known.
unsigned bytesOf(clang::QualType T, const clang::ASTContext &Context);
unsigned alignmentOf(clang::QualType T, const clang::ASTContext &Context);
/// With the padding that its alignment may put before it.
unsigned sharedBytesOf(const clang::VarDecl &V);
/// The alignment that V has in local memory. nvcc raises an array's as far as
/// its size allows, and much code that casts to vectors counts on that.
unsigned localAlignmentOf(const clang::VarDecl &V);

} // namespace regopt

#endif
