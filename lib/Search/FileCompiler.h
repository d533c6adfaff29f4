// Compiles one file the way the user's build would, with directives added: it
// goes through the rewriter, nvcc and any device link. Results are kept on
// disk.
#ifndef REGOPT_SEARCH_FILECOMPILER_H
#define REGOPT_SEARCH_FILECOMPILER_H

#include "Build/Builder.h"
#include "Search/ParsedFile.h"
#include "Search/Trial.h"

namespace regopt::search {

struct CompiledKernel {
  std::string Symbol;
  KernelFigures Figures;
  std::string Code;
  /// Where the functions of its `call` regions start in Code, in bytes.
  std::vector<unsigned> Regions;
};

struct CompiledFile {
  std::string Cubin;
  /// Only for the source as it is written.
  std::string Ptx;
  /// Why the device link could not be done, or empty.
  std::string WhyUnlinked;
  /// By a name that no edit changes.
  std::map<std::string, CompiledKernel> Kernels;
  /// The code of the functions that are compiled apart, by signature.
  std::map<std::string, std::string> Functions;
};

class FileCompiler {
public:
  /// Sources has the files that patches edit, as they are written. It, File and
  /// Program must outlive this. IsAlone says that Program has no other file.
  FileCompiler(const ParsedFile &File, const FileContents &Sources,
               Builder &Program, bool IsAlone, RewriteOptions Rewriting);

  /// Adds the pragmas that the rewriter objects to, if any, to Refused. A
  /// timeout of 0 is none. Several threads may call it at once.
  llvm::Expected<CompiledFile> compile(const PatchedSource &Patched,
                                       const Words &Flags,
                                       double TimeoutSeconds,
                                       std::vector<Pragma> &Refused) const;

private:
  llvm::Expected<std::string> build(const PatchedSource &Patched,
                                    const Words &Flags, double TimeoutSeconds,
                                    std::vector<Pragma> &Refused) const;

  const Job &J;
  const CodeTarget &Target;
  const FileContents &Sources;
  Builder &Program;
  const RewriteOptions Rewriting;
  /// Stands for all that a cubin depends on, less the patch. Empty if unknown.
  std::string Fingerprint;
};

} // namespace regopt::search

#endif
