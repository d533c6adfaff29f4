// A private temporary folder.
#ifndef REGOPT_SUPPORT_SCRATCH_H
#define REGOPT_SUPPORT_SCRATCH_H

#include "Support/Interrupt.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace regopt {

/// Removed with its contents on destruction. Interrupts wait for that.
class ScratchDir {
public:
  static llvm::Expected<std::shared_ptr<ScratchDir>> create();
  ScratchDir(const ScratchDir &) = delete;
  ~ScratchDir();

  const std::string &path() const { return Path; }
  std::string file(const llvm::Twine &Name) const {
    return (Path + "/" + Name).str();
  }

private:
  ScratchDir() = default;

  DeferInterrupts Deferral;
  std::string Path;
};

llvm::Expected<std::string> readFile(const llvm::Twine &Path);
/// Writes in place. A full disk is an error.
llvm::Error writeFile(const llvm::Twine &Path, llvm::StringRef Text);

} // namespace regopt

#endif
