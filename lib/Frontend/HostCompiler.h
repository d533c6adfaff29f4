// The host compiler preprocesses for nvcc, so its flags, folders and macros
// decide which branches of the user's code are compiled.
#ifndef REGOPT_FRONTEND_HOSTCOMPILER_H
#define REGOPT_FRONTEND_HOSTCOMPILER_H

#include "Model/Unit.h"
#include "llvm/Support/Error.h"

namespace regopt {

/// A pass's arguments by their meaning. Folders are as the command spells them.
struct PassFlags {
  /// -D and -U in order, each as one word.
  std::vector<std::string> Macros;
  std::vector<std::string> QuoteDirs, UserDirs, SystemDirs, AfterDirs;
  /// Those that hold the toolkit's headers; they are in no other list.
  std::vector<std::string> ToolkitDirs;
  std::vector<std::string> Includes;
  std::string Standard = "gnu++17";
  /// All else, which only the host compiler understands.
  std::vector<std::string> Other;

  PassFlags(const Unit &Source, const Pass &Which);
};

struct HostCompiler {
  std::vector<std::string> SearchDirs;
  /// Each predefined macro, as `#define` goes on: "NAME value".
  std::vector<std::string> Macros;

  /// Runs it once.
  static llvm::Expected<HostCompiler> ask(const Unit &Source,
                                          const PassFlags &Flags);
};

} // namespace regopt

#endif
