// One CUDA source file and the way a compiler is asked to build it.
#ifndef REGOPT_MODEL_UNIT_H
#define REGOPT_MODEL_UNIT_H

#include <optional>
#include <string>
#include <vector>

namespace regopt {

/// A compute capability as in `sm_90`: 75, 90, 120. Suffixes are dropped.
using Arch = unsigned;

/// One run of the preprocessor over the file.
struct Pass {
  /// 0 for the host pass.
  Arch Target = 0;
  /// What the host compiler is given for this pass, less `-E`, `-x`, the input
  /// and the output: -D, -U, -I, -isystem, -include, -std=, -O and any other.
  std::vector<std::string> Args;
};

/// Settings that decide whether a directive can take effect.
struct CodegenOptions {
  bool Relocatable = false;
  bool DeviceDebug = false;
  std::optional<unsigned> MaxRegCount;
  /// Major * 100 + minor: 1300 for CUDA 13.0.
  unsigned ToolkitVersion = 0;
  /// `-restrict`: every pointer parameter of a kernel is `__restrict__`.
  bool RestrictParameters = false;
};

struct Unit {
  /// As the command spells it, relative to Directory or absolute.
  std::string File;
  /// The command's working directory, absolute.
  std::string Directory;
  /// The program that preprocesses for nvcc: a path, or a name on PATH.
  std::string HostCompiler;
  Pass Host;
  std::vector<Pass> Devices;
  CodegenOptions Codegen;
};

} // namespace regopt

#endif
