// Writes the rewritten source out, to hand to nvcc.
#ifndef REGOPT_PLUGIN_EXPORT_H
#define REGOPT_PLUGIN_EXPORT_H

#include "Compile.h"

namespace regopt {

/// In both, `%a` stands for the target. Empty for what is not wanted.
struct ExportPaths {
  /// For the main file alone.
  std::string File;
  /// For a copy of the main file and its headers.
  std::string Folder;
};

/// In a device pass, writes what `regopt rewrite` would for the pass's target.
void exportForNvcc(clang::CompilerInstance &Compiler, const ExportPaths &To);

} // namespace regopt

#endif
