// Compiles candidates in an excerpt of their file, so that each costs its own
// kernel and not the file's other kernels and headers.
#ifndef REGOPT_SEARCH_EXCERPTCOMPILER_H
#define REGOPT_SEARCH_EXCERPTCOMPILER_H

#include "Frontend/Excerpt.h"
#include "Search/FileCompiler.h"
#include "Support/Deadline.h"

namespace regopt::search {

class ExcerptCompiler {
public:
  /// The kernel, as its whole file gives it.
  struct Model {
    const ParsedFile &File;
    /// As in KernelSummary.
    std::string Mangled;
    /// Whether a compile gives it the same machine code.
    llvm::function_ref<bool(const CompiledFile &)> IsSameIn;
    const PatchStyle &Style;
  };

  /// With the smallest excerpt that gives the kernel the same machine code. The
  /// error says why none does.
  static llvm::Expected<std::unique_ptr<ExcerptCompiler>>
  create(const Model &Whole, const CompileContext &Context,
         const Deadline &Time);

  /// Whether it has the place of each of the directives.
  bool covers(const Candidate &Plan) const;
  /// Plan and the refused pragmas have the places of the user's files. The
  /// result may lack any other kernel. Several threads may call it at once.
  llvm::Expected<CompiledFile> compile(const Candidate &Plan,
                                       CompileRequest Request) const;
  const CompiledFile &asWritten() const { return AsWritten; }

private:
  ExcerptCompiler() = default;
  llvm::Error open(const Model &Whole, const ExcerptRequest &Wanted,
                   const CompileContext &Context, const Deadline &Time);
  /// Invalid for a place that the excerpt lacks.
  SourcePos translate(const SourcePos &Where) const;
  Pragma translate(Pragma Each) const;

  std::shared_ptr<ScratchDir> Folder;
  std::string Path;
  Excerpt Part;
  FileContents Sources;
  std::vector<FunctionOutline> Functions;
  PatchStyle Style;
  std::optional<FileCompiler> File;
  CompiledFile AsWritten;
};

} // namespace regopt::search

#endif
