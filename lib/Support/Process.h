// Runs a program and leaves nothing of it behind.
#ifndef REGOPT_SUPPORT_PROCESS_H
#define REGOPT_SUPPORT_PROCESS_H

#include "Support/Paths.h"
#include "llvm/Support/Error.h"

#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace regopt {

using Variables = std::map<std::string, std::string>;

struct ProcessSpec {
  /// The first word is a path, or a name on PATH.
  std::vector<std::string> Argv;
  /// Empty for the current one.
  std::string Directory;
  /// Laid over our own environment.
  Variables Environment;
  /// 0 for no limit.
  double TimeoutSeconds = 0;
  /// Another thread sets it to stop the program.
  const std::atomic<bool> *Cancel = nullptr;
  /// The program shares our standard input, standard output and process group.
  /// Children that it leaves are then not stopped.
  bool Foreground = false;
  /// Its standard error is a terminal if ours is, so that it uses colour.
  bool KeepColour = false;
  /// Gets standard error line by line as it comes, newline included.
  std::function<void(llvm::StringRef)> OnErrorLine;
};

struct ProcessResult {
  /// As a shell gives it: the exit status, or 128 plus the signal.
  int Status = 0;
  /// The signal that ended it, or 0.
  int Signal = 0;
  /// We stopped it: the time ran out, Cancel was set or the user interrupted.
  bool Stopped = false;
  std::string Out;
  std::string Err;

  bool succeeded() const { return Status == 0 && !Stopped; }
};

/// Waits for the program, and stops whatever it started and left running. An
/// error means that it could not be started. Thread-safe.
llvm::Expected<ProcessResult> runProcess(const ProcessSpec &Spec);

/// The absolute path, symlinks kept, of a program named as a shell in Directory
/// would name it. Empty if there is none.
std::string findProgram(llvm::StringRef Name, llvm::StringRef Directory = "");

} // namespace regopt

#endif
