// What `ptxas -v` says about each function.
#ifndef REGOPT_BINARY_PTXASLOG_H
#define REGOPT_BINARY_PTXASLOG_H

#include "Model/Unit.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace regopt {

/// One function's own figures, as printed. With shared-memory spilling ptxas
/// takes all that it moved off the kernel's counts, which may turn negative.
struct FunctionResources {
  std::string Mangled;
  /// 0 when the log names no target: it has no kernel for this one.
  Arch Target = 0;
  int StackBytes = 0;
  int SpillStoreBytes = 0;
  int SpillLoadBytes = 0;
  /// Only a cubin tells, and only of a function that was compiled by itself.
  unsigned Registers = 0;

  bool spills() const { return SpillStoreBytes > 0 || SpillLoadBytes > 0; }
};

struct KernelResources {
  std::string Mangled;
  Arch Target = 0;
  /// With its suffix: "sm_90a".
  std::string TargetName;
  unsigned Registers = 0;
  unsigned Barriers = 1;
  /// Static shared memory.
  unsigned SharedBytes = 0;
  /// These three include the callees.
  unsigned StackBytes = 0;
  unsigned SpillStoreBytes = 0;
  unsigned SpillLoadBytes = 0;

  FunctionResources Own;
  /// The functions that it reaches and that were not inlined. A log has those
  /// that were compiled as part of it.
  std::vector<FunctionResources> Callees;

  bool spills() const { return SpillStoreBytes || SpillLoadBytes; }
  /// Adds the functions to Callees and to the totals.
  void addCallees(llvm::ArrayRef<FunctionResources> More);
};

struct PtxasLog {
  /// One for each kernel and target, in the order printed.
  std::vector<KernelResources> Kernels;
  /// Those compiled by themselves, as under -rdc and -G. The log does not say
  /// which kernels call them, so no kernel's figures include them.
  std::vector<FunctionResources> Functions;
  /// The text after "error :" and "fatal :" from ptxas and nvlink.
  std::vector<std::string> Errors;
};

/// Reads all that nvcc printed, for any number of targets, and passes over the
/// lines of other tools. Figures that are missing or not understood are an
/// error, unless ptxas itself failed before it printed them.
llvm::Expected<PtxasLog> parsePtxasLog(llvm::StringRef Output,
                                       const CodegenOptions &Codegen);

/// Output without the lines that `-v` added. Warnings and errors stay.
std::string withoutPtxasInfo(llvm::StringRef Output);

} // namespace regopt

#endif
