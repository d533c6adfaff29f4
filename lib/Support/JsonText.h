// JSON from files that people also edit and merge.
#ifndef REGOPT_SUPPORT_JSONTEXT_H
#define REGOPT_SUPPORT_JSONTEXT_H

#include "llvm/Support/JSON.h"

namespace regopt {

/// Takes a byte-order mark. An error says what is wrong, and on which line.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef Text);

} // namespace regopt

#endif
