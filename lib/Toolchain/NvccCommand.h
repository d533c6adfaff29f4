// An nvcc command line, taken apart.
#ifndef REGOPT_TOOLCHAIN_NVCCCOMMAND_H
#define REGOPT_TOOLCHAIN_NVCCCOMMAND_H

#include "Support/Process.h"
#include "Toolchain/Flags.h"

#include <string>
#include <vector>

namespace regopt {

using Words = std::vector<std::string>;

/// Whether the word names nvcc: "nvcc", "/opt/cuda/bin/nvcc", "nvcc-12.4".
bool namesNvcc(llvm::StringRef Word);

/// The words before the first flag: launchers, the compiler, and maybe inputs.
llvm::ArrayRef<std::string> programsOf(llvm::ArrayRef<std::string> Argv);

/// Keeps a value whole through nvcc's lists.
std::string escapedForNvcc(llvm::StringRef Value);

/// Whether the program is ccache or sccache, under any name.
bool isCompilerCache(llvm::StringRef Program);

/// Argv less the caches that it starts with.
llvm::ArrayRef<std::string> withoutCaches(llvm::ArrayRef<std::string> Argv);

class NvccCommand {
public:
  /// Argv is `[LAUNCHER...] NVCC ARGS...`. When nvcc is not named before the
  /// first flag, all of it is ARGS, and nvcc is $REGOPT_NVCC, else the one on
  /// PATH, else the one in $CUDA_HOME or $CUDA_PATH. Fails only when there is
  /// no such nvcc: mistakes in the flags are for nvcc to report.
  static llvm::Expected<NvccCommand> parse(llvm::ArrayRef<std::string> Argv,
                                           llvm::StringRef Directory = "");

  /// Reads options files, NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS.
  NvccCommand(Words Line, std::string Nvcc, Words Args,
              llvm::StringRef Directory, Variables Environment = {});

  /// What the build runs: nvcc, or a cache or a wrapper that leads to it.
  Words Line;
  /// Absolute.
  std::string Nvcc;
  /// As nvcc gets them.
  Words Args;
  /// Absolute.
  std::string Directory;
  /// What a wrapper sets for nvcc.
  Variables Environment;

  /// Flags go by their long names: "device-c", "output-file".
  bool has(llvm::StringRef Long) const { return last(Long).has_value(); }
  std::optional<std::string> last(llvm::StringRef Long) const;
  /// The words that the flag hands to another tool, commas and spaces split.
  Words forwarded(llvm::StringRef Long) const;

  /// Every word in force, with options files and the environment's read in.
  Words expanded() const;
  Words inputs() const;
  /// The inputs that are CUDA source.
  Words cudaInputs() const;
  /// False for a link, a query, or a run that only lists dependencies.
  bool compilesCuda() const;
  /// The files that a successful run leaves, absolute, less what -keep keeps.
  Words outputs() const;

  /// The flags of one role, options files and the environment's included.
  /// `-dc` shows as the setting `-rdc=true`.
  Words flags(FlagRole Role) const;

private:
  struct Argument {
    /// Null for an input or a flag that the table lacks.
    const Flag *Spec = nullptr;
    std::string Value;
    Words Spelling;
    bool IsInput = false;
  };

  void read(llvm::ArrayRef<std::string> Rest, unsigned Depth);
  bool readOptionsFiles(llvm::StringRef Names, unsigned Depth);
  bool hasRole(FlagRole Role) const;

  std::vector<Argument> Parsed;
};

} // namespace regopt

#endif
