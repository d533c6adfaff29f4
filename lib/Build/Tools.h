// Runs ptxas and nvlink by themselves.
#ifndef REGOPT_BUILD_TOOLS_H
#define REGOPT_BUILD_TOOLS_H

#include "Binary/Image.h"
#include "Toolchain/Job.h"

namespace regopt {

struct ToolOutput {
  /// All that it printed, `ptxas -v` included.
  std::string Log;
  /// Null when the tool failed.
  std::shared_ptr<const Image> Made;

  /// The first error in Log, in plain words where it is a common one.
  std::string complaint() const;
  /// The symbols of the kernels that no further file would make link.
  std::set<std::string> refusedKernels() const;
};

/// An error means that the tool did not run to its end, or that its output is
/// not understood. Both are thread-safe.
llvm::Expected<ToolOutput> assemblePtx(const Toolkit &Tools,
                                       llvm::StringRef Ptx,
                                       const std::string &TargetName,
                                       const CodegenOptions &Codegen,
                                       const Words &Flags = {});

struct LinkInput {
  /// Relocatable cubins, and fatbins of LTO-IR.
  Words Files;
  bool IsLto = false;
  /// What ptxas printed as it made them, where that is known.
  std::vector<const PtxasLog *> Printed;
  double TimeoutSeconds = 0;
};

llvm::Expected<ToolOutput> linkDeviceCode(const Toolkit &Tools,
                                          const std::string &TargetName,
                                          const LinkInput &Input);

} // namespace regopt

#endif
