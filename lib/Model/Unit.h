// One CUDA source file and the way a compiler is asked to build it.
#ifndef REGOPT_MODEL_UNIT_H
#define REGOPT_MODEL_UNIT_H

#include "llvm/ADT/STLExtras.h"
#include <map>
#include <optional>
#include <set>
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

/// The GPUs that get the code of one pass.
struct PassGpus {
  /// Those that the build assembles it for: 86 for
  /// `arch=compute_80,code=sm_86`. Never empty.
  std::set<Arch> Assembled;
  /// Those that get no machine code of their own and are meant to run this:
  /// the rest of a family, and the GPU whose PTX is shipped.
  std::set<Arch> Others;
  /// A driver may compile its PTX for any later GPU.
  bool ShipsPtx = false;
};

/// A cap that regopt gives a kernel whose directives would otherwise take the
/// registers that a launch may need.
struct AddedCap {
  /// As in KernelSummary.
  std::string File, Mangled;
  Arch Pass = 0;
  unsigned Registers = 0;
};

/// What keeps directives from breaking a launch; see Build/RegisterGrowth.h.
struct Restraints {
  std::vector<AddedCap> Caps;
  /// By functionKey: those whose directives get no effect.
  std::set<std::string> Withheld;

  bool empty() const { return Caps.empty() && Withheld.empty(); }
  bool hasCapFor(const std::string &Mangled) const {
    return llvm::any_of(
        Caps, [&](const AddedCap &Cap) { return Cap.Mangled == Mangled; });
  }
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
  /// The device link may inline one file's functions into another's.
  bool LinkTimeOptimized = false;
  /// Fast math, or a part of it: divisions and roots need not be exact.
  bool Approximates = false;
  /// False under `-fmad=false`.
  bool Fuses = true;
  /// Some target has the suffix `a`, which lifts the limit on static shared
  /// memory.
  bool HasSpecificTarget = false;
  /// By Pass::Target. A pass that is not here is for its own target alone.
  std::map<Arch, PassGpus> Gpus;
  Restraints Held;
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
