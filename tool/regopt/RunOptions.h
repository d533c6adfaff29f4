// `--run` and `--time-limit`, for the commands that show a profile.
#ifndef REGOPT_TOOL_RUNOPTIONS_H
#define REGOPT_TOOL_RUNOPTIONS_H

#include "Command.h"
#include "Profile/Profile.h"
#include "Toolchain/Job.h"

namespace regopt {

class RunOptions {
public:
  explicit RunOptions(Command &Owner);

  bool empty() const { return Programs.empty(); }
  /// False when it has printed a usage error.
  bool check() const;
  /// Runs each program with the CUPTI of the jobs' toolkit. It prints the
  /// failures and sets Status for them. Empty when no kernel ran.
  std::vector<profile::Profile> record(llvm::ArrayRef<Job> Jobs,
                                       int &Status) const;

private:
  Command &Owner;
  llvm::cl::list<std::string> Programs;
  llvm::cl::opt<double> TimeLimit;
};

} // namespace regopt

#endif
