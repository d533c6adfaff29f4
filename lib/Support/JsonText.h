// JSON from files that people also edit and merge.
#ifndef REGOPT_SUPPORT_JSONTEXT_H
#define REGOPT_SUPPORT_JSONTEXT_H

#include "llvm/Support/JSON.h"

namespace regopt {

/// Takes a byte-order mark. An error says what is wrong, and on which line.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef Text);

/// Any bytes, as a string that JSON can hold.
inline llvm::json::Value jsonText(llvm::StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

} // namespace regopt

#endif
