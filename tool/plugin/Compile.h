// The compile that loaded the plugin, in regopt's terms.
#ifndef REGOPT_PLUGIN_COMPILE_H
#define REGOPT_PLUGIN_COMPILE_H

#include "Model/Rewrite.h"
#include "Toolchain/NvccCommand.h"

namespace clang {
class CompilerInstance;
class CompilerInvocation;
} // namespace clang

namespace regopt {

/// The invocation for a nested parse, which must not load us again or write
/// any of the compile's files.
clang::CompilerInvocation withoutSideEffects(clang::CompilerInstance &Compiler);

CodegenOptions codegenOf(const clang::CompilerInstance &Compiler);
RewriteOptions optionsFor(const clang::CompilerInstance &Compiler);

/// Include folders: the user's, or also those that the driver adds, which suit
/// no other compiler.
enum class Folders { Named, All };

/// The flags that decide how the source reads, as Clang's driver spells them.
Words driverFlags(clang::CompilerInstance &Compiler, Folders Which);

/// Through Clang's engine, so that its flags for diagnostics hold.
void report(clang::CompilerInstance &Compiler, const Diagnostics &Diags);

} // namespace regopt

#endif
