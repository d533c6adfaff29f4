// What a baseline keeps of a lambda's text, to know it again after an edit.
#ifndef REGOPT_REPORT_FINGERPRINT_H
#define REGOPT_REPORT_FINGERPRINT_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace regopt {

class Fingerprint {
public:
  /// White space and comments make no difference.
  static Fingerprint of(llvm::StringRef Code);
  static std::optional<Fingerprint> parse(llvm::StringRef Text);
  /// At most 40 hexadecimal digits.
  std::string print() const;

  /// Equal for equal code.
  uint32_t hash() const { return Whole; }
  /// About how much of this code Later still has, from 0 to 1. Later has to
  /// come from its code, not from print().
  double shareIn(const Fingerprint &Later) const;

private:
  uint32_t Whole = 0;
  /// The hash of each three tokens in a row, ascending. The lowest are a fair
  /// sample, and only those are printed.
  std::vector<uint16_t> Runs;
};

} // namespace regopt

#endif
