// How the program ends, and says why.
#ifndef REGOPT_SUPPORT_FAILURE_H
#define REGOPT_SUPPORT_FAILURE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

namespace regopt {

enum ExitStatus : int {
  ExitSuccess = 0,
  /// A fault in the input, or a budget or baseline broken.
  ExitFailure = 1,
  ExitUsage = 2,
};

/// Prints "regopt: error: ..." unless the user has interrupted. Returns
/// ExitFailure.
int fail(const llvm::Twine &Message, llvm::raw_ostream &OS = llvm::errs());
int fail(llvm::Error Fault, llvm::raw_ostream &OS = llvm::errs());

} // namespace regopt

#endif
