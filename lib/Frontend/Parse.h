// Runs Clang over one pass and returns the facts.
#ifndef REGOPT_FRONTEND_PARSE_H
#define REGOPT_FRONTEND_PARSE_H

#include "Emit/Edit.h"
#include "Model/Rewrite.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace clang {
class ASTContext;
class CompilerInvocation;
class FunctionDecl;
class Preprocessor;
} // namespace clang

namespace regopt {

/// Adjusts the preprocessor before it starts.
using Preparation = llvm::function_ref<void(clang::Preprocessor &)>;

/// Looks at a parse in place of the analyses. Directives are not read.
class ParseObserver {
public:
  virtual ~ParseObserver() = default;
  /// The folders are those of the toolkit and the host compiler.
  virtual void start(clang::Preprocessor &PP,
                     llvm::ArrayRef<std::string> LibraryDirs) = 0;
  virtual void
  finish(clang::ASTContext &Context,
         llvm::ArrayRef<const clang::FunctionDecl *> Instantiated) = 0;
};

/// Prepare has to start the observer.
void observe(const clang::CompilerInvocation &Invocation,
             llvm::StringRef Directory, const RewriteOptions &Options,
             Preparation Prepare, ParseObserver &Observer);

/// Precompiled, if any, takes the place of the predefines.
Facts parse(const clang::CompilerInvocation &Invocation,
            llvm::StringRef Directory, Dialect Language,
            const RewriteOptions &Options, Preparation Prepare,
            llvm::StringRef Precompiled = "");

/// Precompiles the predefines and then Text, in nvcc's dialect. Nothing in it
/// is recorded. Returns none after a fatal error.
std::optional<std::string>
precompile(const clang::CompilerInvocation &Invocation,
           llvm::StringRef Directory, llvm::StringRef Text,
           Preparation Prepare);

/// Parses a pass of Clang's own CUDA compile.
Facts parseAsClang(const clang::CompilerInvocation &Invocation,
                   const RewriteOptions &Options);

/// Parses a pass as nvcc reads it.
Facts parseAsNvcc(const Unit &Source, const Pass &Which,
                  const RewriteOptions &Options);

/// The same for an observer, which hears nothing if the parse cannot start.
void observeAsNvcc(const Unit &Source, const Pass &Which,
                   const RewriteOptions &Options, ParseObserver &Observer);

} // namespace regopt

#endif
