// Finds a kernel in a program's binaries, and tells whether it is the tuned
// one.
#ifndef REGOPT_TUNE_REBUILDCODE_H
#define REGOPT_TUNE_REBUILDCODE_H

#include "Tune/RebuildVerdict.h"

namespace regopt::tune {

/// Whether the file defines the kernel, as far as its names tell. It is quick
/// even on the largest libraries.
bool namesKernel(const std::string &File, llvm::StringRef Symbol);

/// Whether the files show that they have the kernel as one compile alone makes
/// it.
bool holdOneBuild(const std::set<std::string> &Files, const std::string &Symbol,
                  Arch Target);

/// What is known of a kernel in one build of the program.
struct BuiltKernel {
  std::string Symbol;
  /// Those that name it.
  std::vector<std::string> Files;
  decltype(KernelRun::Figures) Figures;
  /// The threads in each block that it ran with.
  std::set<unsigned> Blocks;
};

enum class Presence { Tuned, Untuned, Other };

/// Where the machine code is not in the files, as when the driver compiles PTX,
/// the figures decide.
llvm::Expected<Presence> presenceOf(const PatchPart &Part,
                                    const BuiltKernel &Before,
                                    const BuiltKernel &After);

} // namespace regopt::tune

#endif
