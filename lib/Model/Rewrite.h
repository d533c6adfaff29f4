// What the core is asked for and what it returns.
#ifndef REGOPT_MODEL_REWRITE_H
#define REGOPT_MODEL_REWRITE_H

#include "Model/Diagnostic.h"
#include "Model/Kernel.h"
#include "Model/Outline.h"
#include "Support/DiskCache.h"

namespace regopt {

struct RewriteOptions {
  /// Read in place of the files on disk.
  FileContents Overrides;
  /// Clang's resource folder, which holds include/stddef.h.
  std::string ResourceDir;
  /// For precompiled headers.
  DiskCache Cache;
  /// The output will be saved under another name, so it starts with a `#line`
  /// that names the original.
  bool NameOriginals = false;
  /// Removes the directives and gives them no effect: the build to compare
  /// with.
  bool IgnoreDirectives = false;
  /// Describes every kernel, also when no file has a directive.
  bool DescribeAllKernels = false;
  /// Also warns of what directives cost, which a build does not.
  bool WarnOfCosts = false;
  /// Fills RewriteResult::Outlines, for the first unit's first target.
  bool WantOutlines = false;
  /// The output outlives this compile. Other files may include its headers, and
  /// other macros may be defined.
  bool OutputIsKept = false;
  /// The unit is an excerpt, whose templates have more instantiations in the
  /// whole file.
  bool LacksInstantiations = false;
  /// The core sets it from the units.
  CodegenOptions Codegen;
};

struct RewriteResult {
  /// The files that change. Empty when Diags has an error.
  FileContents Files;
  /// Those of them that hold no directive, and only pass a lambda or functor on
  /// to a kernel. They must not change on disk.
  std::set<std::string> LibraryFiles;
  std::vector<KernelSummary> Kernels;
  std::vector<ExportedFunction> Exports;
  std::vector<FunctionOutline> Outlines;
  Diagnostics Diags;
  /// Diags has errors from Clang in code that a directive depends on. The
  /// fault may be the user's, which nvcc would report better, or a gap between
  /// the two compilers.
  bool ParseFailed = false;
};

} // namespace regopt

#endif
