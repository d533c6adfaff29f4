// The file that a kernel is searched in, and what the user asks of a search.
#ifndef REGOPT_SEARCH_KERNELFILE_H
#define REGOPT_SEARCH_KERNELFILE_H

#include "Binary/KernelNames.h"
#include "Search/RelatedFiles.h"
#include "Search/Subject.h"

namespace regopt::search {

/// One file as it is built for one GPU, with the kernels that were asked for.
struct KernelFile : ParsedFile {
  /// One for each of Parsed.Kernels.
  std::vector<KernelName> Names;
  /// Indices into Parsed.Kernels.
  std::vector<size_t> Named;

  KernelFile() = default;
  explicit KernelFile(ParsedFile Read)
      : ParsedFile(std::move(Read)), Names(nameKernels(Parsed.Kernels)) {}

  /// The same file and kernels for the GPU. It is built for that even if its
  /// flags do not, which draws a warning.
  llvm::Expected<KernelFile> retarget(Arch Card,
                                      const RewriteOptions &Rewriting,
                                      Diagnostics &Warnings) const;
  /// The kernel that a compiler calls so, or none.
  std::optional<size_t> kernelOf(const std::string &Symbol) const;
};

llvm::Error firstErrorOf(const ParsedFile &File);

struct Request {
  ProjectInput Project;
  /// The compiles that a device link may join.
  std::vector<Job> Linkable;
  /// The user's word that no launch is larger.
  LaunchSize Stated;
  std::optional<unsigned> MaxRegisters;

  /// See Subject::describe.
  llvm::Expected<Subject> subject(const ParsedFile &File, size_t Kernel,
                                  llvm::ArrayRef<Geometry> Seen = {}) const;
};

} // namespace regopt::search

#endif
