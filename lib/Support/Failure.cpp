#include "Support/Failure.h"

#include "Support/Interrupt.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace regopt {

int fail(const Twine &Message, raw_ostream &OS) {
  if (!pendingInterrupt())
    WithColor::error(OS, "regopt") << Message << '\n';
  return ExitFailure;
}

int fail(Error Fault, raw_ostream &OS) {
  return fail(toString(std::move(Fault)), OS);
}

} // namespace regopt
