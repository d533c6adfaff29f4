// Takes back what a failed or stopped compiler wrote.
#ifndef REGOPT_TOOLCHAIN_OUTPUTGUARD_H
#define REGOPT_TOOLCHAIN_OUTPUTGUARD_H

#include "llvm/ADT/ArrayRef.h"

#include <map>
#include <optional>
#include <string>

namespace regopt {

class OutputGuard {
public:
  /// Notes the state of the files before the compiler runs.
  explicit OutputGuard(llvm::ArrayRef<std::string> Files);

  /// Removes those that have been written since. One that the compiler has not
  /// touched stays, and so does a device, a pipe or a symlink.
  void discard() const;
  /// ptxas, fatbinary and nvcc's depfile writer all exit with 0 when the disk
  /// fills up under them. This names a written file whose disk takes no more,
  /// and which may therefore be cut short.
  std::optional<std::string> writtenOnFullDisk() const;
  /// False when one of them is of a kind that stays.
  bool canDiscard() const;

private:
  struct State {
    bool IsRegular;
    unsigned long Inode;
    long Bytes, Seconds, Nanoseconds;
    bool operator==(const State &) const = default;
  };
  static std::optional<State> stateOf(const std::string &File);

  std::vector<std::string> written() const;

  std::map<std::string, std::optional<State>> Before;
};

} // namespace regopt

#endif
